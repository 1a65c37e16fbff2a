# FunctionIngress openfaas/apps
# Reconciled: Every route is written
# URL: https://*.apps.example.com
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"apps\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"apps\",\"annotations\":[\"nginx.ingress.kubernetes.io/preserve-trailing-slash\",\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"nginx\",\"newerFields\":true,\"tls\":true,\"secret\":\"apps-wildcard\"}"
    nginx.ingress.kubernetes.io/preserve-trailing-slash: "true"
    nginx.ingress.kubernetes.io/rewrite-target: /function/tenants/$1
  name: apps
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: "*.apps.example.com"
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
    - "*.apps.example.com"
    secretName: apps-wildcard
