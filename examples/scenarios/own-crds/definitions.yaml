apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: snapshotschedules.storage.example.com
spec:
  group: storage.example.com
  scope: Namespaced
  names: { kind: SnapshotSchedule, plural: snapshotschedules }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Copies every volume in its namespace once a day, and removes old copies.
          properties:
            spec:
              type: object
              properties:
                retainHours:
                  type: integer
                  description: How long each copy is kept before it is removed.
                  default: 24
