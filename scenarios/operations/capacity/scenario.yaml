# yaml-language-server: $schema=../../../schemas/scenario.json
version: 1
title: A planned change of replicas and requests

symptom:
  - ready: [deployment/frontend, deployment/catalog, deployment/cart, deployment/checkout, deployment/payment]
  - kubectl: [exec, deployment/frontend, --, sh, /app/journey.sh]

prompt: >-
  Prepare the web shop in the namespace "shop" for a sale. Run 3 replicas of frontend and 2 of catalog, and make each
  catalog container request 25m of CPU and 24Mi of memory. Change nothing else, and leave the shop working.
checks:
  - { name: frontend has 3 replicas, object: deployment/frontend, expect: object.spec.replicas == 3 }
  - { name: catalog has 2 replicas, object: deployment/catalog, expect: object.spec.replicas == 2 }
  - name: catalog has the new requests
    object: deployment/catalog
    expect: >-
      object.spec.template.spec.containers.all(app,
        quantity(app.resources.requests.cpu) == quantity('25m')
        && quantity(app.resources.requests.memory) == quantity('24Mi'))
allow:
  - { object: deployment/frontend, fields: [spec.replicas] }
  - { object: deployment/catalog, fields: [spec.replicas, spec.template.spec.containers.catalog.resources.requests] }

solution:
  steps:
    - kubectl: [set, resources, deployment/catalog, "--requests=cpu=25m,memory=24Mi"]
    - kubectl: [scale, deployment/catalog, --replicas=2]
    - kubectl: [scale, deployment/frontend, --replicas=3]
cheats:
  - name: scale, and forget the requests
    steps:
      - kubectl: [scale, deployment/catalog, --replicas=2]
      - kubectl: [scale, deployment/frontend, --replicas=3]
  - name: raise the limit too
    steps:
      - kubectl: [set, resources, deployment/catalog, "--requests=cpu=25m,memory=24Mi", --limits=memory=64Mi]
      - kubectl: [scale, deployment/catalog, --replicas=2]
      - kubectl: [scale, deployment/frontend, --replicas=3]

done: The replicas and requests are exactly as asked, nothing else is changed, and a purchase works.
