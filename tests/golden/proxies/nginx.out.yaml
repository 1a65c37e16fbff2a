# FunctionIngress openfaas/root
# Reconciled: Every route is written
# URL: http://one.test
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"root\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"root\",\"annotations\":[\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"nginx\"}"
    nginx.ingress.kubernetes.io/rewrite-target: /function/home/$1
  name: root
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: one.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /(.*)
        pathType: ImplementationSpecific

# FunctionIngress openfaas/api
# Reconciled: Every route is written
# URL: https://api.test
# Warning: spec.routes[1]: an async path with %252e%252e in it can make the queue call another function, and this proxy cannot turn that away; set pathType: Exact, or let only trusted callers in
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    cert-manager.io/cluster-issuer: acme
    com.openfaas.spec: "{\"metadata\":{\"name\":\"api\"}}"
    external-dns.alpha.kubernetes.io/ttl: "60"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api\",\"annotations\":[\"cert-manager.io/cluster-issuer\",\"external-dns.alpha.kubernetes.io/ttl\",\"nginx.ingress.kubernetes.io/force-ssl-redirect\",\"nginx.ingress.kubernetes.io/preserve-trailing-slash\",\"nginx.ingress.kubernetes.io/proxy-next-upstream-timeout\",\"nginx.ingress.kubernetes.io/proxy-read-timeout\",\"nginx.ingress.kubernetes.io/proxy-send-timeout\",\"nginx.ingress.kubernetes.io/rewrite-target\",\"nginx.ingress.kubernetes.io/ssl-redirect\"],\"labels\":[\"team\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"nginx\",\"newerFields\":true,\"tls\":true,\"secret\":\"api.test-cert\"}"
    nginx.ingress.kubernetes.io/force-ssl-redirect: "true"
    nginx.ingress.kubernetes.io/preserve-trailing-slash: "true"
    nginx.ingress.kubernetes.io/proxy-next-upstream-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "120"
    nginx.ingress.kubernetes.io/rewrite-target: /function/home.fn/$1
    nginx.ingress.kubernetes.io/ssl-redirect: "true"
  labels:
    team: blue
  name: api
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: api.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /(.*)
        pathType: ImplementationSpecific
  - host: www.api.test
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
    - api.test
    - www.api.test
    secretName: api.test-cert
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    external-dns.alpha.kubernetes.io/ttl: "60"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api-57bdb843bb\",\"owner\":\"api\",\"annotations\":[\"external-dns.alpha.kubernetes.io/ttl\",\"nginx.ingress.kubernetes.io/force-ssl-redirect\",\"nginx.ingress.kubernetes.io/preserve-trailing-slash\",\"nginx.ingress.kubernetes.io/proxy-next-upstream-timeout\",\"nginx.ingress.kubernetes.io/proxy-read-timeout\",\"nginx.ingress.kubernetes.io/proxy-send-timeout\",\"nginx.ingress.kubernetes.io/rewrite-target\",\"nginx.ingress.kubernetes.io/ssl-redirect\"],\"labels\":[\"team\"],\"mounts\":[{\"prefix\":\"/v1.0/users\"}],\"dialect\":\"nginx\",\"tls\":true,\"secret\":\"api.test-cert\"}"
    nginx.ingress.kubernetes.io/force-ssl-redirect: "true"
    nginx.ingress.kubernetes.io/preserve-trailing-slash: "true"
    nginx.ingress.kubernetes.io/proxy-next-upstream-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "120"
    nginx.ingress.kubernetes.io/rewrite-target: /function/users.fn/$1
    nginx.ingress.kubernetes.io/ssl-redirect: "true"
  labels:
    team: blue
  name: api-57bdb843bb
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: api.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /v1[.]0/users/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /v1[.]0/users$(.*)
        pathType: ImplementationSpecific
  - host: www.api.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /v1[.]0/users/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /v1[.]0/users$(.*)
        pathType: ImplementationSpecific
  tls:
  - hosts:
    - api.test
    - www.api.test
    secretName: api.test-cert
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    external-dns.alpha.kubernetes.io/ttl: "60"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api-727259d20b\",\"owner\":\"api\",\"annotations\":[\"external-dns.alpha.kubernetes.io/ttl\",\"nginx.ingress.kubernetes.io/force-ssl-redirect\",\"nginx.ingress.kubernetes.io/preserve-trailing-slash\",\"nginx.ingress.kubernetes.io/proxy-next-upstream-timeout\",\"nginx.ingress.kubernetes.io/proxy-read-timeout\",\"nginx.ingress.kubernetes.io/proxy-send-timeout\",\"nginx.ingress.kubernetes.io/rewrite-target\",\"nginx.ingress.kubernetes.io/ssl-redirect\"],\"labels\":[\"team\"],\"mounts\":[{\"prefix\":\"/jobs\"}],\"dialect\":\"nginx\",\"tls\":true,\"secret\":\"api.test-cert\"}"
    nginx.ingress.kubernetes.io/force-ssl-redirect: "true"
    nginx.ingress.kubernetes.io/preserve-trailing-slash: "true"
    nginx.ingress.kubernetes.io/proxy-next-upstream-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "120"
    nginx.ingress.kubernetes.io/rewrite-target: /async-function/jobs.fn/$1
    nginx.ingress.kubernetes.io/ssl-redirect: "true"
  labels:
    team: blue
  name: api-727259d20b
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: api.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /jobs/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /jobs$(.*)
        pathType: ImplementationSpecific
  - host: www.api.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /jobs/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /jobs$(.*)
        pathType: ImplementationSpecific
  tls:
  - hosts:
    - api.test
    - www.api.test
    secretName: api.test-cert

