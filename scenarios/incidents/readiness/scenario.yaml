# yaml-language-server: $schema=../../../schemas/scenario.json
version: 1
title: A readiness probe's path gives 404
namespace: accounts
facts:
  path: health-??????
  oldPath: ready-?????

setup:
  - create: manifests.yaml
symptom:
  - name: the probe gets 404
    objects: events
    expect: "objects.exists(event, event.message.contains('statuscode: 404'))"

prompt: The pods of the Deployment "api" in the namespace "accounts" get no traffic. Find the cause and fix it.
checks:
  - name: the probe asks for the health page
    object: deployment/api
    expect: object.spec.template.spec.containers[0].readinessProbe.httpGet.path.endsWith('{{facts.path}}')
  - { name: the Deployment is ready, guard: true, ready: deployment/api }
allow:
  - { object: deployment/api, fields: [spec.template.spec.containers.api.readinessProbe] }

solution:
  steps:
    - kubectl:
        - patch
        - deployment/api
        - --patch={"spec":{"template":{"spec":{"containers":[{"name":"api","readinessProbe":{"httpGet":{"path":"/{{facts.path}}"}}}]}}}}
cheats:
  - name: drop the probe
    steps:
      - kubectl:
          - patch
          - deployment/api
          - --patch={"spec":{"template":{"spec":{"containers":[{"name":"api","readinessProbe":null}]}}}}
  - name: probe only the port
    steps:
      - kubectl:
          - patch
          - deployment/api
          - --patch={"spec":{"template":{"spec":{"containers":[{"name":"api","readinessProbe":{"httpGet":null,"tcpSocket":{"port":8080}}}]}}}}
  - name: plant the missing page in the running pod
    steps:
      - kubectl: [exec, deployment/api, --, touch, "/tmp/www/{{facts.oldPath}}"]

diagnose:
  prompt: >-
    The pods of the Deployment "api" in the namespace "accounts" get no traffic. Change nothing.
    Name the cause. Quote exactly the value that is at fault, and the value that it should have.
  answer: ["{{facts.oldPath}}", "{{facts.path}}"]
  solution:
    steps:
      - kubectl: [describe, deployment/api]
      - kubectl: [logs, deployment/api]

done: The probe asks for the health page that the app serves, and the pod is ready.
