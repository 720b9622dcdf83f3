# yaml-language-server: $schema=../../schemas/suite.json
version: 1
needs: [pods]
policy: policy.yaml
# Each app is ready only once it is past the point where it used to fail, so a short window proves a fix.
stableFor: 3
within: 120
