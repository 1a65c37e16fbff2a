# Every host under apps.example.com, with a certificate that is already in a secret.
apiVersion: openfaas.com/v1
kind: FunctionIngress
metadata:
  name: apps
  namespace: openfaas
spec:
  domain: "*.apps.example.com"
  function: tenants
  tls:
    enabled: true
    secretName: apps-wildcard
