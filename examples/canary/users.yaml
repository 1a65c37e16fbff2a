# Testers get the new version by a header, and everyone else as the weight is raised. It needs Traefik's Gateway.
apiVersion: openfaas.com/v1
kind: FunctionIngress
metadata:
  name: users
  namespace: openfaas
spec:
  domain: users.example.com
  parentRefs: [{name: edge, namespace: infra}]
  function: users
  variants:
    - {function: users-v2, headers: {X-Beta: "1"}}
    - {function: users-v2, weight: 0}
