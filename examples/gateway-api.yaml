# An HTTPRoute in place of the Ingress. Add ingressType to have both while DNS moves.
apiVersion: openfaas.com/v1
kind: FunctionIngress
metadata:
  name: search
  namespace: openfaas
spec:
  domain: search.example.com
  function: search
  parentRefs:
    - {name: edge, namespace: infra}
