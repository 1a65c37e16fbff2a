# FunctionIngress openfaas/api
# Reconciled: Every route is written
# URL: http://api.example.com
# Warning: spec.routes[1]: an async path with %252e%252e in it can make the queue call another function, and this proxy cannot turn that away; set pathType: Exact, or let only trusted callers in
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"api\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api\",\"annotations\":[\"nginx.ingress.kubernetes.io/proxy-next-upstream-timeout\",\"nginx.ingress.kubernetes.io/proxy-read-timeout\",\"nginx.ingress.kubernetes.io/proxy-send-timeout\",\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"nginx\",\"newerFields\":true}"
    nginx.ingress.kubernetes.io/proxy-next-upstream-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "120"
    nginx.ingress.kubernetes.io/rewrite-target: /function/home.openfaas-fn/$1
  name: api
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: api.example.com
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /(.*)
        pathType: ImplementationSpecific
  - host: www.api.example.com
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
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api-109def78b6\",\"owner\":\"api\",\"annotations\":[\"nginx.ingress.kubernetes.io/proxy-next-upstream-timeout\",\"nginx.ingress.kubernetes.io/proxy-read-timeout\",\"nginx.ingress.kubernetes.io/proxy-send-timeout\",\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"exact\":\"/ping\"}],\"dialect\":\"nginx\"}"
    nginx.ingress.kubernetes.io/proxy-next-upstream-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "120"
    nginx.ingress.kubernetes.io/rewrite-target: /function/ping.openfaas-fn/$1
  name: api-109def78b6
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: api.example.com
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /ping$(.*)
        pathType: ImplementationSpecific
  - host: www.api.example.com
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /ping$(.*)
        pathType: ImplementationSpecific
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api-2619062fa8\",\"owner\":\"api\",\"annotations\":[\"nginx.ingress.kubernetes.io/proxy-next-upstream-timeout\",\"nginx.ingress.kubernetes.io/proxy-read-timeout\",\"nginx.ingress.kubernetes.io/proxy-send-timeout\",\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"/v1/users\"}],\"dialect\":\"nginx\"}"
    nginx.ingress.kubernetes.io/proxy-next-upstream-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "120"
    nginx.ingress.kubernetes.io/rewrite-target: /function/users.openfaas-fn/$1
  name: api-2619062fa8
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: api.example.com
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /v1/users/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /v1/users$(.*)
        pathType: ImplementationSpecific
  - host: www.api.example.com
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /v1/users/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /v1/users$(.*)
        pathType: ImplementationSpecific
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api-88be49a87d\",\"owner\":\"api\",\"annotations\":[\"nginx.ingress.kubernetes.io/proxy-next-upstream-timeout\",\"nginx.ingress.kubernetes.io/proxy-read-timeout\",\"nginx.ingress.kubernetes.io/proxy-send-timeout\",\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"/v1/reports\"}],\"dialect\":\"nginx\"}"
    nginx.ingress.kubernetes.io/proxy-next-upstream-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "120"
    nginx.ingress.kubernetes.io/rewrite-target: /async-function/reports.openfaas-fn/$1
  name: api-88be49a87d
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: api.example.com
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /v1/reports/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /v1/reports$(.*)
        pathType: ImplementationSpecific
  - host: www.api.example.com
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /v1/reports/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /v1/reports$(.*)
        pathType: ImplementationSpecific
