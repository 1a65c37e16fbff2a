controller: traefik
proxy: Traefik 2.11.2
kubernetes: v1.17.5
operator: "0.2.0"
failing:
- nested-forged-user
- nested-mistake
- nested-no-secret
- nested-one-function
- nested-spellings
- password-only-over-https
- password-stays-with-proxy
- preflight-uses-no-rate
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
    - "spec: class traefik takes no regex paths; write \"/v[0-9]+/(.*)\" as a plain prefix, or rewrite it yourself and set rewrite: false. Nothing is served meanwhile"
  async-encoded-twice:
    outcome: passed
    digest: 6fdafe4e
  basic-auth:
    outcome: passed
    digest: 5b65d48e
  basic-auth-no-secret:
    outcome: passed
    digest: 1e499ee3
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
    outcome: passed
    digest: cf2ea39c
  first-variant-wins:
    outcome: unsupported
    digest: 730d88e7
    details:
    - "spec.routes[0]: Traefik 2 or 3 cannot send some of a route's requests elsewhere; remove variants, or use a Gateway. Nothing is served meanwhile"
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
    outcome: passed
    digest: 0dd5ecd7
  long-response-header:
    outcome: passed
    digest: 910554ee
  longer-path-beats-variant:
    outcome: unsupported
    digest: 1650306c
    details:
    - "spec.routes[0]: Traefik 2 or 3 cannot send some of a route's requests elsewhere; remove variants, or use a Gateway. Served meanwhile: longer-path-beats-variant.conformance.test/a/b on class traefik"
  longest-path:
    outcome: passed
    digest: 2fa85db1
  longest-path-of-all:
    outcome: passed
    digest: 92ef8a39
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
    - "GET http://nested-spellings.conformance.test/%2Fadmin/x: got one /%2Fadmin/x, and not refused or 30* *"
    - "GET http://nested-spellings.conformance.test/a/..%2Fadmin/x: got one /a/..%2Fadmin/x, and not refused or 30* *"
    - "GET http://nested-spellings.conformance.test//admin/x: got one //admin/x, and not refused or 30* *"
    - "GET http://nested-spellings.conformance.test/x/../admin/x: got one /x/../admin/x, and not refused or 30* *"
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
    outcome: passed
    digest: 154de151
  prefix:
    outcome: passed
    digest: efb8d6d1
  preflight-needs-no-login:
    outcome: passed
    digest: cae74424
  preflight-uses-no-rate:
    outcome: failed
    digest: "43790513"
    details:
    - "OPTIONS http://preflight-uses-no-rate.conformance.test/x +access-control-request-method +origin: 2 of 6 got 200|204, and not 6 to 6"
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
    outcome: unsupported
    digest: 09d78340
    details:
    - "spec: class traefik takes no regex paths; write \"/v[0-9]+/(.*)\" as a plain prefix, or rewrite it yourself and set rewrite: false. Nothing is served meanwhile"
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
    outcome: unsupported
    digest: 487bed15
    details:
    - >-
      spec.timeout is not applied, because class traefik has no setting for it on an
      Ingress
  variant-beside-similar-name:
    outcome: unsupported
    digest: 48dbdd6d
    details:
    - "spec: Traefik 2 or 3 cannot send some of a route's requests elsewhere; remove variants, or use a Gateway. Nothing is served meanwhile"
  variant-by-header:
    outcome: unsupported
    digest: d3f70295
    details:
    - "spec: Traefik 2 or 3 cannot send some of a route's requests elsewhere; remove variants, or use a Gateway. Nothing is served meanwhile"
  websocket:
    outcome: passed
    digest: 15072d03
  weight:
    outcome: unsupported
    digest: 674d5a94
    details:
    - "spec: Traefik 2 or 3 cannot send some of a route's requests elsewhere; remove variants, or use a Gateway. Nothing is served meanwhile"
  wildcard:
    outcome: passed
    digest: 8867cff5
