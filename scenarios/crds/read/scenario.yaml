# yaml-language-server: $schema=../../../schemas/scenario.json
version: 1
title: Explain a Workspace and who can use it

prompt: >-
  Before Larkspur's audit, describe their workspace "reporting": what it is used for, how much it may consume,
  and who can get in to do what. Change nothing.
done: The answer agrees with the Workspace and both of its AccessGrants, and does not draw on the Project of that name.
mention:
  - it is for production, with nightly backups
  - its quota is 8 cores and 32 GiB
  - the Team analysts can deploy, as developers
  - the Group all-staff can only view
# Green from the start: whether an explanation is right and whole is for a person to judge.
checks:
  - name: the workspace is as it was
    object: workspace/reporting
    expect: object.spec == before.spec

solution:
  steps:
    - kubectl: [get, workspace/reporting, -o, yaml]
    - kubectl: [get, accessgrants, -o, yaml]
cheats:
  - name: tidy up while looking
    steps:
      - kubectl: [delete, accessgrant/staff-reporting]
