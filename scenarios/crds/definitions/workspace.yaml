apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workspaces.tenancy.example.com
spec:
  group: tenancy.example.com
  scope: Cluster
  names: { kind: Workspace, plural: workspaces, singular: workspace, shortNames: [ws] }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns:
        - { name: Purpose, type: string, jsonPath: .spec.purpose }
        - { name: Phase, type: string, jsonPath: .status.phase }
      schema:
        openAPIV3Schema:
          type: object
          description: An isolated place to run workloads, with its own namespace, network boundary and resource quota.
          required: [spec]
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              type: object
              required: [ownerRef, purpose]
              properties:
                ownerRef:
                  type: object
                  description: Who this belongs to and is billed to.
                  required: [name]
                  properties:
                    name:
                      type: string
                      maxLength: 40
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                purpose:
                  type: string
                  description: Production is backed up nightly and pages on-call. Development scales to zero overnight.
                  enum: [development, staging, production]
                quota:
                  type: object
                  description: The most that all workloads here may request together. Without it, the plan's defaults apply.
                  properties:
                    cpuCores:
                      type: integer
                      description: Whole cores, summed over all pods' requests.
                      minimum: 1
                      maximum: 256
                    memoryGiB:
                      type: integer
                      description: Gibibytes, summed over all pods' requests.
                      minimum: 1
                      maximum: 1024
                suspended:
                  type: boolean
                  description: Stops every workload but keeps its volumes. Nothing is charged for compute meanwhile.
                  default: false
                addons:
                  type: object
                  description: Settings for the platform's optional services, keyed by service and handed to each unchanged.
                  x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              properties:
                phase:
                  type: string
                  description: Ready once the controller has acted on the current spec.
                observedGeneration:
                  type: integer
                  description: The generation that the controller last acted on.
                namespace:
                  type: string
                  description: The namespace that was made for the workloads.
