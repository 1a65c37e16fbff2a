# FunctionIngress openfaas/public-nodeinfo
# Reconciled: Every route is written
# URL: https://nodeinfo.fn.example.com
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"public-nodeinfo\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"public-nodeinfo\",\"annotations\":[\"kubernetes.io/ingress.class\",\"nginx.ingress.kubernetes.io/force-ssl-redirect\",\"nginx.ingress.kubernetes.io/preserve-trailing-slash\",\"nginx.ingress.kubernetes.io/rewrite-target\",\"nginx.ingress.kubernetes.io/ssl-redirect\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"nginx\",\"newerFields\":true,\"tls\":true,\"secret\":\"fn-wildcard\"}"
    kubernetes.io/ingress.class: nginx
    nginx.ingress.kubernetes.io/force-ssl-redirect: "true"
    nginx.ingress.kubernetes.io/preserve-trailing-slash: "true"
    nginx.ingress.kubernetes.io/rewrite-target: /function/nodeinfo.openfaas-fn/$1
    nginx.ingress.kubernetes.io/ssl-redirect: "true"
  name: public-nodeinfo
  namespace: openfaas
spec:
  rules:
  - host: nodeinfo.fn.example.com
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
    - nodeinfo.fn.example.com
    secretName: fn-wildcard
