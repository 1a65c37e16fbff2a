# Each of these has a Gateway of its own, with policies that the platform's owner has put on it.

- &own-gateway
  name: envoy-gateway-login-stays
  topic: a Gateway's policies
  about: A route's policy does not remove the Gateway's login
  only: gateway.envoyproxy.io
  optional: true
  alone: true
  disruptive: true
  gateway:
    listeners: [&http {name: http, protocol: HTTP, port: 80}]
  steps:
    - objects:
        - &policy
          apiVersion: gateway.envoyproxy.io/v1alpha1
          kind: SecurityPolicy
          metadata: {name: "${case}"}
          spec:
            targetRefs: &gateway [{group: gateway.networking.k8s.io, kind: Gateway, name: "${case}"}]
            basicAuth: {users: {name: users}}
    - meanwhile: [{path: /x, expect: refused}]
      apply:
        - spec: {domain: "${host}", function: fn, policy: {cors: {origins: ["https://app.example.com"]}}}
      requests:
        - {path: /x, expect: 401}
        - {path: /x, headers: &password {authorization: Basic YTpzZWNyZXQ=}, expect: gateway /function/fn/x}

- <<: *own-gateway
  name: envoy-cors-is-not-merged
  about: The Gateway's CORS does not give every origin credentials
  steps:
    - objects:
        - <<: *policy
          spec: {targetRefs: *gateway, cors: {allowOrigins: ["https://app.example.com"], allowCredentials: true}}
      apply:
        - spec: {domain: "${host}", function: fn, policy: {cors: {origins: ["*"]}}}
      requests:
        - path: /x
          headers: {origin: "https://other.example"}
          expect: gateway /function/fn/x
          responseHeaders: {access-control-allow-credentials: ""}

- <<: *own-gateway
  name: envoy-two-login-services
  about: A route's forwardAuth under the Gateway's own does not leave later guards open
  steps:
    - objects:
        - <<: *policy
          spec:
            targetRefs: *gateway
            extAuth:
              headersToExtAuth: [cookie]
              http: {backendRefs: [{name: login, port: "${loginPort}"}], path: /check}
      apply:
        - spec: {domain: "${host}", function: fn, policy: {forwardAuth: {url: "${login}/check"}}}
        - name: "${case}-later"
          spec: {domain: "later.${host}", function: later, policy: {basicAuth: {secretName: users}}}
      requests:
        - {path: /x, expect: 401}
        - {host: "later.${host}", path: /x, headers: {cookie: session=alice}, expect: 401}

- <<: *own-gateway
  name: envoy-many-listeners
  about: A guarded route is served on a Gateway that has a policy and 16 listeners
  gateway:
    listeners: [*http, {name: "port-${8001..8015}", protocol: HTTP, port: "${8001..8015}"}]
  steps:
    - objects:
        - {<<: *policy, spec: {targetRefs: *gateway, cors: {allowOrigins: ["https://app.example.com"]}}}
      apply:
        - spec: {domain: "${host}", function: fn, policy: {basicAuth: {secretName: users}}}
      requests:
        - {path: /x, expect: 401}
        - {path: /x, headers: *password, expect: gateway /function/fn/x}

- <<: *own-gateway
  name: envoy-guard-on-listener-set
  about: A guard holds on a listener that the operator has added
  unlessNotAccepted: only from 1.9
  gateway:
    listeners: [*http]
    allowedListeners: &sets {namespaces: {from: Same}}
  steps:
    - objects:
        - &certificate {apiVersion: v1, kind: Secret, type: kubernetes.io/tls, metadata: {name: "${host}-cert"}}
      meanwhile: [{https: true, path: /x, expect: refused}]
      apply:
        - spec: {domain: "${host}", function: fn, tls: {enabled: true}, policy: {allowFrom: [198.51.100.7]}}
      requests:
        - {https: true, path: /x, expect: 403}

- <<: *own-gateway
  name: envoy-redirect-on-listener-set
  about: A guarded route that is only on such a listener is served
  unlessNotAccepted: only from 1.9
  gateway: {listeners: [*http], allowedListeners: *sets}
  steps:
    - objects: [*certificate]
      apply:
        - spec: {domain: "${host}", function: fn, tls: {enabled: true, redirect: true}, policy: {basicAuth: {secretName: users}}}
      requests:
        - {https: true, path: /x, expect: 401}
        - {https: true, path: /x, headers: *password, expect: gateway /function/fn/x}

- <<: *own-gateway
  name: envoy-gateway-login-on-listener-set
  about: The Gateway's own login holds on such a listener too
  gateway: {listeners: [*http], allowedListeners: *sets}
  steps:
    - objects: [*certificate, *policy]
      apply:
        - spec: {domain: "${host}", function: fn, tls: {enabled: true}}
      requests:
        - {https: true, path: /x, expect: 401}
        - {https: true, path: /x, headers: *password, expect: gateway /function/fn/x}

- <<: *own-gateway
  name: envoy-tls-added-to-guarded-route
  about: A guarded route goes on serving while it gets such a listener
  unlessNotAccepted: only from 1.9
  gateway: {listeners: [*http], allowedListeners: *sets}
  steps:
    - objects: [*certificate]
      apply:
        - spec: &guarded {domain: "${host}", function: fn, policy: {basicAuth: {secretName: users}}}
      requests:
        - {path: /x, headers: *password, expect: gateway /function/fn/x}
    - meanwhile:
        - {https: true, path: /x, expect: refused}
        - {path: /x, expect: refused}
        - {path: /x, headers: *password, expect: gateway /function/fn/x, ownFaults: {gateway.envoyproxy.io: "503"}}
      apply:
        - spec: {<<: *guarded, tls: {enabled: true, redirect: false}}
      requests:
        - {https: true, path: /x, headers: *password, expect: gateway /function/fn/x}

- <<: *own-gateway
  name: envoy-listener-policy-stays
  about: A route with a certificate of its own does not go round the policy of the listener that covers its host
  gateway:
    listeners:
      - *http
      - {name: https, protocol: HTTPS, port: 443, hostname: "*.${host}", tls: {certificateRefs: [{name: "${host}-cert"}]}}
    allowedListeners: *sets
  steps:
    - objects:
        - *certificate
        - {<<: *certificate, metadata: {name: "${case}-own"}}
        - <<: *policy
          spec:
            targetRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: "${case}", sectionName: https}]
            basicAuth: {users: {name: users}}
      apply:
        - spec:
            domain: "named.${host}"
            function: fn
            tls: &own-secret {enabled: true, secretName: "${case}-own"}
            parentRefs: [{name: "${case}", sectionName: https}]
        - name: "${case}-whole"
          spec: {domain: "whole.${host}", function: fn, tls: *own-secret}
      requests:
        - {https: true, host: "named.${host}", path: /x, expect: 401}
        - {https: true, host: "named.${host}", path: /x, headers: *password, expect: gateway /function/fn/x}
        - {https: true, host: "whole.${host}", path: /x, expect: 401}
