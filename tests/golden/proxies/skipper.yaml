include: [../routes.yaml]
# Skipper has no redirect that works by itself.
spec: {tls: {enabled: true}}
---
{kind: IngressClass, metadata: {name: nginx}, spec: {controller: zalando.org/skipper}}
---
kind: FunctionIngress
metadata:
  name: own-rewrite
  annotations: {zalando.org/skipper-filter: 'setPath("/async-function/fn")'}
spec: {domain: own.test, function: fn, path: "/v1/(.*)", routes: [{path: /other, function: other}]}
---
kind: FunctionIngress
metadata:
  name: guarded
  annotations: {zalando.org/skipper-filter: 'basicAuth("/users")'}
spec: {domain: guarded.test, function: fn}
