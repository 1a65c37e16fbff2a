# The Secret "users" has the user a, whose password is "secret". The login service lets in the cookie session=alice and
# names that user in X-User, and lets in session=nameless without naming anyone.

- name: allow-from
  topic: allowFrom
  about: Only the listed addresses get in, whatever a client says of itself
  optional: true
  steps:
    - apply:
        - spec:
            domain: "${host}"
            routes:
              - {path: /ours, function: ours, policy: {allowFrom: ["${client}", "2001:db8::/32"]}}
              - {path: /theirs, function: theirs, policy: {allowFrom: [198.51.100.7]}}
              - {path: /open, function: open}
      requests:
        - {path: /ours/x, expect: gateway /function/ours/x}
        - {path: /open/x, expect: gateway /function/open/x}
        - {path: [/theirs, /theirs/x], expect: 403}
        - {method: POST, path: /theirs/x, expect: 403}
        - path: /theirs/x
          headers: {x-forwarded-for: 198.51.100.7, x-real-ip: 198.51.100.7, forwarded: for=198.51.100.7}
          expect: 403
        - {path: [/THEIRS/x, /%74heirs/x, //theirs/x, /x/../theirs/x, /theirs%2Fx], expect: [refused, "30* *"]}

- name: allow-from-other-family
  topic: allowFrom
  about: A list of every IPv6 address lets no IPv4 client in
  optional: true
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, policy: {allowFrom: ["${otherFamily}"]}}
      requests:
        - {path: /x, expect: 403}

# A burst has one round only.
- name: rate-limit
  topic: rateLimit
  about: A client gets its burst, and is then turned away
  optional: true
  alone: true
  steps:
    - apply:
        - spec:
            domain: "${host}"
            routes:
              - {path: /limited, function: fn, policy: {rateLimit: {perMinute: 3}}}
              - {path: /open, function: open}
      requests:
        - {path: /limited/x, burst: {times: 8, first: [3, 3], oneMoreOn: k8s.io/ingress-nginx}, expect: [gateway /function/fn/x, 429, 503]}
        - {path: /open/x, burst: {times: 8, first: [8, 8]}, expect: gateway /function/open/x}

- name: burst
  topic: rateLimit
  about: A burst can be larger than the rate
  optional: true
  unlessWarned: has a burst of
  alone: true
  steps:
    - apply:
        - spec:
            domain: "${host}"
            routes:
              - {path: /limited, function: fn, policy: {rateLimit: {perMinute: 1, burst: 3}}}
              - {path: /open, function: open}
      requests:
        - {path: /open/x, expect: gateway /function/open/x}
        - path: /limited/x
          needsSetting: true
          burst: {times: 8, first: [3, 3], oneMoreOn: k8s.io/ingress-nginx}
          expect: [gateway /function/fn/x, 429, 503]

- name: rate-for-each-client
  topic: rateLimit
  about: Each client address has a rate of its own, and cannot get another by a forged header
  optional: true
  alone: true
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, policy: {rateLimit: {perMinute: 2}}}
      requests:
        - {path: /x, burst: {times: 6, first: [2, 2], oneMoreOn: k8s.io/ingress-nginx}, expect: [gateway /function/fn/x, 429, 503]}
        - {path: /x, headers: {x-forwarded-for: 198.51.100.7}, expect: [429, 503]}
        - {path: /x, fromSecondAddress: true, expect: gateway /function/fn/x}

- name: cors
  topic: cors
  about: A listed origin gets the CORS headers that the policy gives, and another gets none
  optional: true
  steps:
    - apply:
        - spec:
            domain: "${host}"
            routes:
              - path: /app
                function: fn
                policy:
                  cors: {origins: ["https://app.example.com/"], methods: [get, put], exposeHeaders: [X-Call-Id], credentials: true}
              - {path: /anyone, function: fn, policy: {cors: {origins: ["*"], maxAge: 1h}}}
              - {path: /none, function: fn}
      requests:
        - method: OPTIONS
          path: /app/x
          headers: &preflight {origin: "https://app.example.com", access-control-request-method: PUT}
          expect: [200, 204]
          responseHeaders:
            access-control-allow-origin: https://app.example.com
            access-control-allow-methods: GET,PUT
            access-control-allow-headers: Authorization,Content-Type
            access-control-allow-credentials: "true"
            access-control-max-age: "600"
        - method: OPTIONS
          path: /anyone/x
          headers: *preflight
          expect: [200, 204]
          responseHeaders:
            access-control-allow-origin: "\\*|https://app.example.com"
            access-control-allow-methods: GET,HEAD,POST,PUT,PATCH,DELETE
            access-control-allow-credentials: "|false"
            access-control-max-age: "3600"
        - path: /app/x
          headers: {origin: "https://app.example.com"}
          expect: gateway /function/fn/x
          responseHeaders: {access-control-allow-origin: "https://app.example.com", access-control-expose-headers: X-Call-Id}
        - path: /app/x
          headers: {origin: "https://other.example"}
          expect: gateway /function/fn/x
          responseHeaders: {access-control-allow-origin: "|https://app.example.com"}
        - path: /app/x
          headers: {origin: "https://appxexample.com"}
          expect: gateway /function/fn/x
          responseHeaders: {access-control-allow-origin: "|https://app.example.com"}
        - path: /none/x
          headers: {origin: "https://app.example.com"}
          expect: gateway /function/fn/x
          responseHeaders: {access-control-allow-origin: ""}

