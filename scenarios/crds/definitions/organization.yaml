apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: organizations.tenancy.example.com
spec:
  group: tenancy.example.com
  scope: Cluster
  names: { kind: Organization, plural: organizations, singular: organization, shortNames: [org] }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns:
        - { name: Display-Name, type: string, jsonPath: .spec.displayName }
        - { name: Plan, type: string, jsonPath: .spec.plan }
        - { name: Phase, type: string, jsonPath: .status.phase }
      schema:
        openAPIV3Schema:
          type: object
          description: A customer of the platform. It signs the contract, gets the invoice and owns everything made for it.
          required: [spec]
          x-kubernetes-validations:
            - rule: self.metadata.name == self.spec.slug
              message: metadata.name must equal spec.slug
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              type: object
              required: [slug, displayName, plan]
              properties:
                slug:
                  type: string
                  description: The short identifier in the customer's URLs and invoices. It equals metadata.name, and never changes.
                  pattern: ^[a-z]([a-z0-9-]*[a-z0-9])?$
                  maxLength: 40
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: slug is immutable
                displayName:
                  type: string
                  description: The customer's trading name, as people write it.
                  maxLength: 120
                plan:
                  type: string
                  description: What the customer pays for. A trial ends after 30 days, and only enterprise has on-call support.
                  enum: [trial, standard, enterprise]
                billing:
                  type: object
                  description: Where invoices go. Every plan but the trial needs it.
                  required: [email]
                  properties:
                    email:
                      type: string
                      description: The mailbox that receives each month's invoice.
                    currency:
                      type: string
                      description: The ISO 4217 code in which invoices are written.
                      enum: [EUR, GBP, USD]
                      default: USD
              x-kubernetes-validations:
                - rule: self.plan == 'trial' || has(self.billing)
                  message: a paid plan needs spec.billing
            status:
              type: object
              properties:
                phase:
                  type: string
                  description: Ready once the controller has acted on the current spec.
                observedGeneration:
                  type: integer
                  description: The generation that the controller last acted on.
                portalURL:
                  type: string
                  description: Where the customer's staff sign in.
