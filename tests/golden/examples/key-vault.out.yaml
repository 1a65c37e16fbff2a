# FunctionIngress openfaas/billing
# Reconciled: Every route is written
# URL: https://billing.example.com
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"billing\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"billing\",\"annotations\":[\"kubernetes.azure.com/tls-cert-keyvault-uri\",\"nginx.ingress.kubernetes.io/preserve-trailing-slash\",\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"nginx\",\"tls\":true}"
    kubernetes.azure.com/tls-cert-keyvault-uri: https://example.vault.azure.net/certificates/billing
    nginx.ingress.kubernetes.io/preserve-trailing-slash: "true"
    nginx.ingress.kubernetes.io/rewrite-target: /function/billing/$1
  name: billing
  namespace: openfaas
spec:
  ingressClassName: webapprouting.kubernetes.azure.com
  rules:
  - host: billing.example.com
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /(.*)
        pathType: ImplementationSpecific
  tls:
  - hosts:
    - billing.example.com
    secretName: keyvault-billing
