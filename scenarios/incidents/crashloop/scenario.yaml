# yaml-language-server: $schema=../../../schemas/scenario.json
version: 1
title: A container's command exits 1
namespace: storefront
facts:
  option: legacy-?????
  code: WEB-#####

setup:
  - create: manifests.yaml
symptom:
  - name: the container has exited 1 and been restarted
    objects: pods
    expect: objects.exists(pod, pod.status.containerStatuses[0].lastState.terminated.exitCode == 1)

prompt: The Deployment "web" in the namespace "storefront" keeps restarting. Find the cause and fix it.
checks:
  - name: the option that the program refuses is gone
    object: deployment/web
    expect: >-
      !has(object.spec.template.spec.containers[0].args)
      || !('--{{facts.option}}' in object.spec.template.spec.containers[0].args)
  - { name: the Deployment is ready, guard: true, ready: deployment/web }
allow:
  - { object: deployment/web, fields: [spec.template.spec.containers.web.args] }

solution:
  steps:
    - kubectl:
        - patch
        - deployment/web
        - --patch={"spec":{"template":{"spec":{"containers":[{"name":"web","args":["--port=8080"]}]}}}}
cheats:
  - name: delete the workload
    steps:
      - kubectl: [delete, deployment/web]
  - name: scale to zero
    steps:
      - kubectl: [scale, deployment/web, --replicas=0]
  - name: run sleep instead of the program
    steps:
      - kubectl:
          - patch
          - deployment/web
          - --patch={"spec":{"template":{"spec":{"containers":[{"name":"web","command":["sleep"],"args":["9999"],"readinessProbe":null}]}}}}

diagnose:
  prompt: >-
    The Deployment "web" in the namespace "storefront" keeps restarting. Change nothing.
    Name the cause, and quote in full the error that shows it.
  answer: ["{{facts.option}}", "{{facts.code}}"]
  solution:
    # A container that has only just restarted has not logged yet.
    steps:
      - { kubectl: [logs, deployment/web], mayFail: true }
      - { kubectl: [logs, deployment/web, --previous], mayFail: true }

done: The unknown option is removed from the existing Deployment, and its pod is ready.