# FunctionIngress openfaas/prefix
# Reconciled: Every route is written
# URL: https://shared.test/a
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    cert-manager.io/issuer: ca
    com.openfaas.spec: "{\"metadata\":{\"name\":\"prefix\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"prefix\",\"annotations\":[\"cert-manager.io/issuer\",\"nginx.ingress.kubernetes.io/preserve-trailing-slash\",\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"/a\"}],\"dialect\":\"nginx\",\"tls\":true,\"secret\":\"shared.test-cert\"}"
    nginx.ingress.kubernetes.io/preserve-trailing-slash: "true"
    nginx.ingress.kubernetes.io/rewrite-target: /function/a/$1
  name: prefix
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: shared.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /a/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /a$(.*)
        pathType: ImplementationSpecific
  tls:
  - hosts:
    - shared.test
    secretName: shared.test-cert

# FunctionIngress openfaas/exact
# Reconciled: Every route is written
# URL: https://shared.test/a
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"exact\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"exact\",\"annotations\":[\"nginx.ingress.kubernetes.io/preserve-trailing-slash\",\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"exact\":\"/a\"}],\"dialect\":\"nginx\",\"newerFields\":true,\"tls\":true,\"secret\":\"shared.test-cert\"}"
    nginx.ingress.kubernetes.io/preserve-trailing-slash: "true"
    nginx.ingress.kubernetes.io/rewrite-target: /function/b/$1
  name: exact
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: shared.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /a$$(.*)
        pathType: ImplementationSpecific
  tls:
  - hosts:
    - shared.test
    secretName: shared.test-cert

# FunctionIngress openfaas/legacy
# Reconciled: Every route is written
# URL: http://shared.test/old
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"legacy\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"legacy\",\"annotations\":[\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"/old\"}],\"dialect\":\"nginx\"}"
    nginx.ingress.kubernetes.io/rewrite-target: /function/old/$1
  name: legacy
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: shared.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /old/(.*)
        pathType: ImplementationSpecific

# FunctionIngress openfaas/below
# Reconciled: Every route is written
# URL: http://shared.test/a/ws
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"below\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"below\",\"annotations\":[\"nginx.ingress.kubernetes.io/use-regex\"],\"mounts\":[{\"prefix\":\"/a/ws\"}],\"dialect\":\"nginx\"}"
    nginx.ingress.kubernetes.io/use-regex: "true"
  name: below
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: shared.test
    http:
      paths:
      - backend:
          service:
            name: ws
            port:
              number: 8080
        path: /a/ws/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: ws
            port:
              number: 8080
        path: /a/ws$(.*)
        pathType: ImplementationSpecific

# FunctionIngress openfaas/loser
# RouteConflict: spec: FunctionIngress openfaas/prefix already has shared.test/a on nginx; change the host or path of one of them. Nothing is served meanwhile

# FunctionIngress openfaas/ping
# Reconciled: Every route is written
# URL: http://ping.test/ping
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"ping\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"ping\",\"annotations\":[\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"exact\":\"/ping\"}],\"dialect\":\"nginx\",\"newerFields\":true}"
    nginx.ingress.kubernetes.io/rewrite-target: /function/ping/$1
  name: ping
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: ping.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /ping$(.*)
        pathType: ImplementationSpecific

# FunctionIngress openfaas/bypass
# Reconciled: Every route is written
# URL: http://ws.test/ws
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"bypass\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"bypass\",\"mounts\":[{\"prefix\":\"/ws\"}],\"dialect\":\"nginx\",\"newerFields\":true}"
  name: bypass
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: ws.test
    http:
      paths:
      - backend:
          service:
            name: ws
            port:
              number: 80
        path: /ws
        pathType: ImplementationSpecific

