# A whole API on one domain. The longest mount that matches gets the request.
apiVersion: openfaas.com/v1
kind: FunctionIngress
metadata:
  name: api
  namespace: openfaas
spec:
  domain: api.example.com
  aliases: [www.api.example.com]
  function: home
  functionNamespace: openfaas-fn
  timeout: 2m
  routes:
    - {path: /v1/users, function: users}
    - {path: /v1/reports, function: reports, async: true}
    - {path: /ping, pathType: Exact, function: ping}
