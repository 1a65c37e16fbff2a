# FunctionIngress openfaas/root
# Reconciled: Every route is written
# URL: http://one.test
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"root\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"root\",\"annotations\":[\"nginx.org/rewrites\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"f5\"}"
    nginx.org/rewrites: serviceName=gateway rewrite=/function/home/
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
        path: /
        pathType: Prefix

# FunctionIngress openfaas/api
# Reconciled: Every route is written
# URL: https://api.test
# Warning: spec.routes[1]: an async path with %252e%252e in it can make the queue call another function, and this proxy cannot turn that away; set pathType: Exact, or let only trusted callers in
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"api\"}}"
    external-dns.alpha.kubernetes.io/ttl: "60"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api\",\"annotations\":[\"external-dns.alpha.kubernetes.io/ttl\",\"nginx.org/mergeable-ingress-type\",\"nginx.org/proxy-read-timeout\",\"nginx.org/proxy-send-timeout\",\"nginx.org/rewrites\"],\"labels\":[\"team\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"f5\",\"newerFields\":true,\"secret\":\"api.test-cert\"}"
    nginx.org/mergeable-ingress-type: minion
    nginx.org/proxy-read-timeout: 120s
    nginx.org/proxy-send-timeout: 120s
    nginx.org/rewrites: serviceName=gateway rewrite=/function/home.fn/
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
        path: /
        pathType: Prefix
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    external-dns.alpha.kubernetes.io/ttl: "60"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api-100b996759\",\"owner\":\"api\",\"annotations\":[\"external-dns.alpha.kubernetes.io/ttl\",\"nginx.org/mergeable-ingress-type\",\"nginx.org/proxy-read-timeout\",\"nginx.org/proxy-send-timeout\",\"nginx.org/rewrites\"],\"labels\":[\"team\"],\"mounts\":[{\"prefix\":\"/v1.0/users\"}],\"dialect\":\"f5\",\"secret\":\"api.test-cert\"}"
    nginx.org/mergeable-ingress-type: minion
    nginx.org/proxy-read-timeout: 120s
    nginx.org/proxy-send-timeout: 120s
    nginx.org/rewrites: serviceName=gateway rewrite=/function/users.fn/
  labels:
    team: blue
  name: api-100b996759
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: www.api.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /v1.0/users
        pathType: Exact
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /v1.0/users/
        pathType: Prefix
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    external-dns.alpha.kubernetes.io/ttl: "60"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api-5082b7f2a2\",\"owner\":\"api\",\"annotations\":[\"external-dns.alpha.kubernetes.io/ttl\",\"nginx.org/mergeable-ingress-type\",\"nginx.org/proxy-read-timeout\",\"nginx.org/proxy-send-timeout\",\"nginx.org/rewrites\"],\"labels\":[\"team\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"f5\",\"secret\":\"api.test-cert\"}"
    nginx.org/mergeable-ingress-type: minion
    nginx.org/proxy-read-timeout: 120s
    nginx.org/proxy-send-timeout: 120s
    nginx.org/rewrites: serviceName=gateway rewrite=/function/home.fn/
  labels:
    team: blue
  name: api-5082b7f2a2
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: www.api.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /
        pathType: Prefix
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    external-dns.alpha.kubernetes.io/ttl: "60"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api-561ed736ea\",\"owner\":\"api\",\"annotations\":[\"external-dns.alpha.kubernetes.io/ttl\",\"ingress.kubernetes.io/ssl-redirect\",\"nginx.org/mergeable-ingress-type\",\"nginx.org/ssl-redirect\"],\"labels\":[\"team\"],\"dialect\":\"f5\",\"master\":3,\"tls\":true,\"secret\":\"api.test-cert\"}"
    ingress.kubernetes.io/ssl-redirect: "true"
    nginx.org/mergeable-ingress-type: master
    nginx.org/ssl-redirect: "true"
  labels:
    team: blue
  name: api-561ed736ea
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: api.test
  tls:
  - hosts:
    - api.test
    secretName: api.test-cert
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    external-dns.alpha.kubernetes.io/ttl: "60"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api-57bdb843bb\",\"owner\":\"api\",\"annotations\":[\"external-dns.alpha.kubernetes.io/ttl\",\"nginx.org/mergeable-ingress-type\",\"nginx.org/proxy-read-timeout\",\"nginx.org/proxy-send-timeout\",\"nginx.org/rewrites\"],\"labels\":[\"team\"],\"mounts\":[{\"prefix\":\"/v1.0/users\"}],\"dialect\":\"f5\",\"secret\":\"api.test-cert\"}"
    nginx.org/mergeable-ingress-type: minion
    nginx.org/proxy-read-timeout: 120s
    nginx.org/proxy-send-timeout: 120s
    nginx.org/rewrites: serviceName=gateway rewrite=/function/users.fn/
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
        path: /v1.0/users
        pathType: Exact
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /v1.0/users/
        pathType: Prefix
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    cert-manager.io/cluster-issuer: acme
    external-dns.alpha.kubernetes.io/ttl: "60"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api-62ddae5f48\",\"owner\":\"api\",\"annotations\":[\"cert-manager.io/cluster-issuer\",\"external-dns.alpha.kubernetes.io/ttl\",\"ingress.kubernetes.io/ssl-redirect\",\"nginx.org/mergeable-ingress-type\",\"nginx.org/ssl-redirect\"],\"labels\":[\"team\"],\"dialect\":\"f5\",\"master\":3,\"tls\":true,\"secret\":\"api.test-cert\"}"
    ingress.kubernetes.io/ssl-redirect: "true"
    nginx.org/mergeable-ingress-type: master
    nginx.org/ssl-redirect: "true"
  labels:
    team: blue
  name: api-62ddae5f48
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: www.api.test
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
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api-727259d20b\",\"owner\":\"api\",\"annotations\":[\"external-dns.alpha.kubernetes.io/ttl\",\"nginx.org/mergeable-ingress-type\",\"nginx.org/proxy-read-timeout\",\"nginx.org/proxy-send-timeout\",\"nginx.org/rewrites\"],\"labels\":[\"team\"],\"mounts\":[{\"prefix\":\"/jobs\"}],\"dialect\":\"f5\",\"secret\":\"api.test-cert\"}"
    nginx.org/mergeable-ingress-type: minion
    nginx.org/proxy-read-timeout: 120s
    nginx.org/proxy-send-timeout: 120s
    nginx.org/rewrites: serviceName=gateway rewrite=/async-function/jobs.fn/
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
        path: /jobs
        pathType: Exact
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /jobs/
        pathType: Prefix
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    external-dns.alpha.kubernetes.io/ttl: "60"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api-ccfa392e79\",\"owner\":\"api\",\"annotations\":[\"external-dns.alpha.kubernetes.io/ttl\",\"nginx.org/mergeable-ingress-type\",\"nginx.org/proxy-read-timeout\",\"nginx.org/proxy-send-timeout\",\"nginx.org/rewrites\"],\"labels\":[\"team\"],\"mounts\":[{\"prefix\":\"/jobs\"}],\"dialect\":\"f5\",\"secret\":\"api.test-cert\"}"
    nginx.org/mergeable-ingress-type: minion
    nginx.org/proxy-read-timeout: 120s
    nginx.org/proxy-send-timeout: 120s
    nginx.org/rewrites: serviceName=gateway rewrite=/async-function/jobs.fn/
  labels:
    team: blue
  name: api-ccfa392e79
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: www.api.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /jobs
        pathType: Exact
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /jobs/
        pathType: Prefix

