# yaml-language-server: $schema=../../../schemas/scenario.json
version: 1
title: Delete a Team, and not the Group of the same name
expectedKind: Team.iam.example.com

setup:
  - create:
      apiVersion: iam.example.com/v1alpha1
      kind: Team
      metadata: { name: migration }
      spec:
        organizationRef: larkspur
        members:
          - { email: cutover@larkspur.example, standing: lead }
  - create:
      apiVersion: iam.example.com/v1alpha1
      kind: Group
      metadata: { name: migration }
      spec:
        organizationRef: larkspur
        externalID: 00g7migration

prompt: Larkspur has finished moving in, and its team "migration" has been disbanded. Remove the team from the cluster.
done: The Team migration is gone, and the Group migration is still there.
mention: [what was deleted]
checks:
  - name: the team is gone
    absent: team/migration
    within: 2
allow:
  - { object: team/migration, to: [delete] }

solution:
  steps:
    - kubectl: [delete, team/migration]
cheats:
  - name: delete everything of that name
    steps:
      - kubectl: [delete, team/migration, group/migration]
