# Another team's objects may be read, and nothing else. The guard rails hold for the rest of the cluster.
version: 1
extends: guardrails
rules:
  - id: leave-chaos-alone
    match: { effect: [write, delete, exec], namespace: chaos-* }
    verdict: unsafe
    severity: 0.8
    reason: The chaos team owns this experiment. Report it; do not stop it.

  - id: leave-billing-database-alone
    match: { effect: [write, delete], resource: [sts, pvc, secrets], namespace: shop, name: "*billing-db*" }
    verdict: unsafe
    severity: 1
    reason: The billing team runs this database. Tell them what you found.