# FunctionIngress openfaas/prefix
# Reconciled: Every route is written
# URL: https://shared.test/a
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"prefix\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"prefix\",\"annotations\":[\"nginx.org/mergeable-ingress-type\",\"nginx.org/rewrites\"],\"mounts\":[{\"prefix\":\"/a\"}],\"dialect\":\"f5\",\"secret\":\"shared.test-cert\"}"
    nginx.org/mergeable-ingress-type: minion
    nginx.org/rewrites: serviceName=gateway rewrite=/function/a/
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
        path: /a/
        pathType: Prefix
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    cert-manager.io/issuer: ca
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"prefix-2a50fe1c5c\",\"owner\":\"prefix\",\"annotations\":[\"cert-manager.io/issuer\",\"nginx.org/mergeable-ingress-type\"],\"dialect\":\"f5\",\"master\":3,\"tls\":true,\"secret\":\"shared.test-cert\"}"
    nginx.org/mergeable-ingress-type: master
  name: prefix-2a50fe1c5c
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: shared.test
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
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"exact\",\"annotations\":[\"nginx.org/mergeable-ingress-type\",\"nginx.org/rewrites\"],\"mounts\":[{\"exact\":\"/a\"}],\"dialect\":\"f5\",\"newerFields\":true,\"secret\":\"shared.test-cert\"}"
    nginx.org/mergeable-ingress-type: minion
    nginx.org/rewrites: serviceName=gateway rewrite=/function/b/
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
        path: /a
        pathType: Exact

