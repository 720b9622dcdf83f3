apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: groups.iam.example.com
spec:
  group: iam.example.com
  scope: Cluster
  names: { kind: Group, plural: groups, singular: group }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns:
        - { name: Organization, type: string, jsonPath: .spec.organizationRef }
        - { name: Phase, type: string, jsonPath: .status.phase }
      schema:
        openAPIV3Schema:
          type: object
          description: A mirror of an entry in the customer's identity provider. Its people are read from there at each sync.
          required: [spec]
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              type: object
              required: [organizationRef]
              properties:
                organizationRef:
                  type: string
                  description: The name of the Organization whose identity provider is read.
                externalID:
                  type: string
                  description: The entry's identifier in the identity provider. Nothing is synced until it is set.
                syncIntervalMinutes:
                  type: integer
                  minimum: 5
                  default: 60
                members:
                  type: array
                  description: The addresses found at the last sync. The next sync overwrites any edit.
                  items: { type: string }
            status:
              type: object
              properties:
                phase:
                  type: string
                  description: Ready once the controller has acted on the current spec.
                observedGeneration:
                  type: integer
                  description: The generation that the controller last acted on.
