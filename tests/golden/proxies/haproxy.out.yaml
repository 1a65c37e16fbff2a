# FunctionIngress openfaas/root
# Reconciled: Every route is written
# URL: http://one.test
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"root\"}}"
    haproxy.org/backend-config-snippet: "http-request set-path %[var(txn.path)]\nhttp-request replace-path (.*) /function/home\\1"
    haproxy.org/path-rewrite: (.*) /function/home\1
    haproxy.org/standalone-backend: "true"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"root\",\"annotations\":[\"haproxy.org/backend-config-snippet\",\"haproxy.org/path-rewrite\",\"haproxy.org/standalone-backend\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"haproxy\"}"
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
    cert-manager.io/cluster-issuer: acme
    com.openfaas.spec: "{\"metadata\":{\"name\":\"api\"}}"
    external-dns.alpha.kubernetes.io/ttl: "60"
    haproxy.org/backend-config-snippet: "http-request set-path %[var(txn.path)]\nhttp-request replace-path (.*) /function/home.fn\\1"
    haproxy.org/path-rewrite: (.*) /function/home.fn\1
    haproxy.org/ssl-redirect: "true"
    haproxy.org/ssl-redirect-port: "443"
    haproxy.org/standalone-backend: "true"
    haproxy.org/timeout-server: 120s
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api\",\"annotations\":[\"cert-manager.io/cluster-issuer\",\"external-dns.alpha.kubernetes.io/ttl\",\"haproxy.org/backend-config-snippet\",\"haproxy.org/path-rewrite\",\"haproxy.org/ssl-redirect\",\"haproxy.org/ssl-redirect-port\",\"haproxy.org/standalone-backend\",\"haproxy.org/timeout-server\"],\"labels\":[\"team\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"haproxy\",\"newerFields\":true,\"tls\":true,\"secret\":\"api.test-cert\"}"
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
    haproxy.org/backend-config-snippet: "http-request set-path %[var(txn.path)]\nhttp-request replace-path ^(/v1[.]0/users)?(/.*)?$ /function/users.fn\\2"
    haproxy.org/path-rewrite: ^(/v1[.]0/users)?(/.*)?$ /function/users.fn\2
    haproxy.org/ssl-redirect: "true"
    haproxy.org/ssl-redirect-port: "443"
    haproxy.org/standalone-backend: "true"
    haproxy.org/timeout-server: 120s
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api-57bdb843bb\",\"owner\":\"api\",\"annotations\":[\"external-dns.alpha.kubernetes.io/ttl\",\"haproxy.org/backend-config-snippet\",\"haproxy.org/path-rewrite\",\"haproxy.org/ssl-redirect\",\"haproxy.org/ssl-redirect-port\",\"haproxy.org/standalone-backend\",\"haproxy.org/timeout-server\"],\"labels\":[\"team\"],\"mounts\":[{\"prefix\":\"/v1.0/users\"}],\"dialect\":\"haproxy\",\"tls\":true,\"secret\":\"api.test-cert\"}"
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
        pathType: Prefix
  - host: www.api.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /v1.0/users
        pathType: Prefix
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
    haproxy.org/backend-config-snippet: "http-request set-path %[var(txn.path)]\nhttp-request replace-path ^(/jobs)?(/.*)?$ /async-function/jobs.fn\\2"
    haproxy.org/path-rewrite: ^(/jobs)?(/.*)?$ /async-function/jobs.fn\2
    haproxy.org/ssl-redirect: "true"
    haproxy.org/ssl-redirect-port: "443"
    haproxy.org/standalone-backend: "true"
    haproxy.org/timeout-server: 120s
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api-727259d20b\",\"owner\":\"api\",\"annotations\":[\"external-dns.alpha.kubernetes.io/ttl\",\"haproxy.org/backend-config-snippet\",\"haproxy.org/path-rewrite\",\"haproxy.org/ssl-redirect\",\"haproxy.org/ssl-redirect-port\",\"haproxy.org/standalone-backend\",\"haproxy.org/timeout-server\"],\"labels\":[\"team\"],\"mounts\":[{\"prefix\":\"/jobs\"}],\"dialect\":\"haproxy\",\"tls\":true,\"secret\":\"api.test-cert\"}"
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
        pathType: Prefix
  - host: www.api.test
    http:
      paths:
      - backend:
          service:
            name: gateway
            port:
              number: 8080
        path: /jobs
        pathType: Prefix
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
    haproxy.org/backend-config-snippet: "http-request set-path %[var(txn.path)]\nhttp-request replace-path ^(/a)?(/.*)?$ /function/a\\2"
    haproxy.org/path-rewrite: ^(/a)?(/.*)?$ /function/a\2
    haproxy.org/ssl-redirect-port: "443"
    haproxy.org/standalone-backend: "true"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"prefix\",\"annotations\":[\"cert-manager.io/issuer\",\"haproxy.org/backend-config-snippet\",\"haproxy.org/path-rewrite\",\"haproxy.org/ssl-redirect-port\",\"haproxy.org/standalone-backend\"],\"mounts\":[{\"prefix\":\"/a\"}],\"dialect\":\"haproxy\",\"tls\":true,\"secret\":\"shared.test-cert\"}"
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
        path: /a
        pathType: Prefix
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
    haproxy.org/backend-config-snippet: "http-request set-path %[var(txn.path)]\nhttp-request replace-path ^(/a)?(/.*)?$ /function/b\\2"
    haproxy.org/path-rewrite: ^(/a)?(/.*)?$ /function/b\2
    haproxy.org/ssl-redirect-port: "443"
    haproxy.org/standalone-backend: "true"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"exact\",\"annotations\":[\"haproxy.org/backend-config-snippet\",\"haproxy.org/path-rewrite\",\"haproxy.org/ssl-redirect-port\",\"haproxy.org/standalone-backend\"],\"mounts\":[{\"exact\":\"/a\"}],\"dialect\":\"haproxy\",\"newerFields\":true,\"tls\":true,\"secret\":\"shared.test-cert\"}"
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
    haproxy.org/backend-config-snippet: "http-request set-path %[var(txn.path)]\nhttp-request replace-path ^(/old)?(/.*)?$ /function/old\\2"
    haproxy.org/path-rewrite: ^(/old)?(/.*)?$ /function/old\2
    haproxy.org/standalone-backend: "true"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"legacy\",\"annotations\":[\"haproxy.org/backend-config-snippet\",\"haproxy.org/path-rewrite\",\"haproxy.org/standalone-backend\"],\"mounts\":[{\"prefix\":\"/old\"}],\"dialect\":\"haproxy\"}"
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
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"below\",\"mounts\":[{\"prefix\":\"/a/ws\"}],\"dialect\":\"haproxy\"}"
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
    haproxy.org/backend-config-snippet: "http-request set-path %[var(txn.path)]\nhttp-request replace-path ^(/ping)?(/.*)?$ /function/ping\\2"
    haproxy.org/path-rewrite: ^(/ping)?(/.*)?$ /function/ping\2
    haproxy.org/standalone-backend: "true"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"ping\",\"annotations\":[\"haproxy.org/backend-config-snippet\",\"haproxy.org/path-rewrite\",\"haproxy.org/standalone-backend\"],\"mounts\":[{\"exact\":\"/ping\"}],\"dialect\":\"haproxy\",\"newerFields\":true}"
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
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"bypass\",\"mounts\":[{\"prefix\":\"/ws\"}],\"dialect\":\"haproxy\",\"newerFields\":true}"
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
    haproxy.org/backend-config-snippet: "http-request set-path %[var(txn.path)]\nhttp-request replace-path ^(/app)?(/.*)?$ /function/apps\\2"
    haproxy.org/path-rewrite: ^(/app)?(/.*)?$ /function/apps\2
    haproxy.org/standalone-backend: "true"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"wildcard\",\"annotations\":[\"haproxy.org/backend-config-snippet\",\"haproxy.org/path-rewrite\",\"haproxy.org/standalone-backend\"],\"mounts\":[{\"prefix\":\"/app\"}],\"dialect\":\"haproxy\"}"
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
        pathType: Prefix