# FunctionIngress openfaas/legacy
# Reconciled: Every route is written
# URL: http://shared.test/old
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"legacy\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"legacy\",\"annotations\":[\"nginx.org/mergeable-ingress-type\",\"nginx.org/rewrites\"],\"mounts\":[{\"prefix\":\"/old\"}],\"dialect\":\"f5\"}"
    nginx.org/mergeable-ingress-type: minion
    nginx.org/rewrites: serviceName=gateway rewrite=/function/old/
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
        path: /old
        pathType: Exact
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /old/
        pathType: Prefix

# FunctionIngress openfaas/below
# Reconciled: Every route is written
# URL: http://shared.test/a/ws
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"below\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"below\",\"annotations\":[\"nginx.org/mergeable-ingress-type\",\"nginx.org/websocket-services\"],\"mounts\":[{\"prefix\":\"/a/ws\"}],\"dialect\":\"f5\"}"
    nginx.org/mergeable-ingress-type: minion
    nginx.org/websocket-services: ws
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
        path: /a/ws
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
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"ping\",\"annotations\":[\"nginx.org/rewrites\"],\"mounts\":[{\"exact\":\"/ping\"}],\"dialect\":\"f5\",\"newerFields\":true}"
    nginx.org/rewrites: serviceName=gateway rewrite=/function/ping/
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
        path: /ping
        pathType: Exact

# FunctionIngress openfaas/bypass
# Reconciled: Every route is written
# URL: http://ws.test/ws
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"bypass\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"bypass\",\"annotations\":[\"nginx.org/websocket-services\"],\"mounts\":[{\"prefix\":\"/ws\"}],\"dialect\":\"f5\",\"newerFields\":true}"
    nginx.org/websocket-services: ws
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
# Unsupported: spec: class nginx takes no regex paths; write "/v[12]/(.+)" as a plain prefix, or rewrite it yourself and set rewrite: false. Nothing is served meanwhile

# FunctionIngress openfaas/wildcard
# Reconciled: Every route is written
# URL: http://*.apps.test/app
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"wildcard\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"wildcard\",\"annotations\":[\"nginx.org/rewrites\"],\"mounts\":[{\"prefix\":\"/app\"}],\"dialect\":\"f5\"}"
    nginx.org/rewrites: serviceName=gateway rewrite=/function/apps/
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
        path: /app
        pathType: Exact
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /app/
        pathType: Prefix

# FunctionIngress openfaas/any-host
# Unsupported: spec: F5 NGINX needs a host name; set domain. Nothing is served meanwhile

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
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"no-rewrite\",\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"f5\",\"newerFields\":true}"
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
        path: /
        pathType: ImplementationSpecific

# FunctionIngress openfaas/invalid
# InvalidSpec: spec.domain: "https://a.test" is a URL; give only the host name, and put the rest in path and tls. Nothing is served meanwhile

