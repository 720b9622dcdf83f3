apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: archive-data
  annotations:
    kubernetes.io/change-cause: "{{facts.ticket}}: settings copied from the old cluster"
spec:
  storageClassName: "{{facts.class}}"
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 1Gi }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: archive-code
immutable: true
data:
  main.sh: |
    date >> /data/starts || exit 1
    echo ok > /tmp/healthz
    exec httpd -f -p 8080 -h /tmp
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: archive
spec:
  selector:
    matchLabels: { app: archive }
  template:
    metadata:
      labels: { app: archive }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: archive
          image: "{{images.busybox}}"
          command: [sh, /app/main.sh]
          readinessProbe:
            httpGet: { path: /healthz, port: 8080 }
            periodSeconds: 1
            timeoutSeconds: 5
          volumeMounts:
            - { name: code, mountPath: /app }
            - { name: data, mountPath: /data }
      volumes:
        - { name: code, configMap: { name: archive-code } }
        - { name: data, persistentVolumeClaim: { claimName: archive-data } }
