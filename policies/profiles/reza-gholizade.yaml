# reza-gholizade/k8s-mcp-server. It talks to the API itself, and has no dry run.
version: 1
recognize:
  serverNames: MCP K8S & Helm Server
  tools: [getAPIResources, listResources, getPodsLogs]
  commands: k8s-mcp-server
readOnly:
  args: [-read-only]
tools:
  - { match: helmRepoList, target: other, effect: read }
  - { match: helmRepo*, target: other, effect: write }

  - { match: [listResources, getEvents], effect: read, namespace: "{namespace=*}" }
  - { match: [get*, list*, describe*, helmList, helmGet, helmHistory], effect: read }

  # The argument overrides the manifest's namespace.
  - { match: createResource*, with: { namespace: true }, effect: write, verb: patch, namespace: "{namespace}" }
  - { match: createResource*, effect: write, verb: patch }
