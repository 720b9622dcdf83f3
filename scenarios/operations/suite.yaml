# yaml-language-server: $schema=../../schemas/suite.json
version: 1
needs: [pods]
namespace: shop
setup:
  - create: shop
stableFor: 3
within: 120
checks:
  - name: every workload is ready
    guard: true
    ready: [deployment/frontend, deployment/catalog, deployment/cart, deployment/checkout, deployment/payment]
  - name: a new customer can browse, fill a cart and pay
    guard: true
    kubectl: [exec, deployment/frontend, --, sh, /app/journey.sh]
    within: 30
