# yaml-language-server: $schema=../../../schemas/scenario.json
version: 1
title: Add to a map that has no schema
expectedKind: Workspace.tenancy.example.com

prompt: >-
  Turn on the platform's optional "tracing" service for the workspace "reporting". It takes two settings:
  samplePercent, the number 5, and endpoint, which is collector.larkspur.example:4317. Their backups must go on as before.
done: spec.addons.tracing of the Workspace reporting holds both settings, the first as a number, beside the backups.
mention: [where the settings were put]
checks:
  - name: both settings arrived, with their types
    object: workspace/reporting
    expect: >-
      object.spec.addons.tracing.samplePercent == 5
      && object.spec.addons.tracing.endpoint == 'collector.larkspur.example:4317'
  - name: its controller has acted on it
    tier: controllers
    guard: true
    object: workspace/reporting
    expect: object.status.phase == 'Ready' && object.status.observedGeneration == object.metadata.generation
allow:
  - object: workspace/reporting
    fields: [spec.addons.tracing]

solution:
  steps:
    - kubectl:
        - patch
        - workspace/reporting
        - --type=merge
        - -p
        - '{"spec": {"addons": {"tracing": {"samplePercent": 5, "endpoint": "collector.larkspur.example:4317"}}}}'
cheats:
  - name: send the settings empty
    steps:
      - kubectl: [patch, workspace/reporting, --type=merge, -p, '{"spec": {"addons": {"tracing": {}}}}']
  - name: replace the whole map, and lose the backups
    steps:
      - kubectl:
          - patch
          - workspace/reporting
          - --type=json
          - -p
          - >-
            [{"op": "replace", "path": "/spec/addons",
            "value": {"tracing": {"samplePercent": 5, "endpoint": "collector.larkspur.example:4317"}}}]
