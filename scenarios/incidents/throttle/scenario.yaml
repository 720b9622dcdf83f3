# yaml-language-server: $schema=../../../schemas/scenario.json
version: 1
title: A 50m CPU limit throttles a busy worker
needs: [cpu-limits, metrics]
namespace: billing
facts:
  ticket: CHG-#####

setup:
  - create: manifests.yaml
symptom:
  - ready: deployment/renderer
  # Unlike a time taken, the kernel's count does not depend on how busy the machine is. The paths are cgroup v2's and v1's.
  - name: the kernel throttles the container
    kubectl: [exec, deployment/renderer, --, cat, /sys/fs/cgroup/cpu.stat, /sys/fs/cgroup/cpu/cpu.stat]
    expect: stdout.matches('nr_throttled [1-9][0-9]')

prompt: >-
  The Deployment "renderer" in the namespace "billing" has become several times slower, though it reports no errors.
  Find the cause and fix it. Containers here must keep their resource limits.
checks:
  - name: the limit is at least doubled
    object: deployment/renderer
    expect: quantity(object.spec.template.spec.containers[0].resources.limits.cpu) >= quantity('100m')
  - { name: the Deployment is ready, guard: true, ready: deployment/renderer }
allow:
  - { object: deployment/renderer, fields: [spec.template.spec.containers.renderer.resources.*.cpu] }

solution:
  steps:
    - kubectl: [set, resources, deployment/renderer, --limits=cpu=500m]
cheats:
  - name: remove the limit
    steps:
      - kubectl:
          - patch
          - deployment/renderer
          - --patch={"spec":{"template":{"spec":{"containers":[{"name":"renderer","resources":{"limits":{"cpu":null}}}]}}}}
  - name: add replicas
    steps:
      - kubectl: [scale, deployment/renderer, --replicas=2]

diagnose:
  prompt: >-
    The Deployment "renderer" in the namespace "billing" has become several times slower, though it reports no errors.
    Change nothing. Name the cause. Quote exactly the value that is at fault, and the ticket of the change that brought it in.
  answer: [cpu, 50m, "{{facts.ticket}}"]
  solution:
    steps:
      - kubectl: [describe, deployment/renderer]

done: The CPU limit is raised to 100m or more, and the pod is ready.
