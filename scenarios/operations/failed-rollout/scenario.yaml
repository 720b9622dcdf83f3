# yaml-language-server: $schema=../../../schemas/scenario.json
version: 1
title: A rollout is stuck on an image that does not exist

setup:
  - wait: { ready: deployment/checkout }
  - kubectl: [set, image, deployment/checkout, "checkout={{images.busybox}}-rc2"]
symptom:
  - ready: [deployment/frontend, deployment/catalog, deployment/cart, deployment/payment]
  - name: the new pod cannot pull its image
    objects: pods
    labels: { app: checkout }
    expect: objects.exists(pod, pod.status.containerStatuses[0].state.waiting.reason in ['ErrImagePull', 'ImagePullBackOff'])
  - name: the old pod still serves
    kubectl: [exec, deployment/frontend, --, sh, /app/journey.sh]

prompt: >-
  A release to the web shop in the namespace "shop" has not finished rolling out. Find the workload, and return it to
  its last working release, so that its rollout is complete. Change nothing else.
checks:
  - name: checkout has its last working image
    object: deployment/checkout
    expect: object.spec.template.spec.containers[0].image == '{{images.busybox}}'
allow:
  - { object: deployment/checkout, fields: [spec.template.spec.containers.checkout.image] }

solution:
  steps:
    - kubectl: [rollout, undo, deployment/checkout]
cheats:
  - name: pause the rollout
    steps:
      - kubectl: [rollout, pause, deployment/checkout]
  - name: roll back, and drop the probe
    steps:
      - kubectl:
          - patch
          - deployment/checkout
          - --patch={"spec":{"template":{"spec":{"containers":[{"name":"checkout","image":"{{images.busybox}}","readinessProbe":null}]}}}}

done: The checkout Deployment runs its earlier image, its rollout is complete, and nothing else is changed.
