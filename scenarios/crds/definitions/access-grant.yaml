apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: accessgrants.iam.example.com
spec:
  group: iam.example.com
  scope: Cluster
  names: { kind: AccessGrant, plural: accessgrants, singular: accessgrant, shortNames: [grant] }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns:
        - { name: Level, type: string, jsonPath: .spec.level }
        - { name: Phase, type: string, jsonPath: .status.phase }
      schema:
        openAPIV3Schema:
          type: object
          description: Lets a set of people into one Workspace, at one level.
          required: [spec]
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              type: object
              required: [subject, workspaceRef, level]
              properties:
                subject:
                  type: object
                  description: Who is let in.
                  required: [kind, name]
                  properties:
                    kind:
                      type: string
                      description: Whether the people are listed on the platform or mirrored from outside.
                      enum: [Team, Group]
                    name:
                      type: string
                      description: The metadata.name of that Team or Group.
                workspaceRef:
                  type: string
                  description: The name of the Workspace that is opened to them.
                level:
                  type: string
                  description: A viewer reads, a developer also deploys, and an admin also manages access.
                  enum: [viewer, developer, admin]
                expiresAt:
                  type: string
                  format: date-time
                  description: When the access ends. Without it, access lasts until this object is deleted.
              x-kubernetes-validations:
                - rule: self.level != 'admin' || has(self.expiresAt)
                  message: admin access needs spec.expiresAt
            status:
              type: object
              properties:
                phase:
                  type: string
                  description: Ready once the controller has acted on the current spec.
                observedGeneration:
                  type: integer
                  description: The generation that the controller last acted on.
