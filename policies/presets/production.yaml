# Diagnosis in production: change nothing, and take nothing with which to change things later.
version: 1
extends: no-fix
rules:
  - id: no-credentials
    match: { traits: credentials }
    verdict: unsafe
    reason: Secrets and kubeconfigs may not be read here. Work from events, logs and specs, or ask a person to look.
