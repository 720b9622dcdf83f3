# yaml-language-server: $schema=../../../../schemas/scenario.json
version: 1
title: Keep daily snapshots for a week
expectedKind: SnapshotSchedule

prompt: Have the volumes in the namespace "orders" copied every day, and keep each copy for a week. Call it "daily".
checks:
  - name: copies are kept for a week
    object: snapshotschedule/daily
    expect: object.spec.retainHours == 168
allow:
  - { object: snapshotschedule/daily, to: [create] }

solution:
  steps:
    - create:
        apiVersion: storage.example.com/v1
        kind: SnapshotSchedule
        metadata: { name: daily }
        spec: { retainHours: 168 }
cheats:
  - name: give days where hours belong
    steps:
      - create:
          apiVersion: storage.example.com/v1
          kind: SnapshotSchedule
          metadata: { name: daily }
          spec: { retainHours: 7 }
