image: "{{images.busybox}}"
replicaCount: 1
offer:
  code: WELCOME
  percent: 5