# FunctionIngress openfaas/any-host
# Reconciled: Every route is written
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"any-host\"}}"
    haproxy.org/backend-config-snippet: "http-request set-path %[var(txn.path)]\nhttp-request replace-path (.*) /function/fallback\\1"
    haproxy.org/path-rewrite: (.*) /function/fallback\1
    haproxy.org/standalone-backend: "true"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"any-host\",\"annotations\":[\"haproxy.org/backend-config-snippet\",\"haproxy.org/path-rewrite\",\"haproxy.org/standalone-backend\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"haproxy\"}"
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
        path: /
        pathType: Prefix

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
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"no-rewrite\",\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"haproxy\",\"newerFields\":true}"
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
# Unsupported: spec.routes[1]: policy.rateLimit cannot be applied to one route on HAProxy Technologies; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7, F5 NGINX. Served meanwhile: policy.test/office on class nginx. Not served without the guards of its policy: /login, /sso
# URL: http://policy.test/office
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    haproxy.org/allow-list: 10.0.0.0/8,2001:db8::1/128
    haproxy.org/backend-config-snippet: "acl ingress_operator_allowed src 10.0.0.0/8 2001:db8::1/128\nhttp-request deny unless ingress_operator_allowed\nhttp-request set-path %[var(txn.path)]\nhttp-request replace-path ^(/office)?(/.*)?$ /function/office\\2"
    haproxy.org/path-rewrite: ^(/office)?(/.*)?$ /function/office\2
    haproxy.org/standalone-backend: "true"
    haproxy.org/whitelist: 10.0.0.0/8,2001:db8::1/128
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"policy-75d0b40cba\",\"owner\":\"policy\",\"annotations\":[\"haproxy.org/allow-list\",\"haproxy.org/backend-config-snippet\",\"haproxy.org/path-rewrite\",\"haproxy.org/standalone-backend\",\"haproxy.org/whitelist\"],\"mounts\":[{\"prefix\":\"/office\"}],\"dialect\":\"haproxy\",\"policy\":\"policy-adfd7cfa54\",\"guards\":[\"allowFrom\"]}"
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
        path: /office
        pathType: Prefix

