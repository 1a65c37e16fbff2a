controller: gateway.envoyproxy.io/gatewayclass-controller
proxy: Envoy Gateway 1.7.5
note: Built from source, with Envoy 1.40.2
kubernetes: v1.34.3
operator: "0.2.0"
failing:
- async-encoded-twice
- nested-forged-user
- nested-methods
- nested-mistake
- nested-one-function
- nested-spellings
- redirect-keeps-method
- team-beside-guarded-function
cases:
  add-a-login:
    outcome: unsupported
    digest: b170d305
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
  add-a-route:
    outcome: passed
    digest: f72dfa6d
  aliases:
    outcome: passed
    digest: 4ce25c81
  allow-from:
    outcome: unsupported
    digest: df5e9e46
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /ours, /theirs"
  allow-from-other-family:
    outcome: unsupported
    digest: 822d61e0
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
  any-host:
    outcome: passed
    digest: 728939fc
  any-host-beside-regex:
    outcome: unsupported
    digest: 83774f73
    details:
    - "spec: an HTTPRoute takes only plain ASCII paths; write the path as a plain prefix. Nothing is served meanwhile"
  async-encoded-twice:
    outcome: failed
    digest: 6fdafe4e
    details:
    - "POST http://async-encoded-twice.conformance.test/%252e%252e/other: got gateway /async-function/fn/%252e%252e/other, and not refused"
    - "POST http://async-encoded-twice.conformance.test/%252E%252E%252Fother: got gateway /async-function/fn/%252E%252E%252Fother, and not refused"
  basic-auth:
    outcome: unsupported
    digest: 5b65d48e
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /admin"
  basic-auth-no-secret:
    outcome: unsupported
    digest: 1e499ee3
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
  burst:
    outcome: unsupported
    digest: 73c556c5
    details:
    - "policy.rateLimit has a burst of 1, and not 3, because on Envoy Gateway it equals the rate; set burst: 1"
  bypass:
    outcome: passed
    digest: c6b98a92
  bypass-only:
    outcome: passed
    digest: ffd1b33c
  change-domain:
    outcome: passed
    digest: 18a07923
  change-function-and-path:
    outcome: passed
    digest: c2c97961
  cors:
    outcome: unsupported
    digest: 52df196b
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile"
  create-and-delete:
    outcome: passed
    digest: e63071f5
  envoy-cors-is-not-merged:
    outcome: unsupported
    digest: bcd0921b
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile"
  envoy-gateway-login-on-listener-set:
    outcome: unsupported
    digest: 4db9eb9e
    details:
    - "spec.tls: Gateway conformance/envoy-gateway-login-on-listener-set has no HTTPS listener for envoy-gateway-login-on-listener-set.conformance.test; add one with the secret conformance/envoy-gateway-login-on-listener-set.conformance.test-cert in tls.certificateRefs, or allow ListenerSets from this namespace. Nothing is served meanwhile"
  envoy-gateway-login-stays:
    outcome: unsupported
    digest: 861dc2ed
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile"
  envoy-guard-on-listener-set:
    outcome: unsupported
    digest: 9f3f6c8d
    details:
    - "spec.tls: Gateway conformance/envoy-guard-on-listener-set has no HTTPS listener for envoy-guard-on-listener-set.conformance.test; add one with the secret conformance/envoy-guard-on-listener-set.conformance.test-cert in tls.certificateRefs, or allow ListenerSets from this namespace. Nothing is served meanwhile. Not served without the guards of its policy: /"
  envoy-listener-policy-stays:
    outcome: passed
    digest: e88be9c5
  envoy-many-listeners:
    outcome: unsupported
    digest: 724c5cb4
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
  envoy-redirect-on-listener-set:
    outcome: unsupported
    digest: 11024ebe
    details:
    - "spec.tls: Gateway conformance/envoy-redirect-on-listener-set has no HTTPS listener for envoy-redirect-on-listener-set.conformance.test; add one with the secret conformance/envoy-redirect-on-listener-set.conformance.test-cert in tls.certificateRefs, or allow ListenerSets from this namespace. Nothing is served meanwhile. Not served without the guards of its policy: /"
  envoy-tls-added-to-guarded-route:
    outcome: unsupported
    digest: 03a4e133
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
  envoy-two-login-services:
    outcome: unsupported
    digest: 10aaf100
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
  events:
    outcome: passed
    digest: f1917bdd
  exact:
    outcome: passed
    digest: c8032523
  exact-root:
    outcome: passed
    digest: cf2ea39c
  first-variant-wins:
    outcome: passed
    digest: 730d88e7
  forward-auth:
    outcome: unsupported
    digest: d13461d4
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
  forward-auth-common-headers:
    outcome: unsupported
    digest: dd909e56
    details:
    - "spec: on Envoy Gateway, a request is refused if it has one of the responseHeaders of policy.forwardAuth, and ordinary requests have X-Request-Id; remove it. Nothing is served meanwhile. Not served without the guards of its policy: /a"
    - "spec: on Envoy Gateway, a request is refused if it has one of the responseHeaders of policy.forwardAuth, and ordinary requests have X-Forwarded-For; remove it. Nothing is served meanwhile. Not served without the guards of its policy: /b"
    - "spec: on Envoy Gateway, a request is refused if it has one of the responseHeaders of policy.forwardAuth, and ordinary requests have Cookie; remove it. Nothing is served meanwhile. Not served without the guards of its policy: /c"
  forward-auth-large-cookie:
    outcome: unsupported
    digest: 9c29ccf3
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
  forward-auth-redirect:
    outcome: unsupported
    digest: ddcb106d
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
  forward-auth-short-name:
    outcome: unsupported
    digest: 6b58da20
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
  guard-beside-wildcard:
    outcome: unsupported
    digest: 778827ff
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
  guard-over-https:
    outcome: unsupported
    digest: 69d9fc9f
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /ours, /theirs"
  guarded-throughout:
    outcome: unsupported
    digest: f0f30433
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
  https:
    outcome: passed
    digest: c6dd695c
  https-on-a-shared-host:
    outcome: passed
    digest: 7e47da8b
  inherited-policy:
    outcome: unsupported
    digest: d6e72978
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /, /ours"
  long-host:
    outcome: passed
    digest: 3703f63b
  long-name:
    outcome: passed
    digest: f6751099
  long-path:
    outcome: passed
    digest: d0f01834
  long-path-with-login:
    outcome: unsupported
    digest: 0dd5ecd7
    details:
    - "spec: its path takes 3100 bytes in an HTTPRoute, and the limit is 1024; shorten it. Nothing is served meanwhile. Not served without the guards of its policy: /ppppppppppppppppppppppppppppppppppppppppp … pppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppp"
  long-response-header:
    outcome: unsupported
    digest: 910554ee
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
  longer-path-beats-variant:
    outcome: passed
    digest: 1650306c
  longest-path:
    outcome: passed
    digest: 2fa85db1
  longest-path-of-all:
    outcome: unsupported
    digest: 92ef8a39
    details:
    - "spec: its path takes 4090 bytes in an HTTPRoute, and the limit is 1024; shorten it. Nothing is served meanwhile"
  max-body-size:
    outcome: passed
    digest: 181c5150
  methods:
    outcome: passed
    digest: 361e40b8
  mistake:
    outcome: passed
    digest: d4df4c1e
  most-addresses:
    outcome: unsupported
    digest: a1ea79e7
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /ours, /theirs"
  most-hosts:
    outcome: passed
    digest: ba9d14a7
  most-origins:
    outcome: unsupported
    digest: 910bfe9b
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile"
  most-routes:
    outcome: passed
    digest: b3587f7c
  nested:
    outcome: unsupported
    digest: 0a8acf19
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /admin"
  nested-exact:
    outcome: unsupported
    digest: 303ad26d
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /admin (Exact)"
  nested-forged-user:
    outcome: failed
    digest: c60d3cda
    details:
    - "GET http://nested-forged-user.conformance.test/public/x +x-user: the back end got x-user: \"root\", and not \"\""
  nested-methods:
    outcome: failed
    digest: 67bc4eaf
    details:
    - "POST http://nested-methods.conformance.test/admin/x: got one /admin/x, and not refused"
  nested-mistake:
    outcome: failed
    digest: 8b91c2a1
    details:
    - "step 2: GET http://nested-mistake.conformance.test/admin/x: got one /admin/x, and not refused"
  nested-no-secret:
    outcome: unsupported
    digest: 3b3a039e
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /admin"
  nested-one-function:
    outcome: failed
    digest: ccb7a70f
    details:
    - "GET http://nested-one-function.conformance.test/users: got gateway /function/fn/users, and not refused"
  nested-spellings:
    outcome: failed
    digest: b05097ad
    details:
    - "GET http://nested-spellings.conformance.test/Admin/x: got one /Admin/x, and not refused or 30* *"
    - "GET http://nested-spellings.conformance.test/admin;x: got one /admin;x, and not refused or 30* *"
  no-redirect-to-https:
    outcome: passed
    digest: af92bbd1
  odd-spellings:
    outcome: passed
    digest: 8a42cacc
  order-of-fields:
    outcome: unsupported
    digest: 3df84b68
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /list, /password, /login"
  password-only-over-https:
    outcome: unsupported
    digest: eabf519e
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
  password-stays-with-proxy:
    outcome: unsupported
    digest: bbcd1ea5
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
  path-beyond-ascii:
    outcome: unsupported
    digest: 154de151
    details:
    - "spec: an HTTPRoute takes only plain ASCII paths; write the path as a plain prefix. Nothing is served meanwhile"
  prefix:
    outcome: passed
    digest: efb8d6d1
  preflight-needs-no-login:
    outcome: unsupported
    digest: cae74424
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
  preflight-uses-no-rate:
    outcome: unsupported
    digest: "43790513"
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile"
  rate-for-each-client:
    outcome: passed
    digest: e3c4c807
  rate-limit:
    outcome: passed
    digest: b42f90bf
  redirect-from:
    outcome: passed
    digest: ee78564c
  redirect-keeps-method:
    outcome: failed
    digest: 4f7c5dda
    details:
    - "POST http://redirect-keeps-method.conformance.test/x: got 301 https://redirect-keeps-method.conformance.test/x, and not 307 https://redirect-keeps-method.conformance.test/x or 308 https://redirect-keeps-method.conformance.test/x"
  redirect-to-https:
    outcome: passed
    digest: 983c18ce
  regex:
    outcome: unsupported
    digest: 09d78340
    details:
    - "spec: an HTTPRoute takes only plain ASCII paths; write the path as a plain prefix. Nothing is served meanwhile"
  root:
    outcome: passed
    digest: c627390b
  similar-hosts:
    outcome: passed
    digest: 94d838d3
  streams-behind-a-login:
    outcome: unsupported
    digest: b19a04fc
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
  team:
    outcome: passed
    digest: dae5fbcc
  team-beside-guarded-function:
    outcome: failed
    digest: ba05f461
    details:
    - "GET http://b.team-beside-guarded-function.conformance.test/x: got gateway /function/ledger.shared/x, and not refused"
  teams-share-a-host:
    outcome: unsupported
    digest: b5eb0e24
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /a"
  timeout:
    outcome: passed
    digest: 487bed15
  variant-beside-similar-name:
    outcome: passed
    digest: 48dbdd6d
  variant-by-header:
    outcome: unsupported
    digest: d3f70295
    details:
    - "spec.policy: this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors. Nothing is served meanwhile. Not served without the guards of its policy: /"
  websocket:
    outcome: passed
    digest: 15072d03
  weight:
    outcome: passed
    digest: 674d5a94
  wildcard:
    outcome: passed
    digest: 8867cff5
