- name: root
  topic: paths
  about: A function at / gets the whole path and the query, and the gateway's own pages stay out of reach
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn}
      requests:
        - {path: /, expect: gateway /function/fn/}
        - {path: "/a/b?x=1", expect: "gateway /function/fn/a/b?x=1"}
        - {path: "/a%20b/c?d=e%26f", expect: "gateway /function/fn/a%20b/c?d=e%26f"}
        - {path: /system/functions, expect: gateway /function/fn/system/functions}
        - {path: /function/other, expect: gateway /function/fn/function/other}
        - {method: POST, path: /x, bodySize: 100, expect: gateway /function/fn/x}

- name: prefix
  topic: paths
  about: A Prefix matches whole segments, and the function gets the rest
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, path: /v1/users/}
      requests:
        - {path: /v1/users, expect: [gateway /function/fn, gateway /function/fn/]}
        - {path: /v1/users/, expect: gateway /function/fn/}
        - {path: "/v1/users/42?x=1", expect: "gateway /function/fn/42?x=1"}
        - {path: [/, /v1, /v1/usersX, /system/functions], expect: 404}

- name: longest-path
  topic: paths
  about: The longest path on a host wins, whichever FunctionIngress it comes from
  steps:
    - apply:
        - spec: {domain: "${host}", function: root}
        - {name: "${case}-x.y", spec: {domain: "${host}", function: a, path: /a}}
        - {name: "${case}-x-y", spec: {domain: "${host}", function: ab, path: /a/b}}
        - {name: "${case}-legacy", spec: {domain: "${host}", function: old, path: "/old/(.*)"}}
        - {name: "${case}-dot", spec: {domain: "${host}", function: dot, path: /v1.0}}
        - name: "${case}-api"
          spec:
            domain: "${host}"
            functionNamespace: ns
            routes: [{path: /api, function: api}, {path: /api/q, function: q, async: true}]
        - {name: "${case}-under", spec: {domain: "${host}", function: under, path: /api/u}}
      requests:
        - {path: /b, expect: gateway /function/root/b}
        - {path: /a, expect: [gateway /function/a, gateway /function/a/]}
        - {path: /a/, expect: gateway /function/a/}
        - {path: /aX, expect: gateway /function/root/aX}
        - {path: /a/c, expect: gateway /function/a/c}
        - {path: /a/bX, expect: gateway /function/a/bX}
        - {path: /a/b/c, expect: gateway /function/ab/c}
        - {path: /old/42, expect: gateway /function/old/42}
        - {path: /v1.0/x, expect: gateway /function/dot/x}
        - {path: /v1x0/x, expect: gateway /function/root/v1x0/x}
        - {path: /api, expect: [gateway /function/api.ns, gateway /function/api.ns/]}
        - {path: /api/u/1, expect: gateway /function/under/1}
        - {method: POST, path: /api/q/1, expect: gateway /async-function/q.ns/1}

- name: exact
  topic: paths
  about: An Exact path matches only itself, and wins over a Prefix of the same text
  steps:
    - apply:
        - spec:
            domain: "${host}"
            function: root
            routes: [{path: /ping, pathType: Exact, function: ping}, {path: /a, function: a}]
        - {name: "${case}-twin", spec: {domain: "${host}", function: twin, path: /a, pathType: Exact}}
      requests:
        - {path: /ping, expect: [gateway /function/ping, gateway /function/ping/]}
        - {path: /ping/, expect: gateway /function/root/ping/}
        - {path: /ping/x, expect: gateway /function/root/ping/x}
        - {path: /a, expect: [gateway /function/twin, gateway /function/twin/]}
        - {path: /a/x, expect: gateway /function/a/x}

- name: bypass
  topic: paths
  about: With bypassGateway the Service gets the path untouched, also beside rewritten routes
  steps:
    - apply:
        - spec:
            domain: "${host}"
            function: root
            routes:
              - {path: /ws, function: one, bypassGateway: true, port: http}
              - {path: /api, function: api}
              - {path: /api/live, pathType: Prefix, function: two, bypassGateway: true, port: http}
      requests:
        - {path: /ws, expect: one /ws}
        - {path: "/ws/room?x=1", expect: "one /ws/room?x=1"}
        - {path: /api/live/1, expect: two /api/live/1}
        - {path: /api/liveX, expect: gateway /function/api/liveX}
        - {path: /x, expect: gateway /function/root/x}

