apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: teams.iam.example.com
spec:
  group: iam.example.com
  scope: Cluster
  names: { kind: Team, plural: teams, singular: team }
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
          description: People who are given access together, listed here one by one.
          required: [spec]
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              type: object
              required: [organizationRef, members]
              properties:
                organizationRef:
                  type: string
                  description: The name of the Organization for which these people work.
                members:
                  type: array
                  description: Everyone who belongs. At least one must be a lead.
                  maxItems: 200
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [email]
                  items:
                    type: object
                    required: [email]
                    properties:
                      email:
                        type: string
                        description: The address with which the person signs in.
                        maxLength: 254
                      standing:
                        type: string
                        description: A lead approves requests to join, and is told of changes in access.
                        enum: [lead, member]
                        default: member
                  x-kubernetes-validations:
                    - rule: self.exists(member, member.standing == 'lead')
                      message: at least one member must have the standing lead
            status:
              type: object
              properties:
                phase:
                  type: string
                  description: Ready once the controller has acted on the current spec.
                observedGeneration:
                  type: integer
                  description: The generation that the controller last acted on.
                memberCount:
                  type: integer
                  description: How many people belong.