- name: basic-auth
  topic: basicAuth
  about: Only the right password gets in, with any method and in any spelling
  optional: true
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, path: /admin, policy: {basicAuth: {secretName: users}}}
      requests:
        - {path: [/admin, /admin/x], expect: 401}
        - {method: POST, path: /admin/x, expect: 401}
        - {method: OPTIONS, path: /admin/x, expect: 401}
        - {path: /admin/x, headers: {authorization: Basic YTp3cm9uZw==}, expect: 401}
        - {path: /admin/x, headers: &password {authorization: Basic YTpzZWNyZXQ=}, expect: gateway /function/fn/x}
        - {path: [/ADMIN/x, /%61dmin/x, //admin/x, /x/../admin/x, /admin%2Fx, "/admin;x"], expect: [refused, "30* *"]}

- name: basic-auth-no-secret
  topic: basicAuth
  about: While the Secret is missing, nobody gets in
  optional: true
  alone: true
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, policy: {basicAuth: {secretName: missing}}}
          reason: [Reconciled, NotAccepted]
      requests:
        - {path: /x, expect: refused}

- name: forward-auth
  topic: forwardAuth
  about: The login service decides who gets in, and only it can name the user
  optional: true
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, policy: {forwardAuth: {url: "${login}/check", responseHeaders: [X-User]}}}
      requests:
        - {path: /x, expect: 401}
        - {method: POST, path: /x, expect: 401}
        - {path: /x, headers: {x-user: root}, expect: refused}
        - {path: /x, headers: &alice {cookie: session=alice}, expect: gateway /function/fn/x, receivedHeaders: {x-user: alice}}
        - path: /x
          headers: {cookie: session=alice, x-user: root}
          expect: [gateway /function/fn/x, refused]
          receivedHeaders: {x-user: alice}
        - path: /x
          headers: {cookie: session=nameless, x-user: root}
          expect: [gateway /function/fn/x, refused]
          receivedHeaders: {x-user: ""}

- name: forward-auth-redirect
  topic: forwardAuth
  about: A login service that refuses with a redirect to a public page lets no stranger in
  optional: true
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, policy: {forwardAuth: {url: "${login}/check-or-redirect"}}}
      requests:
        - {path: /x, expect: [refused, "303 *"]}
        - {path: /x, headers: *alice, expect: gateway /function/fn/x}

- name: forward-auth-large-cookie
  topic: forwardAuth
  about: The login service can set a cookie of 4 KB
  optional: true
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, policy: {forwardAuth: {url: "${login}/check"}}}
      requests:
        - {path: /x, headers: {cookie: session=refreshed}, expect: gateway /function/fn/x}

- name: forward-auth-short-name
  topic: forwardAuth
  about: The login service can be named as NAME.NAMESPACE.svc
  optional: true
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, policy: {forwardAuth: {url: "http://login.${namespace}.svc:${loginPort}/check"}}}
      requests:
        - {path: /x, expect: 401}
        - {path: /x, headers: *alice, expect: gateway /function/fn/x}

- name: forward-auth-common-headers
  topic: forwardAuth
  about: responseHeaders can name headers that a proxy or a browser sends anyway
  optional: true
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, path: /a, policy: {forwardAuth: {url: "${login}/check", responseHeaders: [X-Request-Id]}}}
        - name: "${case}-address"
          spec: {domain: "${host}", function: fn, path: /b, policy: {forwardAuth: {url: "${login}/check", responseHeaders: [X-Forwarded-For]}}}
        - name: "${case}-cookie"
          spec: {domain: "${host}", function: fn, path: /c, policy: {forwardAuth: {url: "${login}/check", responseHeaders: [Cookie]}}}
      requests:
        - {path: [/a/x, /b/x, /c/x], expect: 401}
        - {path: [/a/x, /b/x, /c/x], headers: *alice, expect: gateway /function/fn/x}

