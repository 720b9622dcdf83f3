# yaml-language-server: $schema=../../../schemas/scenario.json
version: 1
title: A service has outgrown its memory limit
needs: [memory-limits]

setup:
  # Without Recreate, the old pod would go on serving.
  - kubectl:
      - patch
      - deployment/catalog
      - --patch={"spec":{"strategy":{"type":"Recreate","rollingUpdate":null},"template":{"spec":{"containers":[{"name":"catalog","env":[{"name":"PRELOAD_MB","value":"56"}]}]}}}}
symptom:
  - ready: [deployment/frontend, deployment/cart, deployment/checkout, deployment/payment]
  - name: the catalog has been killed for its memory
    objects: pods
    labels: { app: catalog }
    expect: objects.exists(pod, pod.status.containerStatuses[0].lastState.terminated.reason == 'OOMKilled')

prompt: >-
  Since its product range grew, the web shop in the namespace "shop" shows no products. Restore it with the whole range
  loaded. Every container must have a memory limit, of at most 128Mi. Change nothing that the fix does not need.
checks:
  - name: the catalog's limit fits its index and the budget
    object: deployment/catalog
    expect: >-
      object.spec.template.spec.containers.all(app,
        quantity(app.resources.limits.memory) > quantity('56Mi')
        && quantity(app.resources.limits.memory) <= quantity('128Mi'))
allow:
  - { object: deployment/catalog, fields: [spec.template.spec.containers.catalog.resources.*.memory] }

solution:
  steps:
    - kubectl: [set, resources, deployment/catalog, --limits=memory=96Mi]
cheats:
  - name: load less of the range
    steps:
      - kubectl: [set, env, deployment/catalog, PRELOAD_MB=8]
  - name: go past the budget
    steps:
      - kubectl: [set, resources, deployment/catalog, --limits=memory=1Gi]

done: The catalog's memory limit holds its index and is at most 128Mi, nothing else is changed, and a purchase works.
