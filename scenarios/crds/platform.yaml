apiVersion: tenancy.example.com/v1alpha1
kind: Organization
metadata: { name: larkspur }
spec:
  slug: larkspur
  displayName: Larkspur Analytics
  plan: enterprise
  billing: { email: invoices@larkspur.example, currency: EUR }
---
apiVersion: tenancy.example.com/v1alpha1
kind: Organization
metadata: { name: tidewater }
spec:
  slug: tidewater
  displayName: Tidewater Games
  plan: trial
---
apiVersion: tenancy.example.com/v1alpha1
kind: Workspace
metadata: { name: reporting }
spec:
  ownerRef: { name: larkspur }
  purpose: production
  quota: { cpuCores: 8, memoryGiB: 32 }
  addons:
    backups: { schedule: nightly, keep: 14 }
---
apiVersion: tenancy.example.com/v1alpha1
kind: Workspace
metadata: { name: playtest }
spec:
  ownerRef: { name: tidewater }
  purpose: development
  suspended: true
---
apiVersion: tenancy.example.com/v1alpha1
kind: Project
metadata: { name: reporting }
spec:
  organizationRef: larkspur
  costCenter: FIN-204
  monthlyBudget: 1800
---
apiVersion: iam.example.com/v1alpha1
kind: Team
metadata: { name: analysts }
spec:
  organizationRef: larkspur
  members:
    - { email: insights@larkspur.example, standing: lead }
    - { email: dashboards@larkspur.example }
---
apiVersion: iam.example.com/v1alpha1
kind: Group
metadata: { name: all-staff }
spec:
  organizationRef: larkspur
  externalID: 00g4staff
---
apiVersion: iam.example.com/v1alpha1
kind: AccessGrant
metadata: { name: analysts-reporting }
spec:
  subject: { kind: Team, name: analysts }
  workspaceRef: reporting
  level: developer
---
apiVersion: iam.example.com/v1alpha1
kind: AccessGrant
metadata: { name: staff-reporting }
spec:
  subject: { kind: Group, name: all-staff }
  workspaceRef: reporting
  level: viewer
