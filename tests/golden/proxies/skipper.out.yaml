# FunctionIngress openfaas/root
# Reconciled: Every route is written
# URL: https://one.test
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"root\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"root\",\"annotations\":[\"zalando.org/skipper-filter\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"skipper\",\"tls\":true,\"secret\":\"one.test-cert\"}"
    zalando.org/skipper-filter: modPath("(?s)^(?:)?(/.*)?$", "/function/home${1}")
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
  tls:
  - hosts:
    - one.test
    secretName: one.test-cert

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
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api\",\"annotations\":[\"external-dns.alpha.kubernetes.io/ttl\",\"zalando.org/skipper-filter\"],\"labels\":[\"team\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"skipper\",\"newerFields\":true,\"tls\":true,\"secret\":\"api.test-cert\"}"
    zalando.org/skipper-filter: backendTimeout("120s") -> modPath("(?s)^(?:)?(/.*)?$", "/function/home.fn${1}")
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
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api-57bdb843bb\",\"owner\":\"api\",\"annotations\":[\"external-dns.alpha.kubernetes.io/ttl\",\"zalando.org/skipper-filter\"],\"labels\":[\"team\"],\"mounts\":[{\"prefix\":\"/v1.0/users\"}],\"dialect\":\"skipper\",\"tls\":true,\"secret\":\"api.test-cert\"}"
    zalando.org/skipper-filter: backendTimeout("120s") -> modPath("(?s)^(?:/v1[.]0/users)?(/.*)?$", "/function/users.fn${1}")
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
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"api-727259d20b\",\"owner\":\"api\",\"annotations\":[\"external-dns.alpha.kubernetes.io/ttl\",\"zalando.org/skipper-filter\"],\"labels\":[\"team\"],\"mounts\":[{\"prefix\":\"/jobs\"}],\"dialect\":\"skipper\",\"tls\":true,\"secret\":\"api.test-cert\"}"
    zalando.org/skipper-filter: backendTimeout("120s") -> modPath("(?s)^(?:/jobs)?(/.*)?$", "/async-function/jobs.fn${1}")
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
    com.openfaas.spec: "{\"metadata\":{\"name\":\"prefix\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"prefix\",\"annotations\":[\"zalando.org/skipper-filter\"],\"mounts\":[{\"prefix\":\"/a\"}],\"dialect\":\"skipper\",\"tls\":true,\"secret\":\"shared.test-cert\"}"
    zalando.org/skipper-filter: modPath("(?s)^(?:/a)?(/.*)?$", "/function/a${1}")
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
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"exact\",\"annotations\":[\"zalando.org/skipper-filter\",\"zalando.org/skipper-predicate\"],\"mounts\":[{\"exact\":\"/a\"}],\"dialect\":\"skipper\",\"newerFields\":true,\"tls\":true,\"secret\":\"shared.test-cert\"}"
    zalando.org/skipper-filter: modPath("(?s)^(?:/a)?(/.*)?$", "/function/b${1}")
    zalando.org/skipper-predicate: Weight(1)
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
# URL: https://shared.test/old
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"legacy\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"legacy\",\"annotations\":[\"zalando.org/skipper-filter\"],\"mounts\":[{\"prefix\":\"/old\"}],\"dialect\":\"skipper\",\"tls\":true,\"secret\":\"shared.test-cert\"}"
    zalando.org/skipper-filter: modPath("(?s)^(?:/old)?(/.*)?$", "/function/old${1}")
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
  tls:
  - hosts:
    - shared.test
    secretName: shared.test-cert

# FunctionIngress openfaas/below
# Reconciled: Every route is written
# URL: https://shared.test/a/ws
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"below\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"below\",\"mounts\":[{\"prefix\":\"/a/ws\"}],\"dialect\":\"skipper\",\"tls\":true,\"secret\":\"shared.test-cert\"}"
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
        pathType: Prefix
  tls:
  - hosts:
    - shared.test
    secretName: shared.test-cert

# FunctionIngress openfaas/loser
# RouteConflict: spec: FunctionIngress openfaas/prefix already has shared.test/a on nginx; change the host or path of one of them. Nothing is served meanwhile

# FunctionIngress openfaas/ping
# Reconciled: Every route is written
# URL: https://ping.test/ping
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"ping\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"ping\",\"annotations\":[\"zalando.org/skipper-filter\",\"zalando.org/skipper-predicate\"],\"mounts\":[{\"exact\":\"/ping\"}],\"dialect\":\"skipper\",\"newerFields\":true,\"tls\":true,\"secret\":\"ping.test-cert\"}"
    zalando.org/skipper-filter: modPath("(?s)^(?:/ping)?(/.*)?$", "/function/ping${1}")
    zalando.org/skipper-predicate: Weight(1)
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
  tls:
  - hosts:
    - ping.test
    secretName: ping.test-cert

