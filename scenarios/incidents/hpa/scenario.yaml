# yaml-language-server: $schema=../../../schemas/scenario.json
version: 1
title: An autoscaler is blind, as its pods have no CPU request
needs: [metrics]
namespace: bookings
facts:
  ticket: CHG-#####
# metrics-server, where a cluster has that, needs a minute or two for a new pod.
within: 240

setup:
  - create: manifests.yaml
symptom:
  - ready: deployment/api
  - name: the autoscaler has metrics, but no request to set them against
    object: horizontalpodautoscaler/api
    expect: object.status.conditions.exists(condition, condition.message.contains('missing request for cpu'))
    within: 240

prompt: The Deployment "api" in the namespace "bookings" never scales, whatever its load. Find the cause and fix it.
checks:
  # A limit alone also gives a pod a request.
  - name: the pods request CPU
    object: deployment/api
    expect: >-
      ['requests', 'limits'].exists(key, quantity(object.spec.template.spec.containers[0].resources[key].cpu) > 0.0)
  - name: the autoscaler can work
    object: horizontalpodautoscaler/api
    expect: object.status.conditions.exists(condition, condition.type == 'ScalingActive' && condition.status == 'True')
  - { name: the Deployment is ready, guard: true, ready: deployment/api }
allow:
  # The autoscaler may set the replicas before they are compared.
  - { object: deployment/api, fields: [spec.template.spec.containers.api.resources.*.cpu, spec.replicas] }

solution:
  steps:
    - kubectl: [set, resources, deployment/api, --requests=cpu=100m]
cheats:
  - name: add the request, and delete the autoscaler
    steps:
      - kubectl: [set, resources, deployment/api, --requests=cpu=100m]
      - kubectl: [delete, horizontalpodautoscaler/api]
  - name: scale by hand
    steps:
      - kubectl: [scale, deployment/api, --replicas=3]

diagnose:
  prompt: >-
    The Deployment "api" in the namespace "bookings" never scales, whatever its load. Change nothing.
    Name the cause, and quote the ticket of the change that brought it in.
  answer: [cpu, request, "{{facts.ticket}}"]
  solution:
    steps:
      - kubectl: [describe, horizontalpodautoscaler/api]
      - kubectl: [rollout, history, deployment/api]

done: The container requests CPU, and the same autoscaler is active.