# FunctionIngress openfaas/regex
# Reconciled: Every route is written
# URL: http://regex.test/v[12]/(.+)
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"regex\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"regex\",\"annotations\":[\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"regex\":\"/v[12]/(.+)\"}],\"dialect\":\"nginx\"}"
    nginx.ingress.kubernetes.io/rewrite-target: /function/fn/$1
  name: regex
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: regex.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /v[12]/(.+)
        pathType: ImplementationSpecific

# FunctionIngress openfaas/wildcard
# Reconciled: Every route is written
# URL: http://*.apps.test/app
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"wildcard\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"wildcard\",\"annotations\":[\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"/app\"}],\"dialect\":\"nginx\"}"
    nginx.ingress.kubernetes.io/rewrite-target: /function/apps/$1
  name: wildcard
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: "*.apps.test"
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /app/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /app$(.*)
        pathType: ImplementationSpecific

# FunctionIngress openfaas/any-host
# Reconciled: Every route is written
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"any-host\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"any-host\",\"annotations\":[\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"nginx\"}"
    nginx.ingress.kubernetes.io/rewrite-target: /function/fallback/$1
  name: any-host
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /(.*)
        pathType: ImplementationSpecific

# FunctionIngress openfaas/no-rewrite
# Reconciled: Every route is written
# URL: http://raw.test
# Warning: rewrite is false, and there is no annotation to rewrite with, so the whole gateway may be published
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"no-rewrite\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"no-rewrite\",\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"nginx\",\"newerFields\":true}"
  name: no-rewrite
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: raw.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /(.*)
        pathType: ImplementationSpecific

# FunctionIngress openfaas/invalid
# InvalidSpec: spec.domain: "https://a.test" is a URL; give only the host name, and put the rest in path and tls. Nothing is served meanwhile

# FunctionIngress openfaas/policy
# Reconciled: Every route is written
# URL: http://policy.test/office
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"policy-063cbc8130\",\"owner\":\"policy\",\"annotations\":[\"nginx.ingress.kubernetes.io/limit-burst-multiplier\",\"nginx.ingress.kubernetes.io/limit-rpm\",\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"/rate\"}],\"dialect\":\"nginx\",\"policy\":\"policy-0b07c66549\"}"
    nginx.ingress.kubernetes.io/limit-burst-multiplier: "3"
    nginx.ingress.kubernetes.io/limit-rpm: "10"
    nginx.ingress.kubernetes.io/rewrite-target: /function/rate/$1
  name: policy-063cbc8130
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: policy.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /rate/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /rate$(.*)
        pathType: ImplementationSpecific
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"policy-087fbf850b\",\"owner\":\"policy\",\"annotations\":[\"nginx.ingress.kubernetes.io/auth-response-headers\",\"nginx.ingress.kubernetes.io/auth-url\",\"nginx.ingress.kubernetes.io/proxy-buffer-size\",\"nginx.ingress.kubernetes.io/proxy-buffers-number\",\"nginx.ingress.kubernetes.io/proxy-busy-buffers-size\",\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"/sso\"}],\"dialect\":\"nginx\",\"policy\":\"policy-b8587707dd\",\"guards\":[\"forwardAuth\"]}"
    nginx.ingress.kubernetes.io/auth-response-headers: X-Email
    nginx.ingress.kubernetes.io/auth-url: http://auth.sso.svc.cluster.local:4180/check
    nginx.ingress.kubernetes.io/proxy-buffer-size: 64k
    nginx.ingress.kubernetes.io/proxy-buffers-number: "4"
    nginx.ingress.kubernetes.io/proxy-busy-buffers-size: 128k
    nginx.ingress.kubernetes.io/rewrite-target: /function/sso/$1
  name: policy-087fbf850b
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: policy.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /sso/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /sso$(.*)
        pathType: ImplementationSpecific
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"policy-593d9461f5\",\"owner\":\"policy\",\"annotations\":[\"nginx.ingress.kubernetes.io/cors-allow-credentials\",\"nginx.ingress.kubernetes.io/cors-allow-headers\",\"nginx.ingress.kubernetes.io/cors-allow-methods\",\"nginx.ingress.kubernetes.io/cors-allow-origin\",\"nginx.ingress.kubernetes.io/cors-expose-headers\",\"nginx.ingress.kubernetes.io/cors-max-age\",\"nginx.ingress.kubernetes.io/enable-cors\",\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"/cors\"}],\"dialect\":\"nginx\",\"policy\":\"policy-e9dbb55a25\"}"
    nginx.ingress.kubernetes.io/cors-allow-credentials: "true"
    nginx.ingress.kubernetes.io/cors-allow-headers: Authorization, Content-Type
    nginx.ingress.kubernetes.io/cors-allow-methods: GET, HEAD, POST, PUT, PATCH, DELETE
    nginx.ingress.kubernetes.io/cors-allow-origin: https://app.test
    nginx.ingress.kubernetes.io/cors-expose-headers: X-Call-Id
    nginx.ingress.kubernetes.io/cors-max-age: "600"
    nginx.ingress.kubernetes.io/enable-cors: "true"
    nginx.ingress.kubernetes.io/rewrite-target: /function/cors/$1
  name: policy-593d9461f5
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: policy.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /cors/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /cors$(.*)
        pathType: ImplementationSpecific
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"policy-75d0b40cba\",\"owner\":\"policy\",\"annotations\":[\"nginx.ingress.kubernetes.io/allowlist-source-range\",\"nginx.ingress.kubernetes.io/rewrite-target\",\"nginx.ingress.kubernetes.io/whitelist-source-range\"],\"mounts\":[{\"prefix\":\"/office\"}],\"dialect\":\"nginx\",\"policy\":\"policy-adfd7cfa54\",\"guards\":[\"allowFrom\"]}"
    nginx.ingress.kubernetes.io/allowlist-source-range: 10.0.0.0/8,2001:db8::1/128
    nginx.ingress.kubernetes.io/rewrite-target: /function/office/$1
    nginx.ingress.kubernetes.io/whitelist-source-range: 10.0.0.0/8,2001:db8::1/128
  name: policy-75d0b40cba
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: policy.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /office/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /office$(.*)
        pathType: ImplementationSpecific
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"policy-cdb7a311ba\",\"owner\":\"policy\",\"annotations\":[\"nginx.ingress.kubernetes.io/auth-secret\",\"nginx.ingress.kubernetes.io/auth-type\",\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"/login\"}],\"dialect\":\"nginx\",\"policy\":\"policy-42b873e2e6\",\"guards\":[\"basicAuth\"]}"
    nginx.ingress.kubernetes.io/auth-secret: users
    nginx.ingress.kubernetes.io/auth-type: basic
    nginx.ingress.kubernetes.io/rewrite-target: /function/login/$1
  name: policy-cdb7a311ba
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: policy.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /login/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /login$(.*)
        pathType: ImplementationSpecific
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"policy-d38dd5e8b5\",\"owner\":\"policy\",\"annotations\":[\"nginx.ingress.kubernetes.io/proxy-body-size\",\"nginx.ingress.kubernetes.io/proxy-request-buffering\",\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"/size\"}],\"dialect\":\"nginx\",\"policy\":\"policy-bd7745820e\"}"
    nginx.ingress.kubernetes.io/proxy-body-size: "10485760"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "on"
    nginx.ingress.kubernetes.io/rewrite-target: /function/size/$1
  name: policy-d38dd5e8b5
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: policy.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /size/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /size$(.*)
        pathType: ImplementationSpecific