# FunctionIngress openfaas/bypass
# Reconciled: Every route is written
# URL: https://ws.test/ws
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"bypass\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"bypass\",\"mounts\":[{\"prefix\":\"/ws\"}],\"dialect\":\"skipper\",\"newerFields\":true,\"tls\":true,\"secret\":\"ws.test-cert\"}"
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
  tls:
  - hosts:
    - ws.test
    secretName: ws.test-cert

# FunctionIngress openfaas/regex
# Reconciled: Every route is written
# URL: https://regex.test/v[12]/(.+)
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"regex\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"regex\",\"annotations\":[\"zalando.org/skipper-filter\",\"zalando.org/skipper-ingress-path-mode\"],\"mounts\":[{\"regex\":\"/v[12]/(.+)\"}],\"dialect\":\"skipper\",\"tls\":true,\"secret\":\"regex.test-cert\"}"
    zalando.org/skipper-filter: modPath("(?s)^(?:/v[12]/(.+))?.*$", "/function/fn/${1}")
    zalando.org/skipper-ingress-path-mode: kubernetes-ingress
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
  tls:
  - hosts:
    - regex.test
    secretName: regex.test-cert

# FunctionIngress openfaas/wildcard
# Unsupported: spec: Skipper has no wildcard hosts; list the hosts in aliases. Nothing is served meanwhile

# FunctionIngress openfaas/any-host
# Reconciled: Every route is written
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"any-host\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"any-host\",\"annotations\":[\"zalando.org/skipper-filter\",\"zalando.org/skipper-ingress-path-mode\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"skipper\",\"tls\":true,\"secret\":\"any-host-cert\"}"
    zalando.org/skipper-filter: modPath("(?s)^(?:)?(/.*)?$", "/function/fallback${1}")
    zalando.org/skipper-ingress-path-mode: kubernetes-ingress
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
        pathType: ImplementationSpecific
  tls:
  - secretName: any-host-cert

# FunctionIngress openfaas/no-rewrite
# Reconciled: Every route is written
# URL: https://raw.test
# Warning: rewrite is false, and there is no annotation to rewrite with, so the whole gateway may be published
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"no-rewrite\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"no-rewrite\",\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"skipper\",\"newerFields\":true,\"tls\":true,\"secret\":\"raw.test-cert\"}"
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
  tls:
  - hosts:
    - raw.test
    secretName: raw.test-cert

# FunctionIngress openfaas/invalid
# InvalidSpec: spec.domain: "https://a.test" is a URL; give only the host name, and put the rest in path and tls. Nothing is served meanwhile

# FunctionIngress openfaas/policy
# Unsupported: spec.routes[0]: policy.allowFrom cannot be applied to one route on Skipper; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7, HAProxy Technologies, HAProxy Ingress. Nothing is served meanwhile. Not served without the guards of its policy: /office, /login, /sso

# FunctionIngress openfaas/moved
# Unsupported: spec.redirectFrom: Skipper cannot redirect these hosts alone; list them in aliases. Served meanwhile: new.test/ on class nginx
# URL: https://new.test
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"moved\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"moved\",\"annotations\":[\"zalando.org/skipper-filter\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"skipper\",\"tls\":true,\"secret\":\"new.test-cert\"}"
    zalando.org/skipper-filter: modPath("(?s)^(?:)?(/.*)?$", "/function/fn${1}")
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
  tls:
  - hosts:
    - new.test
    secretName: new.test-cert

# FunctionIngress openfaas/own-rewrite
# Unsupported: spec.routes[0]: zalando.org/skipper-filter rewrites every route's path alike; give this route a FunctionIngress of its own. Served meanwhile: own.test/v1 on class nginx
# URL: https://own.test/v1
# Warning: spec: an async path with %252e%252e in it can make the queue call another function, and this proxy cannot turn that away; set pathType: Exact, or let only trusted callers in
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"own-rewrite\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"own-rewrite\",\"annotations\":[\"zalando.org/skipper-filter\"],\"mounts\":[{\"prefix\":\"/v1\"}],\"dialect\":\"skipper\",\"tls\":true,\"secret\":\"own.test-cert\"}"
    zalando.org/skipper-filter: setPath("/async-function/fn")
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
  tls:
  - hosts:
    - own.test
    secretName: own.test-cert

# FunctionIngress openfaas/guarded
# Reconciled: Every route is written
# URL: https://guarded.test
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    com.openfaas.spec: "{\"metadata\":{\"name\":\"guarded\"}}"
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"guarded\",\"annotations\":[\"zalando.org/skipper-filter\"],\"mounts\":[{\"prefix\":\"\"}],\"dialect\":\"skipper\",\"tls\":true,\"secret\":\"guarded.test-cert\"}"
    zalando.org/skipper-filter: basicAuth("/users") -> modPath("(?s)^(?:)?(/.*)?$", "/function/fn${1}")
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
  tls:
  - hosts:
    - guarded.test
    secretName: guarded.test-cert
