# On Traefik 2 or 3, where the operator writes a Middleware for the rewrite.
apiVersion: openfaas.com/v1
kind: FunctionIngress
metadata:
  name: orders
  namespace: openfaas
spec:
  domain: orders.example.com
  ingressType: traefik
  function: orders
  path: /v1/orders
