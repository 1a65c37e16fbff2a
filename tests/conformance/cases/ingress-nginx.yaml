- name: nginx-negative-timeout
  topic: limits
  about: An annotation whose value nginx would refuse does not stop it
  only: ingress-nginx
  optional: true
  alone: true
  disruptive: true
  steps:
    - apply:
        - annotations: {nginx.ingress.kubernetes.io/proxy-read-timeout: "-1"}
          spec: {domain: "${host}", function: fn}
      requests:
        - {path: /x, expect: gateway /function/fn/x}

- name: nginx-skipped-ingress
  topic: limits
  about: An annotation that makes ingress-nginx skip an edit does not keep a new login from a served route
  only: ingress-nginx
  optional: true
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn}
      requests:
        - {path: /x, expect: gateway /function/fn/x}
    - apply:
        - annotations: {nginx.ingress.kubernetes.io/auth-realm: "Ops, prod"}
          spec: {domain: "${host}", function: fn, policy: {basicAuth: {secretName: users}}}
      requests:
        - {path: /x, expect: 401}
