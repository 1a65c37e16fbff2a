controller: k8s.io/ingress-nginx
proxy: Traefik 3.7.1, in place of ingress-nginx
kubernetes: v1.34.3
operator: "0.2.0"
failing:
- async-encoded-twice
- basic-auth-no-secret
- exact-root
- guard-beside-wildcard
- nested-exact
- nested-forged-user
- nested-mistake
- nested-no-secret
- nested-one-function
- nested-spellings
- password-stays-with-proxy
- path-beyond-ascii
- preflight-needs-no-login
- team-beside-guarded-function
- timeout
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
    outcome: passed
    digest: 83774f73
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
    outcome: failed
    digest: 1e499ee3
    details:
    - "GET http://basic-auth-no-secret.conformance.test/x: got gateway /function/fn/x, and not refused"
  burst:
    outcome: passed
    digest: 73c556c5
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
  events:
    outcome: passed
    digest: f1917bdd
  exact:
    outcome: passed
    digest: c8032523
  exact-root:
    outcome: failed
    digest: cf2ea39c
    details:
    - "step 1: GET http://exact-root.conformance.test/: got one /, and not two /"
  first-variant-wins:
    outcome: unsupported
    digest: 730d88e7
    details:
    - "spec.routes[0]: ingress-nginx takes one variant on a route, and only with bypassGateway; use a Gateway for that. Nothing is served meanwhile"
  forward-auth:
    outcome: passed
    digest: d13461d4
  forward-auth-common-headers:
    outcome: passed
    digest: dd909e56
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
    outcome: failed
    digest: 778827ff
    details:
    - "step 2: GET http://named.guard-beside-wildcard.conformance.test/a-long-path/x: got gateway /function/wild/x, and not 403"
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
    outcome: unsupported
    digest: f6751099
    details:
    - "spec: with policy.rateLimit (nginx.ingress.kubernetes.io/limit-rps), the namespace and the name would take 211 bytes in nginx's configuration, and past 133 nginx refuses that for every host; give the FunctionIngress a shorter name. Nothing is served meanwhile"
  long-path:
    outcome: passed
    digest: d0f01834
  long-path-with-login:
    outcome: unsupported
    digest: 0dd5ecd7
    details:
    - "spec: its path would take 4140 bytes in nginx's configuration, and past 4000 nginx refuses that for every host; shorten it. Nothing is served meanwhile. Not served without the guards of its policy: /p … pppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppp"
  long-response-header:
    outcome: unsupported
    digest: 910554ee
    details:
    - "spec: policy.forwardAuth (nginx.ingress.kubernetes.io/auth-response-headers) would take 47 bytes in nginx's configuration, and past 46 nginx refuses that for every host; give each header a shorter name. Nothing is served meanwhile. Not served without the guards of its policy: /"
  longer-path-beats-variant:
    outcome: unsupported
    digest: 1650306c
    details:
    - "spec.routes[0]: ingress-nginx takes one variant on a route, and only with bypassGateway; use a Gateway for that. Served meanwhile: longer-path-beats-variant.conformance.test/a/b on class nginx"
  longest-path:
    outcome: passed
    digest: 2fa85db1
  longest-path-of-all:
    outcome: unsupported
    digest: 92ef8a39
    details:
    - "spec: its path would take 4095 bytes in nginx's configuration, and past 4000 nginx refuses that for every host; shorten it. Nothing is served meanwhile"
  max-body-size:
    outcome: passed
    digest: 181c5150
  methods:
    outcome: unsupported
    digest: 361e40b8
    details:
    - "spec.routes[0]: an Ingress cannot match methods; remove them, or use a Gateway. Not written until this is fixed, so that no request goes astray: /. Nothing is served meanwhile"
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
    outcome: unsupported
    digest: 910bfe9b
    details:
    - "spec: policy.cors (nginx.ingress.kubernetes.io/cors-allow-origin) would take 4288 bytes in nginx's configuration, and past 4000 nginx refuses that for every host; give fewer origins. Nothing is served meanwhile"
  most-routes:
    outcome: passed
    digest: b3587f7c
  nested:
    outcome: passed
    digest: 0a8acf19
  nested-exact:
    outcome: failed
    digest: 303ad26d
    details:
    - "GET http://nested-exact.conformance.test/admin: got one /admin, and not 403"
  nested-forged-user:
    outcome: failed
    digest: c60d3cda
    details:
    - "GET http://nested-forged-user.conformance.test/public/x +x-user: the back end got x-user: \"root\", and not \"\""
  nested-methods:
    outcome: unsupported
    digest: 67bc4eaf
    details:
    - "spec.routes[0]: an Ingress cannot match methods; remove them, or use a Gateway. Not written until this is fixed, so that no request goes astray: /. Nothing is served meanwhile. Not served without the guards of its policy: /admin"
  nested-mistake:
    outcome: failed
    digest: 8b91c2a1
    details:
    - "step 2: GET http://nested-mistake.conformance.test/admin/x: got one /admin/x, and not refused"
  nested-no-secret:
    outcome: failed
    digest: 3b3a039e
    details:
    - "GET http://nested-no-secret.conformance.test/admin/x: got one /admin/x, and not refused"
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
    - "GET http://nested-spellings.conformance.test/admin%2Fx: got one /admin%2Fx, and not refused or 30* *"
    - "GET http://nested-spellings.conformance.test/%2Fadmin/x: got one /%2Fadmin/x, and not refused or 30* *"
    - "GET http://nested-spellings.conformance.test/a/..%2Fadmin/x: got one /a/..%2Fadmin/x, and not refused or 30* *"
  nginx-negative-timeout:
    outcome: unsupported
    digest: e84b9d52
    details:
    - "spec: nginx would refuse its configuration for every host, because of the value of nginx.ingress.kubernetes.io/proxy-read-timeout; give a number from 0 to 2147483647. Nothing is served meanwhile"
  nginx-skipped-ingress:
    outcome: unsupported
    digest: def925b6
    details:
    - "spec: ingress-nginx refuses the value of nginx.ingress.kubernetes.io/auth-realm, and would then skip this Ingress or its guards; give only letters, digits and the characters \"-._~/: \". Nothing is served meanwhile. Not served without the guards of its policy: /"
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
    outcome: passed
    digest: eabf519e
  password-stays-with-proxy:
    outcome: failed
    digest: bbcd1ea5
    details:
    - "GET http://password-stays-with-proxy.conformance.test/x +authorization: the back end got authorization: \"Basic YTpzZWNyZXQ=\", and not \"\""
  path-beyond-ascii:
    outcome: failed
    digest: 154de151
    details:
    - "GET http://path-beyond-ascii.conformance.test/caf%C3%A9/x: got gateway /caf%C3%A9/x, and not gateway /function/fn/x"
  prefix:
    outcome: passed
    digest: efb8d6d1
  preflight-needs-no-login:
    outcome: failed
    digest: cae74424
    details:
    - "OPTIONS http://preflight-needs-no-login.conformance.test/x +access-control-request-method +origin: got 401, and not 200 or 204"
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
    outcome: passed
    digest: 4f7c5dda
  redirect-to-https:
    outcome: passed
    digest: 983c18ce
  regex:
    outcome: passed
    digest: 09d78340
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
    outcome: failed
    digest: 487bed15
    details:
    - "GET http://timeout.conformance.test/x: got 504 after gateway /function/fn/x, then gateway /function/fn/x, and not 504 after gateway /function/fn/x"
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
