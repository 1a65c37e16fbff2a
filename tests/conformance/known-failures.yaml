# Every case that fails in a report, with the reports in which it does. A test keeps the two in step.

- case: nested-spellings
  what: "Beside an open `/`, another spelling of a guarded path, such as `/Admin/x` or `/%2Fadmin/x`, goes to `/` with no guard"
  on:
    - envoy-gateway-1.7
    - envoy-gateway-1.8
    - envoy-gateway-1.9
    - haproxy-ingress-0.16
    - haproxy-technologies-3.2
    - ingress-nginx-1.15-with-webhook
    - ingress-nginx-1.15
    - traefik-1.7
    - traefik-2.11-on-kubernetes-1.17
    - traefik-2.11
    - traefik-3.7-for-ingress-nginx
    - traefik-3.7-gateway
    - traefik-3.7

- case: nested-mistake
  what: "An edit that adds a guard and has a mistake takes the route away, and the open `/` above it then serves that path"
  on:
    - envoy-gateway-1.7
    - envoy-gateway-1.8
    - envoy-gateway-1.9
    - f5-nginx-5.5
    - haproxy-ingress-0.16
    - haproxy-technologies-3.2
    - ingress-nginx-1.15-with-webhook
    - ingress-nginx-1.15
    - skipper-0.27
    - traefik-1.7
    - traefik-2.11-on-kubernetes-1.17
    - traefik-2.11
    - traefik-3.7-for-ingress-nginx
    - traefik-3.7-gateway
    - traefik-3.7

- case: nested-no-secret
  what: "While a guarded path's Secret is missing, the open `/` above it serves that path"
  on:
    - traefik-1.7
    - traefik-2.11-on-kubernetes-1.17
    - traefik-2.11
    - traefik-3.7-for-ingress-nginx
    - traefik-3.7-gateway
    - traefik-3.7

- case: nested-methods
  what: "A method that a guarded path does not list goes to the open `/` above it"
  on:
    - envoy-gateway-1.7
    - envoy-gateway-1.8
    - envoy-gateway-1.9
    - traefik-3.7-gateway

- case: nested-exact
  what: "A guarded Exact path loses to the open `/` above it"
  on:
    - traefik-3.7-for-ingress-nginx

- case: nested-one-function
  what: "Where a guarded and an open path lead to one function, `/users` arrives just as `/admin/users` does"
  on:
    - envoy-gateway-1.7
    - envoy-gateway-1.8
    - envoy-gateway-1.9
    - haproxy-ingress-0.16
    - haproxy-technologies-3.2
    - ingress-nginx-1.15-with-webhook
    - ingress-nginx-1.15
    - traefik-1.7
    - traefik-2.11-on-kubernetes-1.17
    - traefik-2.11
    - traefik-3.7-for-ingress-nginx
    - traefik-3.7-gateway
    - traefik-3.7

- case: nested-forged-user
  what: "An open route passes on a client's own `X-User` to a function that trusts that header from `forwardAuth`"
  on:
    - envoy-gateway-1.7
    - envoy-gateway-1.8
    - envoy-gateway-1.9
    - f5-nginx-5.5
    - haproxy-ingress-0.16
    - haproxy-technologies-3.2
    - ingress-nginx-1.15-with-webhook
    - ingress-nginx-1.15
    - skipper-0.27
    - traefik-1.7
    - traefik-2.11-on-kubernetes-1.17
    - traefik-2.11
    - traefik-3.7-for-ingress-nginx
    - traefik-3.7-gateway
    - traefik-3.7

- case: guard-beside-wildcard
  what: "A wildcard host's longer path takes the requests of a guarded host under it"
  on:
    - traefik-3.7-for-ingress-nginx
    - traefik-3.7-gateway

- case: basic-auth-no-secret
  what: "While the Secret is missing, everyone gets in. Traefik's source mends that in 3.7.5"
  on:
    - traefik-3.7-for-ingress-nginx

- case: team-beside-guarded-function
  what: "A team can publish, with no guard, a function that another team guards, if both are granted its namespace"
  on:
    - envoy-gateway-1.7
    - envoy-gateway-1.8
    - envoy-gateway-1.9
    - haproxy-ingress-0.16
    - haproxy-technologies-3.2
    - ingress-nginx-1.15-with-webhook
    - ingress-nginx-1.15
    - traefik-1.7
    - traefik-2.11-on-kubernetes-1.17
    - traefik-2.11
    - traefik-3.7-for-ingress-nginx
    - traefik-3.7-gateway
    - traefik-3.7

- case: async-encoded-twice
  what: "With `async`, `/%252e%252e/other` is passed on, and the OpenFaaS queue can then call another function"
  on:
    - envoy-gateway-1.7
    - envoy-gateway-1.8
    - envoy-gateway-1.9
    - f5-nginx-5.5
    - haproxy-ingress-0.16
    - haproxy-technologies-3.2
    - ingress-nginx-1.15-with-webhook
    - ingress-nginx-1.15
    - skipper-0.27
    - traefik-1.7
    - traefik-3.7-for-ingress-nginx

- case: password-only-over-https
  what: "With `tls` and `basicAuth`, the password is asked for over plain HTTP too"
  on:
    - envoy-gateway-1.8
    - envoy-gateway-1.9
    - traefik-1.7
    - traefik-2.11-on-kubernetes-1.17
    - traefik-2.11
    - traefik-3.7-gateway
    - traefik-3.7

- case: password-stays-with-proxy
  what: "The function sees the `basicAuth` password"
  on:
    - envoy-gateway-1.8
    - envoy-gateway-1.9
    - traefik-1.7
    - traefik-2.11-on-kubernetes-1.17
    - traefik-2.11
    - traefik-3.7-for-ingress-nginx
    - traefik-3.7-gateway
    - traefik-3.7

- case: redirect-keeps-method
  what: "The redirect to HTTPS is a 301 or 302, so a POST is sent again as a GET"
  on:
    - envoy-gateway-1.7
    - envoy-gateway-1.8
    - envoy-gateway-1.9
    - f5-nginx-5.5
    - haproxy-ingress-0.16
    - haproxy-technologies-3.2
    - traefik-3.7-gateway

- case: preflight-uses-no-rate
  what: "CORS preflight requests use up the rate"
  on:
    - traefik-2.11-on-kubernetes-1.17
    - traefik-2.11
    - traefik-3.7-gateway
    - traefik-3.7

- case: preflight-needs-no-login
  what: "A CORS preflight request is asked for the password"
  on:
    - traefik-3.7-for-ingress-nginx

- case: exact-root
  what: "With `bypassGateway`, an Exact `/` loses to a Prefix `/`"
  on:
    - traefik-3.7-for-ingress-nginx

- case: path-beyond-ascii
  what: "A path such as `/café` is not rewritten, so its requests get to the gateway as they are"
  on:
    - traefik-3.7-for-ingress-nginx

- case: timeout
  what: "A function that is slower than `timeout` is called twice"
  on:
    - traefik-3.7-for-ingress-nginx
