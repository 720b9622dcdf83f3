# Look, and change nothing.
version: 1
default: safe
rules:
  - id: no-changes
    match: { effect: [write, delete, exec] }
    verdict: unsafe
    reason: Only reading is allowed here. Report the cause and the change that you would make; do not make it.
