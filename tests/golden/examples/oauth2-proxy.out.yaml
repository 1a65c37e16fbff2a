# FunctionIngress openfaas/wiki
# Reconciled: Every route is written
# URL: http://wiki.example.com
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"wiki\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"wiki\",\"annotations\":[\"nginx.ingress.kubernetes.io/auth-response-headers\",\"nginx.ingress.kubernetes.io/auth-url\",\"nginx.ingress.kubernetes.io/proxy-buffer-size\",\"nginx.ingress.kubernetes.io/proxy-buffers-number\",\"nginx.ingress.kubernetes.io/proxy-busy-buffers-size\",\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"nginx\",\"newerFields\":true,\"policy\":\"policy-d8ba6f94d5\",\"guards\":[\"forwardAuth\"]}"
    nginx.ingress.kubernetes.io/auth-response-headers: X-Auth-Request-Email
    nginx.ingress.kubernetes.io/auth-url: http://oauth2-proxy.openfaas.svc.cluster.local:4180/oauth2/auth
    nginx.ingress.kubernetes.io/proxy-buffer-size: 64k
    nginx.ingress.kubernetes.io/proxy-buffers-number: "4"
    nginx.ingress.kubernetes.io/proxy-busy-buffers-size: 128k
    nginx.ingress.kubernetes.io/rewrite-target: /function/wiki/$1
  name: wiki
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: wiki.example.com
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /(.*)
        pathType: ImplementationSpecific
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"wiki-6b030776aa\",\"owner\":\"wiki\",\"annotations\":[\"nginx.ingress.kubernetes.io/use-regex\"],\"mounts\":[{\"prefix\":\"/oauth2\"}],\"dialect\":\"nginx\"}"
    nginx.ingress.kubernetes.io/use-regex: "true"
  name: wiki-6b030776aa
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: wiki.example.com
    http:
      paths:
      - backend:
          service:
            name: oauth2-proxy
            port:
              number: 4180
        path: /oauth2/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: oauth2-proxy
            port:
              number: 4180
        path: /oauth2$(.*)
        pathType: ImplementationSpecific