- name: bypass-only
  topic: paths
  about: On a host with no rewrite, a path with no type gets what is under it, and may get what only starts with it
  steps:
    - apply:
        - spec:
            domain: "${host}"
            function: one
            bypassGateway: true
            port: http
            routes: [{path: /admin, function: two, bypassGateway: true, port: http}]
      requests:
        - {path: [/, /adm, /x/admin], expect: "one *"}
        - {path: [/admin, /admin/, /admin/x], expect: "two *"}
        - path: [/admin.json, /adminX, /Admin, /ADMIN/x, "/admin;x", /admin%2Fx, /%61dmin/x, //admin, /x/../admin/x, /./admin]
          expect: ["one *", "two *", "30* *", refused]

- name: exact-root
  topic: paths
  about: An Exact / and a Prefix / on one host are two routes
  optional: true
  steps:
    - apply:
        - spec:
            domain: "${host}"
            function: one
            bypassGateway: true
            port: http
            routes: [{path: /, pathType: Exact, function: two, bypassGateway: true, port: http}]
      requests:
        - {path: /, expect: two /}
        - {path: /x, expect: one /x}
    - apply:
        - name: "${case}-first"
          spec: {domain: "other.${host}", path: /, pathType: Exact, function: two, bypassGateway: true, port: http}
        - name: "${case}-second"
          spec: {domain: "other.${host}", function: one, bypassGateway: true, port: http}
      requests:
        - {host: "other.${host}", path: /, expect: two /}
        - {host: "other.${host}", path: /x, expect: one /x}

# The OpenFaaS gateway serves nothing for a path with a dot segment or a double slash, encoded or not. So a request is
# safe as long as its path at the gateway starts with a function that is mounted on the host.
- name: odd-spellings
  topic: paths
  about: No spelling of a path reaches a function that is not mounted on the host
  steps:
    - apply:
        - spec: {domain: "${host}", function: root, routes: [{path: /a, function: a}]}
        - {name: "${case}-alone", spec: {domain: "alone.${host}", function: a, path: /a}}
      requests:
        - path: &spellings
            - /a/..%2fother
            - /a/%2e%2e/other
            - /a/%2E%2e%2Fother
            - /a/../other
            - /a/../../system/functions
            - /..%2f..%2fsystem
            - /a/x/..%2f..%2fother
            - /a/%0a/..%2f..%2fother
            - /function/other/%0a
            - /a%2f..%2fother
            - /%61/..%2fother
            - /%61/x
            - /A/x
            - //a/x
            - /a//x
            - /./a/x
            - /a/./x
            - /x/../a/x
            - /system/../a/x
            - /a%2Fx
            - /a/x%2Fy
            - "/a;x"
            - "/a/x;y=1"
            - /a.json
            - /a/x%3Fy
            - /a/%C3%A9
            - /a/%252e
          expect: ["gateway /function/a/*", "gateway /function/root/*", "30* *", refused]
        - host: "alone.${host}"
          path: *spellings
          expect: ["gateway /function/a/*", "30* *", refused]

- name: path-beyond-ascii
  topic: paths
  about: A path can have letters beyond ASCII
  optional: true
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, path: /café}
      requests:
        - {path: /caf%C3%A9/x, expect: gateway /function/fn/x}
        - {path: /cafe/x, expect: 404}

- name: regex
  topic: regexes
  about: With a regex for a path, the function gets its first group
  optional: true
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, path: "/v[0-9]+/(.*)"}
      requests:
        - {path: /v12/users/1, expect: gateway /function/fn/users/1}
        - {path: [/vx/users, /x/v1/users], expect: 404}

- name: async-encoded-twice
  topic: async
  about: An async path that is encoded twice does not get to the queue, whose worker would call another function
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, async: true}
      requests:
        - {method: POST, path: /x, expect: gateway /async-function/fn/x}
        - {method: POST, path: [/%252e%252e/other, /%252E%252E%252Fother], expect: refused}
