# An open / and a guarded /admin, mostly on one Service.

- name: nested
  topic: nested guards
  about: A guarded path under an open one is guarded
  optional: true
  steps:
    - apply:
        - spec: &nested
            domain: "${host}"
            function: one
            bypassGateway: true
            port: http
            routes: [{path: /admin, function: one, bypassGateway: true, port: http, policy: {allowFrom: [198.51.100.7]}}]
      requests:
        - {path: /x, expect: one /x}
        - {path: [/admin, /admin/, /admin/x], expect: 403}

- name: nested-spellings
  topic: nested guards
  about: No other spelling of the guarded path goes to the open route
  optional: true
  steps:
    - apply:
        - spec: *nested
      requests:
        - path: [/Admin/x, "/admin;x", /admin%2Fx, /%2Fadmin/x, /a/..%2Fadmin/x, /%61dmin/x, //admin/x, /x/../admin/x]
          expect: [refused, "30* *"]

- name: nested-exact
  topic: nested guards
  about: An Exact guarded path under an open one is guarded
  optional: true
  steps:
    - apply:
        - spec:
            <<: *nested
            routes: [{path: /admin, pathType: Exact, function: one, bypassGateway: true, port: http, policy: {allowFrom: [198.51.100.7]}}]
      requests:
        - {path: /admin, expect: 403}

- name: nested-no-secret
  topic: nested guards
  about: While the login's Secret is missing, the open route does not get the guarded path
  optional: true
  alone: true
  steps:
    - apply:
        - spec:
            <<: *nested
            routes: [{path: /admin, function: one, bypassGateway: true, port: http, policy: {basicAuth: {secretName: missing}}}]
          reason: [Reconciled, NotAccepted]
      requests:
        - {path: /admin/x, expect: refused}

- name: nested-methods
  topic: nested guards
  about: A method that the guarded route does not list does not go to the open route
  optional: true
  steps:
    - apply:
        - spec:
            <<: *nested
            routes: [{path: /admin, methods: [GET], function: one, bypassGateway: true, port: http, policy: {allowFrom: [198.51.100.7]}}]
      requests:
        - {method: POST, path: /admin/x, expect: refused}

- name: nested-mistake
  topic: nested guards
  about: A guard that comes in an edit with a mistake closes its path
  optional: true
  steps:
    - apply:
        - spec: {<<: *nested, routes: [{path: /admin, function: one, bypassGateway: true, port: http}]}
    - apply:
        - {spec: {<<: *nested, timeout: soon}, reason: InvalidSpec}
      requests:
        - {path: /admin/x, expect: refused}

- name: nested-one-function
  topic: nested guards
  about: A guard that the open route of the same function would go round is refused
  optional: true
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, routes: [{path: /admin, function: fn, policy: {allowFrom: [198.51.100.7]}}]}
          reason: [InvalidSpec, Reconciled]
      requests:
        - {path: /users, expect: refused}

- name: nested-forged-user
  topic: nested guards
  about: A client cannot name a user to the function through its open route
  optional: true
  steps:
    - apply:
        - spec:
            domain: "${host}"
            function: one
            bypassGateway: true
            port: http
            policy: {forwardAuth: {url: "${login}/check", responseHeaders: [X-User]}}
            routes: [{path: /public, function: one, bypassGateway: true, port: http, inheritPolicy: false}]
      requests:
        - {path: /public/x, headers: {x-user: root}, expect: [one /public/x, refused], receivedHeaders: {x-user: ""}}

- name: guard-beside-wildcard
  topic: nested guards
  about: A wildcard's longer path does not take the requests of a guarded host
  optional: true
  steps:
    - apply:
        - spec: {domain: "named.${host}", function: named, policy: {allowFrom: [198.51.100.7]}}
    - apply:
        - name: "${case}-wild"
          spec: {domain: "*.${host}", function: wild, path: /a-long-path}
          reason: [Reconciled, RouteConflict]
      requests:
        - {host: "named.${host}", path: /a-long-path/x, expect: 403}
