# A canary of ingress-nginx affects every route to its Services, so the cases that would make one run alone.

- name: methods
  topic: methods and headers
  about: A route with methods matches only those
  optional: true
  steps:
    - apply:
        - spec:
            domain: "${host}"
            function: root
            routes: [{path: /users, function: users, methods: [GET, POST], variants: [{function: write, methods: [POST]}]}]
      requests:
        - {path: /users/1, expect: gateway /function/users/1}
        - {method: POST, path: /users/1, expect: gateway /function/write/1}
        - {method: PUT, path: /users/1, expect: gateway /function/root/users/1}

- name: first-variant-wins
  topic: methods and headers
  about: Of the variants that match, the first wins, however specific the others are
  optional: true
  steps:
    - apply:
        - spec:
            domain: "${host}"
            routes:
              - path: /a
                function: fn
                variants: [{function: post, methods: [POST]}, {function: both, headers: {X-One: "1", X-Two: "2"}}]
              - path: /b
                function: fn
                variants: [{function: header, headers: {X-One: "1"}}, {function: post, methods: [POST]}]
      requests:
        - {method: POST, path: /a/x, headers: &both {x-one: "1", x-two: "2"}, expect: gateway /function/post/x}
        - {path: /a/x, headers: *both, expect: gateway /function/both/x}
        - {path: /a/x, headers: {x-one: "1"}, expect: gateway /function/fn/x}
        - {method: POST, path: /b/x, headers: *both, expect: gateway /function/header/x}
        - {method: POST, path: /b/x, expect: gateway /function/post/x}

- name: longer-path-beats-variant
  topic: methods and headers
  about: A longer path wins over a shorter one's variant
  optional: true
  steps:
    - apply:
        - spec:
            domain: "${host}"
            routes:
              - {path: /a, function: fn, variants: [{function: post, methods: [POST]}]}
              - {path: /a/b, function: longer}
      requests:
        - {method: POST, path: /a/b/x, expect: gateway /function/longer/x}
        - {method: POST, path: /a/x, expect: gateway /function/post/x}

- name: variant-by-header
  topic: one header
  about: A header sends a request to another Service, through the route's own guard
  optional: true
  alone: true
  steps:
    - apply:
        - spec: &beta
            domain: "${host}"
            function: one
            bypassGateway: true
            port: http
            variants: [{function: two, headers: {X-Beta: "1"}}]
      requests:
        - {path: /x, expect: one /x}
        - {path: /x, headers: {x-beta: "1"}, expect: two /x}
        - {path: /x, headers: {x-beta: "2"}, expect: one /x}
    - apply:
        - spec: {<<: *beta, policy: {allowFrom: [198.51.100.7]}}
      requests:
        - {path: /x, expect: 403}
        - {path: /x, headers: {x-beta: "1"}, expect: 403}

- name: weight
  topic: weights
  about: A weight goes from 0 to 100 with no failed request
  optional: true
  alone: true
  steps:
    - apply:
        - spec: {<<: *beta, variants: [{function: two, weight: 0}]}
      requests:
        - {path: /x, burst: {times: 30, first: [30, 30]}, expect: one /x}
    - meanwhile: &either [{path: /x, expect: [one /x, two /x]}]
      apply:
        - spec: {<<: *beta, variants: [{function: two, weight: 25}]}
      requests:
        - {path: /x, burst: {times: 200, first: [15, 85]}, expect: [two /x, one /x]}
    - meanwhile: *either
      apply:
        - spec: {<<: *beta, variants: [{function: two, weight: 100}]}
      requests:
        - {path: /x, burst: {times: 30, first: [30, 30]}, expect: two /x}

- name: variant-beside-similar-name
  topic: one header
  about: A route with a variant can have a name that differs from another's only in a dot
  optional: true
  alone: true
  disruptive: true
  steps:
    - apply:
        - {name: "${case}-x-y", spec: {domain: "other.${host}", function: fn}}
        - {name: "${case}-x.y", spec: *beta}
      requests:
        - {path: /x, headers: {x-beta: "1"}, expect: two /x}
        - {path: /x, expect: one /x}
        - {host: "other.${host}", path: /x, expect: gateway /function/fn/x}
