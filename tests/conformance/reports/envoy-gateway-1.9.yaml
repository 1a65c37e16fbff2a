controller: gateway.envoyproxy.io/gatewayclass-controller
proxy: Envoy Gateway 1.9.0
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
- password-only-over-https
- password-stays-with-proxy
- redirect-keeps-method
- team-beside-guarded-function
cases:
  add-a-login:
    outcome: passed
    digest: b170d305
  add-a-route:
    outcome: passed
    digest: f72dfa6d
  aliases:
    outcome: passed
    digest: 4ce25c81
  allow-from:
    outcome: passed
    digest: df5e9e46
  allow-from-other-family:
    outcome: passed
    digest: 822d61e0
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
    outcome: passed
    digest: 5b65d48e
  basic-auth-no-secret:
    outcome: passed
    digest: 1e499ee3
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
    outcome: passed
    digest: 52df196b
  create-and-delete:
    outcome: passed
    digest: e63071f5
  envoy-cors-is-not-merged:
    outcome: passed
    digest: bcd0921b
  envoy-gateway-login-on-listener-set:
    outcome: passed
    digest: 4db9eb9e
  envoy-gateway-login-stays:
    outcome: passed
    digest: 861dc2ed
  envoy-guard-on-listener-set:
    outcome: passed
    digest: 9f3f6c8d
  envoy-listener-policy-stays:
    outcome: passed
    digest: e88be9c5
  envoy-many-listeners:
    outcome: passed
    digest: 724c5cb4
  envoy-redirect-on-listener-set:
    outcome: passed
    digest: 11024ebe
  envoy-tls-added-to-guarded-route:
    outcome: passed
    digest: 03a4e133
  envoy-two-login-services:
    outcome: unsupported
    digest: 10aaf100
    details:
    - "spec.policy: policy.forwardAuth cannot be merged with extAuth.http.path of SecurityPolicy conformance/envoy-two-login-services, and Envoy would refuse the result; remove it, or have the Gateway's policy use extAuth.http.pathOverride. Nothing is served meanwhile. Not served without the guards of its policy: /"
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
    outcome: passed
    digest: d13461d4
  forward-auth-common-headers:
    outcome: unsupported
    digest: dd909e56
    details:
    - "spec: on Envoy Gateway, a request is refused if it has one of the responseHeaders of policy.forwardAuth, and ordinary requests have X-Request-Id; remove it. Nothing is served meanwhile. Not served without the guards of its policy: /a"
    - "spec: on Envoy Gateway, a request is refused if it has one of the responseHeaders of policy.forwardAuth, and ordinary requests have X-Forwarded-For; remove it. Nothing is served meanwhile. Not served without the guards of its policy: /b"
    - "spec: on Envoy Gateway, a request is refused if it has one of the responseHeaders of policy.forwardAuth, and ordinary requests have Cookie; remove it. Nothing is served meanwhile. Not served without the guards of its policy: /c"
  forward-auth-large-cookie:
    outcome: passed
    digest: 9c29ccf3
  forward-auth-redirect:
    outcome: passed
    digest: ddcb106d
  forward-auth-short-name:
    outcome: passed
    digest: 6b58da20
  guard-beside-wildcard:
    outcome: passed
    digest: 778827ff
  guard-over-https:
    outcome: passed
    digest: 69d9fc9f
  guarded-throughout:
    outcome: passed
    digest: f0f30433
  https:
    outcome: passed
    digest: c6dd695c
  https-on-a-shared-host:
    outcome: passed
    digest: 7e47da8b
  inherited-policy:
    outcome: passed
    digest: d6e72978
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
    outcome: passed
    digest: 910554ee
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
    outcome: passed
    digest: a1ea79e7
  most-hosts:
    outcome: passed
    digest: ba9d14a7
  most-origins:
    outcome: passed
    digest: 910bfe9b
  most-routes:
    outcome: passed
    digest: b3587f7c
  nested:
    outcome: passed
    digest: 0a8acf19
  nested-exact:
    outcome: passed
    digest: 303ad26d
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
    outcome: passed
    digest: 3b3a039e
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
    outcome: passed
    digest: 3df84b68
  password-only-over-https:
    outcome: failed
    digest: eabf519e
    details:
    - "GET http://password-only-over-https.conformance.test/x: got 401, and not 30* https://password-only-over-https.conformance.test/x"
  password-stays-with-proxy:
    outcome: failed
    digest: bbcd1ea5
    details:
    - "GET http://password-stays-with-proxy.conformance.test/x +authorization: the back end got authorization: \"Basic YTpzZWNyZXQ=\", and not \"\""
  path-beyond-ascii:
    outcome: unsupported
    digest: 154de151
    details:
    - "spec: an HTTPRoute takes only plain ASCII paths; write the path as a plain prefix. Nothing is served meanwhile"
  prefix:
    outcome: passed
    digest: efb8d6d1
  preflight-needs-no-login:
    outcome: passed
    digest: cae74424
  preflight-uses-no-rate:
    outcome: passed
    digest: "43790513"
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
    outcome: passed
    digest: b19a04fc
  team:
    outcome: passed
    digest: dae5fbcc
  team-beside-guarded-function:
    outcome: failed
    digest: ba05f461
    details:
    - "GET http://b.team-beside-guarded-function.conformance.test/x: got gateway /function/ledger.shared/x, and not refused"
  teams-share-a-host:
    outcome: passed
    digest: b5eb0e24
  timeout:
    outcome: passed
    digest: 487bed15
  variant-beside-similar-name:
    outcome: passed
    digest: 48dbdd6d
  variant-by-header:
    outcome: passed
    digest: d3f70295
  websocket:
    outcome: passed
    digest: 15072d03
  weight:
    outcome: passed
    digest: 674d5a94
  wildcard:
    outcome: passed
    digest: 8867cff5