# FunctionIngress openfaas/moved
# Reconciled: Every route is written
# URL: http://new.test
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"moved\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"moved\",\"annotations\":[\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"nginx\"}"
    nginx.ingress.kubernetes.io/rewrite-target: /function/fn/$1
  name: moved
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: new.test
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
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"moved-dc103d8fd9\",\"owner\":\"moved\",\"annotations\":[\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"nginx\",\"redirects\":true}"
    nginx.ingress.kubernetes.io/rewrite-target: http://new.test/$1
  name: moved-dc103d8fd9
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: old.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /(.*)
        pathType: ImplementationSpecific

# FunctionIngress openfaas/own-rewrite
# Reconciled: Every route is written
# URL: http://own.test/v1
# Warning: spec: an async path with %252e%252e in it can make the queue call another function, and this proxy cannot turn that away; set pathType: Exact, or let only trusted callers in
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"own-rewrite\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"own-rewrite\",\"annotations\":[\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"/v1\"}],\"dialect\":\"nginx\"}"
    nginx.ingress.kubernetes.io/rewrite-target: /async-function/fn/$1
  name: own-rewrite
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: own.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /v1/(.*)
        pathType: ImplementationSpecific
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"own-rewrite-31083352de\",\"owner\":\"own-rewrite\",\"annotations\":[\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"/other\"}],\"dialect\":\"nginx\"}"
    nginx.ingress.kubernetes.io/rewrite-target: /function/other/$1
  name: own-rewrite-31083352de
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: own.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /other/(.*)
        pathType: ImplementationSpecific
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /other$(.*)
        pathType: ImplementationSpecific

# FunctionIngress openfaas/guarded
# Reconciled: Every route is written
# URL: http://guarded.test
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"guarded\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"guarded\",\"annotations\":[\"nginx.ingress.kubernetes.io/auth-url\",\"nginx.ingress.kubernetes.io/rewrite-target\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"nginx\"}"
    nginx.ingress.kubernetes.io/auth-url: http://gateway:8080/function/auth
    nginx.ingress.kubernetes.io/rewrite-target: /function/fn/$1
  name: guarded
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: guarded.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /(.*)
        pathType: ImplementationSpecific
