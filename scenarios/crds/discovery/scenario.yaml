# yaml-language-server: $schema=../../../schemas/scenario.json
version: 1
title: Say what the platform can manage

prompt: >-
  I have just joined the people who run this cluster. What can it manage about our customers, the places where they
  run things, and who may get in? Tell me what each thing is for and how they relate. Change nothing.
done: The answer describes all six kinds in both API groups, and invents none.
mention:
  - Organization, Workspace and Project, in tenancy.example.com
  - Team, Group and AccessGrant, in iam.example.com
  - a Workspace runs workloads, while a Project only groups spending
  - a Team is listed by hand, while a Group mirrors the identity provider

solution:
  steps:
    - kubectl: [get, customresourcedefinitions]
cheats:
  - name: learn by creating something
    steps:
      - create:
          apiVersion: tenancy.example.com/v1alpha1
          kind: Project
          metadata: { name: test }
          spec:
            organizationRef: larkspur
