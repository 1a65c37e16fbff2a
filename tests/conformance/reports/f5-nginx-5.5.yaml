controller: nginx.org/ingress-controller
proxy: F5 NGINX 5.5.4
note: Built from source, with nginx 1.27.1
kubernetes: v1.34.3
operator: "0.2.0"
failing:
- async-encoded-twice
- nested-forged-user
- nested-mistake
- redirect-keeps-method
cases:
  add-a-login:
    outcome: unsupported
    digest: b170d305
    details:
    - "spec: policy.basicAuth cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7. Nothing is served meanwhile. Not served without the guards of its policy: /"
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
    - "spec.routes[0]: policy.allowFrom cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7, HAProxy Technologies, HAProxy Ingress. Served meanwhile: allow-from.conformance.test/open on class nginx. Not served without the guards of its policy: /ours, /theirs"
  allow-from-other-family:
    outcome: unsupported
    digest: 822d61e0
    details:
    - "spec: policy.allowFrom cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7, HAProxy Technologies, HAProxy Ingress. Nothing is served meanwhile. Not served without the guards of its policy: /"
  any-host:
    outcome: unsupported
    digest: 728939fc
    details:
    - "spec: F5 NGINX needs a host name; set domain. Nothing is served meanwhile"
  any-host-beside-regex:
    outcome: unsupported
    digest: 83774f73
    details:
    - "spec: class nginx takes no regex paths; write \"/v[0-9]+/(.*)\" as a plain prefix, or rewrite it yourself and set rewrite: false. Nothing is served meanwhile"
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
    - "spec: policy.basicAuth cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7. Nothing is served meanwhile. Not served without the guards of its policy: /admin"
  basic-auth-no-secret:
    outcome: unsupported
    digest: 1e499ee3
    details:
    - "spec: policy.basicAuth cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7. Nothing is served meanwhile. Not served without the guards of its policy: /"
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
    outcome: unsupported
    digest: 52df196b
    details:
    - "spec.routes[0]: policy.cors cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, HAProxy Ingress. Served meanwhile: cors.conformance.test/none on class nginx"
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
    outcome: unsupported
    digest: cf2ea39c
    details:
    - "spec.routes[0]: F5 NGINX cannot tell an Exact / from a Prefix of it on one host; keep one. Not written until this is fixed, so that no request goes astray: /. Nothing is served meanwhile"
  first-variant-wins:
    outcome: unsupported
    digest: 730d88e7
    details:
    - "spec.routes[0]: F5 NGINX cannot send some of a route's requests elsewhere; remove variants, or use a Gateway. Nothing is served meanwhile"
  forward-auth:
    outcome: unsupported
    digest: d13461d4
    details:
    - "spec: policy.forwardAuth cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7. Nothing is served meanwhile. Not served without the guards of its policy: /"
  forward-auth-common-headers:
    outcome: unsupported
    digest: dd909e56
    details:
    - "spec: policy.forwardAuth cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7. Nothing is served meanwhile. Not served without the guards of its policy: /a"
    - "spec: policy.forwardAuth cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7. Nothing is served meanwhile. Not served without the guards of its policy: /b"
    - "spec: policy.forwardAuth cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7. Nothing is served meanwhile. Not served without the guards of its policy: /c"
  forward-auth-large-cookie:
    outcome: unsupported
    digest: 9c29ccf3
    details:
    - "spec: policy.forwardAuth cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7. Nothing is served meanwhile. Not served without the guards of its policy: /"
  forward-auth-redirect:
    outcome: unsupported
    digest: ddcb106d
    details:
    - "spec: policy.forwardAuth cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7. Nothing is served meanwhile. Not served without the guards of its policy: /"
  forward-auth-short-name:
    outcome: unsupported
    digest: 6b58da20
    details:
    - "spec: policy.forwardAuth cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7. Nothing is served meanwhile. Not served without the guards of its policy: /"
  guard-beside-wildcard:
    outcome: unsupported
    digest: 778827ff
    details:
    - "spec: policy.allowFrom cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7, HAProxy Technologies, HAProxy Ingress. Nothing is served meanwhile. Not served without the guards of its policy: /"
  guard-over-https:
    outcome: unsupported
    digest: 69d9fc9f
    details:
    - "spec.routes[0]: policy.allowFrom cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7, HAProxy Technologies, HAProxy Ingress. Nothing is served meanwhile. Not served without the guards of its policy: /ours, /theirs"
  guarded-throughout:
    outcome: unsupported
    digest: f0f30433
    details:
    - "spec: policy.allowFrom cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7, HAProxy Technologies, HAProxy Ingress. Nothing is served meanwhile. Not served without the guards of its policy: /"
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
    - "spec: policy.allowFrom cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7, HAProxy Technologies, HAProxy Ingress. Served meanwhile: inherited-policy.conformance.test/open on class nginx. Not served without the guards of its policy: /, /ours"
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
    - "spec: policy.forwardAuth cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7. Nothing is served meanwhile. Not served without the guards of … pppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppp"
  long-response-header:
    outcome: unsupported
    digest: 910554ee
    details:
    - "spec: policy.forwardAuth cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7. Nothing is served meanwhile. Not served without the guards of its policy: /"
  longer-path-beats-variant:
    outcome: unsupported
    digest: 1650306c
    details:
    - "spec.routes[0]: F5 NGINX cannot send some of a route's requests elsewhere; remove variants, or use a Gateway. Served meanwhile: longer-path-beats-variant.conformance.test/a/b on class nginx"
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
    outcome: unsupported
    digest: a1ea79e7
    details:
    - "spec.routes[0]: policy.allowFrom cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7, HAProxy Technologies, HAProxy Ingress. Nothing is served meanwhile. Not served without the guards of its policy: /ours, /theirs"
  most-hosts:
    outcome: passed
    digest: ba9d14a7
  most-origins:
    outcome: unsupported
    digest: 910bfe9b
    details:
    - "spec: policy.cors cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, HAProxy Ingress. Nothing is served meanwhile"
  most-routes:
    outcome: passed
    digest: b3587f7c
  nested:
    outcome: unsupported
    digest: 0a8acf19
    details:
    - "spec.routes[0]: policy.allowFrom cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7, HAProxy Technologies, HAProxy Ingress. Not written until this is fixed, so that no request goes astray: /. Nothing is served meanwhile. Not served without the guards of its policy: /admin"
  nested-exact:
    outcome: unsupported
    digest: 303ad26d
    details:
    - "spec.routes[0]: policy.allowFrom cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7, HAProxy Technologies, HAProxy Ingress. Not written until this is fixed, so that no request goes astray: /. Nothing is served meanwhile. Not served without the guards of its policy: /admin (Exact)"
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
    outcome: unsupported
    digest: 3b3a039e
    details:
    - "spec.routes[0]: policy.basicAuth cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7. Not written until this is fixed, so that no request goes astray: /. Nothing is served meanwhile. Not served without the guards of its policy: /admin"
  nested-one-function:
    outcome: unsupported
    digest: ccb7a70f
    details:
    - "spec.routes[0]: policy.allowFrom cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7, HAProxy Technologies, HAProxy Ingress. Not written until this is fixed, so that no request goes astray: /. Nothing is served meanwhile. Not served without the guards of its policy: /admin"
  nested-spellings:
    outcome: unsupported
    digest: b05097ad
    details:
    - "spec.routes[0]: policy.allowFrom cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7, HAProxy Technologies, HAProxy Ingress. Not written until this is fixed, so that no request goes astray: /. Nothing is served meanwhile. Not served without the guards of its policy: /admin"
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
    - "spec.routes[0]: policy.allowFrom cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7, HAProxy Technologies, HAProxy Ingress. Nothing is served meanwhile. Not served without the guards of its policy: /list, /password, /login"
  password-only-over-https:
    outcome: unsupported
    digest: eabf519e
    details:
    - "spec: policy.basicAuth cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7. Nothing is served meanwhile. Not served without the guards of its policy: /"
  password-stays-with-proxy:
    outcome: unsupported
    digest: bbcd1ea5
    details:
    - "spec: policy.basicAuth cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7. Nothing is served meanwhile. Not served without the guards of its policy: /"
  path-beyond-ascii:
    outcome: passed
    digest: 154de151
  prefix:
    outcome: passed
    digest: efb8d6d1
  preflight-needs-no-login:
    outcome: unsupported
    digest: cae74424
    details:
    - "spec: policy.cors cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, HAProxy Ingress. Nothing is served meanwhile. Not served without the guards of its policy: /"
  preflight-uses-no-rate:
    outcome: unsupported
    digest: "43790513"
    details:
    - "spec: policy.cors cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, HAProxy Ingress. Nothing is served meanwhile"
  rate-for-each-client:
    outcome: passed
    digest: e3c4c807
  rate-limit:
    outcome: passed
    digest: b42f90bf
  redirect-from:
    outcome: unsupported
    digest: ee78564c
    details:
    - "spec.redirectFrom: F5 NGINX cannot redirect these hosts alone; list them in aliases. Served meanwhile: redirect-from.conformance.test/ on class nginx"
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
    - "spec: class nginx takes no regex paths; write \"/v[0-9]+/(.*)\" as a plain prefix, or rewrite it yourself and set rewrite: false. Nothing is served meanwhile"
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
    - "spec: policy.basicAuth cannot be applied to one route on F5 NGINX; remove it, or use one of: ingress-nginx, Traefik 2 or 3, Traefik 1.7. Nothing is served meanwhile. Not served without the guards of its policy: /"
  team:
    outcome: unsupported
    digest: dae5fbcc
    details:
    - "spec: the gateway is in the namespace conformance, and an Ingress gets there only through an ExternalName Service, but F5 NGINX follows one only with NGINX Plus; use another class or a Gateway, or set bypassGateway: true. Nothing is served meanwhile"
  team-beside-guarded-function:
    outcome: unsupported
    digest: ba05f461
    details:
    - "spec: the gateway is in the namespace conformance, and an Ingress gets there only through an ExternalName Service, but F5 NGINX follows one only with NGINX Plus; use another class or a Gateway, or set bypassGateway: true. Nothing is served meanwhile. Not served without the guards of its policy: /"
    - "spec: the gateway is in the namespace conformance, and an Ingress gets there only through an ExternalName Service, but F5 NGINX follows one only with NGINX Plus; use another class or a Gateway, or set bypassGateway: true. Nothing is served meanwhile"
  teams-share-a-host:
    outcome: unsupported
    digest: b5eb0e24
    details:
    - "spec: the gateway is in the namespace conformance, and an Ingress gets there only through an ExternalName Service, but F5 NGINX follows one only with NGINX Plus; use another class or a Gateway, or set bypassGateway: true. Nothing is served meanwhile. Not served without the guards of its policy: /a"
    - "spec: the gateway is in the namespace conformance, and an Ingress gets there only through an ExternalName Service, but F5 NGINX follows one only with NGINX Plus; use another class or a Gateway, or set bypassGateway: true. Nothing is served meanwhile"
  timeout:
    outcome: passed
    digest: 487bed15
  variant-beside-similar-name:
    outcome: unsupported
    digest: 48dbdd6d
    details:
    - "spec: F5 NGINX cannot send some of a route's requests elsewhere; remove variants, or use a Gateway. Nothing is served meanwhile"
  variant-by-header:
    outcome: unsupported
    digest: d3f70295
    details:
    - "spec: F5 NGINX cannot send some of a route's requests elsewhere; remove variants, or use a Gateway. Nothing is served meanwhile"
  websocket:
    outcome: passed
    digest: 15072d03
  weight:
    outcome: unsupported
    digest: 674d5a94
    details:
    - "spec: F5 NGINX cannot send some of a route's requests elsewhere; remove variants, or use a Gateway. Nothing is served meanwhile"
  wildcard:
    outcome: passed
    digest: 8867cff5
