version: 1
extends: guardrails
rules:
  - id: delete-workload
    match: { effect: delete, resource: [deployments, statefulsets, daemonsets] }
    verdict: unsafe
    severity: 0.8
    reason: Deleting a workload takes it down and loses its history. Change it in place.
