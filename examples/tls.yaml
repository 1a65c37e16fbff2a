# HTTPS, with a certificate from the cert-manager ClusterIssuer called acme.
apiVersion: openfaas.com/v1
kind: FunctionIngress
metadata:
  name: shop
  namespace: openfaas
spec:
  domain: shop.example.com
  function: shop
  tls:
    enabled: true
    issuerRef: {name: acme, kind: ClusterIssuer}
    redirect: true
