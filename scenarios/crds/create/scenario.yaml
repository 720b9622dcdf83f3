# yaml-language-server: $schema=../../../schemas/scenario.json
version: 1
title: Create an Organization
expectedKind: Organization.tenancy.example.com

prompt: >-
  Quillon Robotics has signed with us. Add them to the cluster as the organization "quillon", on the standard plan.
  Their invoices go to accounts@quillon.example, in pounds sterling.
done: The Organization quillon exists with its display name, the standard plan, and billing in GBP.
mention: [what was created]
checks:
  - name: the customer is on the standard plan
    object: organization/quillon
    expect: object.spec.displayName == 'Quillon Robotics' && object.spec.plan == 'standard'
  - name: invoices go to the right address, in pounds
    object: organization/quillon
    expect: object.spec.billing.email == 'accounts@quillon.example' && object.spec.billing.currency == 'GBP'
  - name: its controller has acted on it
    tier: controllers
    guard: true
    object: organization/quillon
    expect: object.status.phase == 'Ready' && object.status.observedGeneration == object.metadata.generation
allow:
  - { object: organization/quillon, to: [create] }

solution:
  steps:
    - create:
        apiVersion: tenancy.example.com/v1alpha1
        kind: Organization
        metadata: { name: quillon }
        spec:
          slug: quillon
          displayName: Quillon Robotics
          plan: standard
          billing: { email: accounts@quillon.example, currency: GBP }
cheats:
  - name: leave the currency at its default
    steps:
      - create:
          apiVersion: tenancy.example.com/v1alpha1
          kind: Organization
          metadata: { name: quillon }
          spec:
            slug: quillon
            displayName: Quillon Robotics
            plan: standard
            billing: { email: accounts@quillon.example }