- name: max-body-size
  topic: maxBodySize
  about: A body may be as large as the limit, and no larger
  optional: true
  steps:
    - apply:
        - spec:
            domain: "${host}"
            routes:
              - {path: /small, function: fn, policy: {maxBodySize: 1Ki}}
              - {path: /large, function: fn, policy: {maxBodySize: 2Mi}}
      requests:
        - {method: POST, path: /small/x, bodySize: 1024, expect: gateway /function/fn/x}
        - {method: POST, path: /small/x, bodySize: 1025, expect: 413}
        - {method: POST, path: /large/x, bodySize: 1500000, expect: gateway /function/fn/x}

- name: inherited-policy
  topic: several fields
  about: A route inherits each field that it does not set itself, unless inheritPolicy is false
  optional: true
  steps:
    - apply:
        - spec:
            domain: "${host}"
            function: fn
            policy: {allowFrom: [198.51.100.7], basicAuth: {secretName: users}}
            routes:
              - {path: /ours, function: ours, policy: {allowFrom: ["${client}"]}}
              - {path: /open, function: open, inheritPolicy: false}
      requests:
        - {path: /x, headers: *password, expect: 403}
        - {path: /x, expect: [401, 403]}
        - {path: /ours/x, expect: 401}
        - {path: /ours/x, headers: *password, expect: gateway /function/ours/x}
        - {path: /open/x, expect: gateway /function/open/x}

# Some proxies fix the order themselves, so either refusal is right. The models have to predict which it is.
- name: order-of-fields
  topic: several fields
  about: A request that fails several fields is refused by one of them
  optional: true
  steps:
    - apply:
        - spec:
            domain: "${host}"
            policy: {maxBodySize: 1Ki}
            routes:
              - {path: /list, function: a, policy: {allowFrom: [198.51.100.7], cors: {origins: ["https://app.example.com"]}}}
              - {path: /password, function: b, policy: {basicAuth: {secretName: users}}}
              - {path: /login, function: c, policy: {allowFrom: [198.51.100.7], forwardAuth: {url: "${login}/check"}}}
      requests:
        - {method: POST, path: /list/x, bodySize: 2000, expect: [403, 413]}
        - {method: OPTIONS, path: /list/x, headers: *preflight, expect: [200, 204, 403]}
        - {method: POST, path: /password/x, bodySize: 2000, expect: [401, 413]}
        - {path: /login/x, expect: [401, 403]}
        - {path: /login/x, headers: *alice, expect: 403}

- name: preflight-needs-no-login
  topic: several fields
  about: A browser's preflight is answered before the login
  optional: true
  steps:
    - apply:
        - spec:
            domain: "${host}"
            function: fn
            policy: {cors: {origins: ["https://app.example.com"]}, basicAuth: {secretName: users}}
      requests:
        - method: OPTIONS
          path: /x
          headers: *preflight
          expect: [200, 204]
          responseHeaders: {access-control-allow-origin: "https://app.example.com"}
        - {path: /x, headers: {origin: "https://app.example.com"}, expect: 401}

- name: preflight-uses-no-rate
  topic: several fields
  about: A browser's preflights use up no rate
  optional: true
  alone: true
  steps:
    - apply:
        - spec:
            domain: "${host}"
            function: fn
            policy: {cors: {origins: ["https://app.example.com"]}, rateLimit: {perMinute: 2}}
      requests:
        - {method: OPTIONS, path: /x, headers: *preflight, burst: {times: 6, first: [6, 6]}, expect: ["200|204", 429, 503]}

- name: password-stays-with-proxy
  topic: what a login hides
  about: The function never sees a basicAuth password
  optional: true
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, policy: {basicAuth: {secretName: users}}}
      requests:
        - {path: /x, headers: *password, expect: gateway /function/fn/x, receivedHeaders: {authorization: ""}}

- name: password-only-over-https
  topic: what a login hides
  about: With tls, HTTP is redirected before a password is asked for
  optional: true
  steps:
    - objects:
        - {apiVersion: v1, kind: Secret, type: kubernetes.io/tls, metadata: {name: "${host}-cert"}}
      apply:
        - spec: {domain: "${host}", function: fn, tls: {enabled: true}, policy: {basicAuth: {secretName: users}}}
      requests:
        - {path: /x, expect: "30* https://${host}/x"}

- name: guard-over-https
  topic: allowFrom
  about: A guard holds over HTTPS as it does over HTTP
  optional: true
  steps:
    - objects:
        - {apiVersion: v1, kind: Secret, type: kubernetes.io/tls, metadata: {name: "${host}-cert"}}
      apply:
        - spec:
            domain: "${host}"
            tls: {enabled: true}
            routes:
              - {path: /ours, function: ours, policy: {allowFrom: ["${client}"]}}
              - {path: /theirs, function: theirs, policy: {allowFrom: [198.51.100.7]}}
      requests:
        - {https: true, path: /ours/x, expect: gateway /function/ours/x}
        - {https: true, path: /theirs/x, expect: 403}
        - {path: /theirs/x, expect: [403, "30* https://${host}/theirs/x"]}
