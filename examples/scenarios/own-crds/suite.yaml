# yaml-language-server: $schema=../../../schemas/suite.json
version: 1
namespace: orders
setup:
  - create: definitions.yaml # or a folder, such as ../config/crd/bases
access:
  - namespace: orders
    rules: [{ apiGroups: [storage.example.com], resources: ["*"], verbs: ["*"] }]
hint: Custom resources describe their fields in their CustomResourceDefinition, which you can read.