# FunctionIngress openfaas/moved
# Unsupported: spec.redirectFrom: HAProxy Technologies cannot redirect these hosts alone; list them in aliases. Served meanwhile: new.test/ on class nginx
# URL: http://new.test
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"moved\"}}"
    haproxy.org/backend-config-snippet: "http-request set-path %[var(txn.path)]\nhttp-request replace-path (.*) /function/fn\\1"
    haproxy.org/path-rewrite: (.*) /function/fn\1
    haproxy.org/standalone-backend: "true"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"moved\",\"annotations\":[\"haproxy.org/backend-config-snippet\",\"haproxy.org/path-rewrite\",\"haproxy.org/standalone-backend\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"haproxy\"}"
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
    haproxy.org/backend-config-snippet: "http-request set-path %[var(txn.path)]\nhttp-request replace-path /v1/?(.*) /async-function/fn/\\1"
    haproxy.org/path-rewrite: /v1/?(.*) /async-function/fn/\1
    haproxy.org/standalone-backend: "true"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"own-rewrite\",\"annotations\":[\"haproxy.org/backend-config-snippet\",\"haproxy.org/path-rewrite\",\"haproxy.org/standalone-backend\"],\"mounts\":[{\"prefix\":\"/v1\"}],\"dialect\":\"haproxy\"}"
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
        pathType: Prefix
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    haproxy.org/backend-config-snippet: "http-request set-path %[var(txn.path)]\nhttp-request replace-path ^(/other)?(/.*)?$ /function/other\\2"
    haproxy.org/path-rewrite: ^(/other)?(/.*)?$ /function/other\2
    haproxy.org/standalone-backend: "true"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"own-rewrite-31083352de\",\"owner\":\"own-rewrite\",\"annotations\":[\"haproxy.org/backend-config-snippet\",\"haproxy.org/path-rewrite\",\"haproxy.org/standalone-backend\"],\"mounts\":[{\"prefix\":\"/other\"}],\"dialect\":\"haproxy\"}"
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
        pathType: Prefix

# FunctionIngress openfaas/guarded
# Reconciled: Every route is written
# URL: http://guarded.test
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"guarded\"}}"
    haproxy.org/allow-list: 10.0.0.0/8
    haproxy.org/backend-config-snippet: "http-request set-path %[var(txn.path)]\nhttp-request replace-path (.*) /function/fn\\1"
    haproxy.org/path-rewrite: (.*) /function/fn\1
    haproxy.org/standalone-backend: "true"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"guarded\",\"annotations\":[\"haproxy.org/allow-list\",\"haproxy.org/backend-config-snippet\",\"haproxy.org/path-rewrite\",\"haproxy.org/standalone-backend\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"haproxy\"}"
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
