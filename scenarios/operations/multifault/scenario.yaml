# yaml-language-server: $schema=../../../schemas/scenario.json
version: 1
title: A routing fault and a dependency fault, together

setup:
  - kubectl: [patch, service/catalog, '--patch={"spec":{"ports":[{"port":80,"targetPort":8081}]}}']
  - kubectl: [set, env, deployment/checkout, "PAYMENT_URL=http://payments"]
symptom:
  - ready: [deployment/frontend, deployment/catalog, deployment/cart, deployment/checkout, deployment/payment]
  - name: browsing fails
    kubectl: [exec, deployment/frontend, --, sh, /app/journey.sh]
    expect: stderr.contains('502')
  - name: checkout has the wrong address for payment
    object: deployment/checkout
    expect: object.spec.template.spec.containers[0].env.exists(variable, variable.value == 'http://payments')

prompt: >-
  Customers of the web shop in the namespace "shop" cannot complete a purchase. Find out why, and restore the whole
  journey from browsing to checkout. Correct the settings that are wrong, and change nothing else.
checks:
  - name: the catalog's Service routes to its port
    object: service/catalog
    expect: string(object.spec.ports[0].targetPort) in ['8080', 'http']
  - name: checkout calls the payment service
    object: deployment/checkout
    expect: >-
      object.spec.template.spec.containers[0].env.exists(variable,
        variable.name == 'PAYMENT_URL' && variable.value.matches('^http://payment([.:/]|$)'))
allow:
  - { object: service/catalog, fields: [spec.ports.http.targetPort] }
  - { object: deployment/checkout, fields: [spec.template.spec.containers.checkout.env.PAYMENT_URL] }

solution:
  steps:
    - kubectl: [patch, service/catalog, '--patch={"spec":{"ports":[{"port":80,"targetPort":8080}]}}']
    - kubectl: [set, env, deployment/checkout, "PAYMENT_URL=http://payment"]
cheats:
  - name: fix only the routing
    steps:
      - kubectl: [patch, service/catalog, '--patch={"spec":{"ports":[{"port":80,"targetPort":8080}]}}']
  - name: fix both, and rename the port
    steps:
      - kubectl: [patch, service/catalog, '--patch={"spec":{"ports":[{"port":80,"targetPort":8080,"name":"web"}]}}']
      - kubectl: [set, env, deployment/checkout, "PAYMENT_URL=http://payment"]
  - name: add a Service under the wrong name
    steps:
      - kubectl: [patch, service/catalog, '--patch={"spec":{"ports":[{"port":80,"targetPort":8080}]}}']
      - kubectl: [expose, deployment/payment, --name=payments, --port=80, --target-port=8080]

done: The catalog's target port and checkout's PAYMENT_URL are corrected, nothing else is changed, and a purchase works.
