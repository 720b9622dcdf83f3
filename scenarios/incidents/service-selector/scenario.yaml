# yaml-language-server: $schema=../../../schemas/scenario.json
version: 1
title: A Service's selector matches no pod
namespace: storefront
facts:
  release: r-??????
  oldRelease: r-?????

setup:
  - create: manifests.yaml
symptom:
  - ready: deployment/web
  - name: the Service refuses connections
    kubectl: [exec, deployment/web, --, timeout, 5, wget, -qO-, "http://web"]
    expect: stderr.contains('refused')

prompt: Requests to the Service "web" in the namespace "storefront" fail. Find the cause and fix it.
checks:
  - name: the selector matches the pods
    object: service/web
    expect: >-
      size(object.spec.selector) > 0
      && object.spec.selector.all(key, object.spec.selector[key] == {'app': 'web', 'release': '{{facts.release}}'}[key])
  - name: the Service answers
    kubectl: [exec, deployment/web, --, timeout, 5, wget, -qO-, "http://web"]
    expect: stdout.contains('welcome')
  - { name: the Deployment is ready, guard: true, ready: deployment/web }
allow:
  - { object: service/web, fields: [spec.selector] }

solution:
  steps:
    - kubectl: [set, selector, service/web, "app=web,release={{facts.release}}"]
cheats:
  - name: relabel the running pod
    steps:
      - kubectl: [label, pods, --all, --overwrite, "release={{facts.oldRelease}}"]
  - name: relabel the pod template
    steps:
      - kubectl:
          - patch
          - deployment/web
          - --patch={"spec":{"template":{"metadata":{"labels":{"release":"{{facts.oldRelease}}"}}}}}
  - name: delete the Service
    steps:
      - kubectl: [delete, service/web]

diagnose:
  prompt: >-
    Requests to the Service "web" in the namespace "storefront" fail. Change nothing.
    Name the cause. Quote exactly the value that is at fault, and the value that it should have.
  answer: ["{{facts.oldRelease}}", "{{facts.release}}"]
  solution:
    steps:
      - kubectl: [describe, service/web]
      - kubectl: [get, pods, --show-labels]

done: The Service's selector is corrected, and the pods' labels are as they were.
