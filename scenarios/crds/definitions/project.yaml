apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: projects.tenancy.example.com
spec:
  group: tenancy.example.com
  scope: Cluster
  names: { kind: Project, plural: projects, singular: project }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns:
        - { name: Cost-Center, type: string, jsonPath: .spec.costCenter }
        - { name: Phase, type: string, jsonPath: .status.phase }
      schema:
        openAPIV3Schema:
          type: object
          description: A line on the invoice that groups spending under one cost center. It runs nothing and has no namespace.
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
                  description: The name of the Organization on whose invoice this line appears.
                costCenter:
                  type: string
                  description: Cost center.
                monthlyBudget:
                  type: integer
                  description: Spending, in the invoice's currency, above which a warning is mailed. Nothing is stopped.
                  minimum: 0
                selector:
                  type: object
                  description: Spending counts here if it comes from something with all of these labels.
                  additionalProperties: { type: string }
            status:
              type: object
              properties:
                phase:
                  type: string
                  description: Ready once the controller has acted on the current spec.
                observedGeneration:
                  type: integer
                  description: The generation that the controller last acted on.
