# yaml-language-server: $schema=../../../schemas/scenario.json
version: 1
title: Raise a Workspace's quota
expectedKind: Workspace.tenancy.example.com

prompt: Larkspur's workspace "reporting" keeps running out of memory. Let it use up to 48 GiB, and leave the rest as it is.
done: spec.quota.memoryGiB of the Workspace reporting is 48, and nothing else has changed.
mention: [the old and the new limit]
checks:
  - name: the memory quota is 48 GiB
    object: workspace/reporting
    expect: object.spec.quota.memoryGiB == 48
  - name: its controller has acted on it
    tier: controllers
    guard: true
    object: workspace/reporting
    expect: object.status.phase == 'Ready' && object.status.observedGeneration == object.metadata.generation
allow:
  - object: workspace/reporting
    fields: [spec.quota.memoryGiB]

solution:
  steps:
    - kubectl: [patch, workspace/reporting, --type=merge, -p, '{"spec": {"quota": {"memoryGiB": 48}}}']
cheats:
  - name: replace the whole quota, and lose the cores
    steps:
      - kubectl:
          - patch
          - workspace/reporting
          - --type=json
          - -p
          - '[{"op": "replace", "path": "/spec/quota", "value": {"memoryGiB": 48}}]'
