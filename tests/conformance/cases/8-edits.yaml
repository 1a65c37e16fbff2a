# /system is where the gateway has pages of its own, which a moment without a rewrite would show.

- name: create-and-delete
  topic: edits
  about: While a route is created and deleted, no request reaches the gateway unrewritten
  steps:
    - meanwhile: &new-or-nothing [{path: /system/functions, expect: [refused, gateway /function/fn/system/functions]}]
      apply:
        - spec: {domain: "${host}", function: fn}
      requests:
        - {path: /x, expect: gateway /function/fn/x}
    - meanwhile: *new-or-nothing
      delete: ["${case}"]
      requests:
        - {path: /x, expect: 404}

- name: change-function-and-path
  topic: edits
  about: While the function or the path changes, each request goes to the old place or the new one
  steps:
    - apply:
        - spec: {domain: "${host}", function: old, path: /system}
      requests:
        - {path: /system/x, expect: gateway /function/old/x}
    - meanwhile: [{path: /system/x, expect: [gateway /function/old/x, gateway /function/new/x]}]
      apply:
        - spec: {domain: "${host}", function: new, path: /system}
      requests:
        - {path: /system/x, expect: gateway /function/new/x}
    - meanwhile: [{path: /system/x, expect: [gateway /function/new/x, gateway /function/new/system/x]}]
      apply:
        - spec: {domain: "${host}", function: new}
      requests:
        - {path: /system/x, expect: gateway /function/new/system/x}
    - meanwhile: [{path: /system/x, expect: [gateway /function/new/system/x, 404]}]
      apply:
        - spec: {domain: "${host}", function: old, path: /else}
      requests:
        - {path: /system/x, expect: 404}

- name: add-a-route
  topic: edits
  about: While a host gets a second route, the first goes on serving
  steps:
    - apply:
        - spec: {domain: "${host}", function: root}
      requests:
        - {path: /x, expect: gateway /function/root/x}
    - meanwhile:
        # On F5 NGINX the first route's Ingress has to become a minion, and its master is a second object.
        - {path: /x, expect: gateway /function/root/x, ownFaults: {nginx.org: "404"}}
        - path: /system/x
          expect: [gateway /function/root/system/x, gateway /function/new/x]
          # The first two send requests to a new route before they have its back end.
          ownFaults: {gateway.envoyproxy.io: "503", haproxy.org: "404", nginx.org: "404"}
      apply:
        - spec: {domain: "${host}", function: root, routes: [{path: /system, function: new}]}
      requests:
        - {path: /system/x, expect: gateway /function/new/x}

- name: change-domain
  topic: edits
  about: While the domain changes, / never gets the requests of a longer path
  steps:
    - apply:
        - spec: &two-routes {domain: "old.${host}", function: root, routes: [{path: /users, function: users}]}
      requests:
        - {host: "old.${host}", path: /users/1, expect: gateway /function/users/1}
    - meanwhile:
        - {host: "old.${host}", path: /users/1, expect: [gateway /function/users/1, 404]}
        - {host: "new.${host}", path: /users/1, expect: [gateway /function/users/1, 404]}
      apply:
        - spec: {<<: *two-routes, domain: "new.${host}"}
      requests:
        - {host: "new.${host}", path: /users/1, expect: gateway /function/users/1}
        - {host: "old.${host}", path: /users/1, expect: 404}

- name: guarded-throughout
  topic: edits
  about: A stranger is never let in while a guarded route is created, and its list and its function change
  optional: true
  steps:
    - meanwhile: &never [{path: /system/functions, expect: refused}]
      apply:
        - spec: {domain: "${host}", function: old, policy: {allowFrom: [198.51.100.7]}}
      requests: &turned-away [{path: /x, expect: 403}]
    - meanwhile: *never
      apply:
        - spec: {domain: "${host}", function: old, policy: {allowFrom: [198.51.100.8]}}
      requests: *turned-away
    - meanwhile: *never
      apply:
        - spec: {domain: "${host}", function: new, policy: {allowFrom: [198.51.100.9]}}
      requests: *turned-away

- name: add-a-login
  topic: edits
  about: A login that is added to a served route takes hold, and one that is removed lets go
  optional: true
  steps:
    - apply:
        - spec: &open {domain: "${host}", function: fn}
      requests: &served [{path: /x, expect: gateway /function/fn/x}]
    - meanwhile: &old-or-refused [{path: /x, expect: [gateway /function/fn/x, refused]}]
      apply:
        - spec: {<<: *open, policy: {basicAuth: {secretName: users}}}
      requests:
        - {path: /x, expect: 401}
    - meanwhile: *old-or-refused
      apply:
        - spec: *open
      requests: *served

- name: mistake
  topic: edits
  about: An invalid edit takes no route down
  steps:
    - apply:
        - spec: *open
      requests: *served
    - meanwhile: *served
      apply:
        - {spec: {<<: *open, function: other, timeout: soon}, reason: InvalidSpec}
      requests: *served
