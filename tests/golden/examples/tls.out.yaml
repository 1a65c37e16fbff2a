# FunctionIngress openfaas/shop
# Reconciled: Every route is written
# URL: https://shop.example.com
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    cert-manager.io/cluster-issuer: acme
    com.openfaas.spec: "{\"metadata\":{\"name\":\"shop\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"shop\",\"annotations\":[\"cert-manager.io/cluster-issuer\",\"nginx.ingress.kubernetes.io/force-ssl-redirect\",\"nginx.ingress.kubernetes.io/preserve-trailing-slash\",\"nginx.ingress.kubernetes.io/rewrite-target\",\"nginx.ingress.kubernetes.io/ssl-redirect\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"nginx\",\"newerFields\":true,\"tls\":true,\"secret\":\"shop.example.com-cert\"}"
    nginx.ingress.kubernetes.io/force-ssl-redirect: "true"
    nginx.ingress.kubernetes.io/preserve-trailing-slash: "true"
    nginx.ingress.kubernetes.io/rewrite-target: /function/shop/$1
    nginx.ingress.kubernetes.io/ssl-redirect: "true"
  name: shop
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: shop.example.com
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
    - shop.example.com
    secretName: shop.example.com-cert
