# FunctionIngress openfaas/users
# NotAccepted: Gateway infra/edge has not answered HTTPRoute openfaas/users; if this lasts, check its controller. Nothing is served meanwhile
# URL: http://users.example.com
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"gateway-users-d55c727936\",\"owner\":\"users\"}"
  name: gateway-users-d55c727936
  namespace: openfaas
spec:
  ports:
  - name: http
    port: 8080
    targetPort: 8080
  selector:
    app: gateway
  type: ClusterIP
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  annotations:
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"gateway-users-d55c727936\",\"owner\":\"users\"}"
  name: gateway-users-d55c727936
  namespace: openfaas
spec:
  replacePathRegex:
    regex: (?s)^/[^/]+/[^/]+(.*)$
    replacement: /function/users-v2${1}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations:
    ingress-operator.openfaas.com/record: "{\"v\":1,\"name\":\"users\",\"mounts\":[{\"prefix\":\"\"}],\"parents\":[[\"infra/edge\",\"\"]],\"variants\":true}"
  name: users
  namespace: openfaas
spec:
  hostnames:
  - users.example.com
  parentRefs:
  - group: gateway.networking.k8s.io
    kind: Gateway
    name: edge
    namespace: infra
  rules:
  - backendRefs:
    - group: ""
      kind: Service
      name: gateway
      port: 8080
      weight: 1
    filters:
    - type: URLRewrite
      urlRewrite:
        path:
          replacePrefixMatch: /function/users-v2
          type: ReplacePrefixMatch
    matches:
    - headers:
      - name: x-beta
        type: Exact
        value: "1"
      path:
        type: PathPrefix
        value: /
  - backendRefs:
    - group: ""
      kind: Service
      name: gateway
      port: 8080
      weight: 100
    - filters:
      - extensionRef:
          group: traefik.io
          kind: Middleware
          name: gateway-users-d55c727936
        type: ExtensionRef
      group: ""
      kind: Service
      name: gateway-users-d55c727936
      port: 8080
      weight: 0
    filters:
    - type: URLRewrite
      urlRewrite:
        path:
          replacePrefixMatch: /function/users
          type: ReplacePrefixMatch
    matches:
    - path:
        type: PathPrefix
        value: /
  - matches:
    - path:
        type: RegularExpression
        value: (?s)^(?i:(/.*)?(/|%2f)([.]|%2e){2}(/|%2f|$))
