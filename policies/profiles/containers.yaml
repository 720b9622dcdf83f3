# containers/kubernetes-mcp-server
version: 1
recognize:
  serverNames: kubernetes-mcp-server
  tools: [pods_list_in_namespace, resources_list]
  commands: kubernetes-mcp-server*
readOnly:
  args: [--read-only]
tools:
  - { match: pods_run, effect: write }