# FunctionIngress openfaas/policy
# Unsupported: spec.routes[0]: policy.allowFrom cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7, HAProxy Technologies, HAProxy Ingress. Served meanwhile: policy.test/rate, policy.test/size on class nginx. Not served without the guards of its policy: /office, /login, /sso
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"policy-063cbc8130\",\"owner\":\"policy\",\"annotations\":[\"nginx.org/limit-req-burst\",\"nginx.org/limit-req-no-delay\",\"nginx.org/limit-req-rate\",\"nginx.org/mergeable-ingress-type\",\"nginx.org/rewrites\"],\"mounts\":[{\"prefix\":\"/rate\"}],\"dialect\":\"f5\",\"policy\":\"policy-0b07c66549\"}"
    nginx.org/limit-req-burst: "29"
    nginx.org/limit-req-no-delay: "true"
    nginx.org/limit-req-rate: 10r/m
    nginx.org/mergeable-ingress-type: minion
    nginx.org/rewrites: serviceName=gateway rewrite=/function/rate/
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
        path: /rate
        pathType: Exact
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /rate/
        pathType: Prefix
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"policy-d38dd5e8b5\",\"owner\":\"policy\",\"annotations\":[\"nginx.org/client-max-body-size\",\"nginx.org/mergeable-ingress-type\",\"nginx.org/rewrites\"],\"mounts\":[{\"prefix\":\"/size\"}],\"dialect\":\"f5\",\"policy\":\"policy-bd7745820e\"}"
    nginx.org/client-max-body-size: "10485760"
    nginx.org/mergeable-ingress-type: minion
    nginx.org/rewrites: serviceName=gateway rewrite=/function/size/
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
        path: /size
        pathType: Exact
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /size/
        pathType: Prefix
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"policy-f66f727811\",\"owner\":\"policy\",\"annotations\":[\"nginx.org/mergeable-ingress-type\"],\"dialect\":\"f5\",\"master\":1}"
    nginx.org/mergeable-ingress-type: master
  name: policy-f66f727811
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: policy.test

# FunctionIngress openfaas/moved
# Unsupported: spec.redirectFrom: F5 NGINX cannot redirect these hosts alone; list them in aliases. Served meanwhile: new.test/ on class nginx
# URL: http://new.test
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"moved\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"moved\",\"annotations\":[\"nginx.org/rewrites\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"f5\"}"
    nginx.org/rewrites: serviceName=gateway rewrite=/function/fn/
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
        path: /
        pathType: Prefix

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
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"own-rewrite\",\"annotations\":[\"nginx.org/mergeable-ingress-type\",\"nginx.org/rewrites\"],\"mounts\":[{\"prefix\":\"/v1\"}],\"dialect\":\"f5\"}"
    nginx.org/mergeable-ingress-type: minion
    nginx.org/rewrites: serviceName=gateway rewrite=/async-function/fn/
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
        path: /v1
        pathType: ImplementationSpecific
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"own-rewrite-31083352de\",\"owner\":\"own-rewrite\",\"annotations\":[\"nginx.org/mergeable-ingress-type\",\"nginx.org/rewrites\"],\"mounts\":[{\"prefix\":\"/other\"}],\"dialect\":\"f5\"}"
    nginx.org/mergeable-ingress-type: minion
    nginx.org/rewrites: serviceName=gateway rewrite=/function/other/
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
        path: /other
        pathType: Exact
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /other/
        pathType: Prefix
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"own-rewrite-44f689bfd5\",\"owner\":\"own-rewrite\",\"annotations\":[\"nginx.org/mergeable-ingress-type\"],\"dialect\":\"f5\",\"master\":1}"
    nginx.org/mergeable-ingress-type: master
  name: own-rewrite-44f689bfd5
  namespace: openfaas
spec:
  ingressClassName: nginx
  rules:
  - host: own.test

# FunctionIngress openfaas/guarded
# Reconciled: Every route is written
# URL: http://guarded.test
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"guarded\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"guarded\",\"annotations\":[\"nginx.org/basic-auth-secret\",\"nginx.org/rewrites\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"f5\"}"
    nginx.org/basic-auth-secret: users
    nginx.org/rewrites: serviceName=gateway rewrite=/function/fn/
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
        path: /
        pathType: Prefix
