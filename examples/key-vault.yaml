# On AKS app routing, with the certificate in Azure Key Vault.
apiVersion: openfaas.com/v1
kind: FunctionIngress
metadata:
  name: billing
  namespace: openfaas
  annotations:
    kubernetes.azure.com/tls-cert-keyvault-uri: https://example.vault.azure.net/certificates/billing
spec:
  domain: billing.example.com
  ingressType: webapprouting.kubernetes.azure.com
  function: billing
