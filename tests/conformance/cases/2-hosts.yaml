- name: aliases
  topic: hosts
  about: Each alias has the same routes, in any letter case, and no other host has them
  steps:
    - apply:
        - spec:
            domain: "${host}"
            aliases: ["a-much-longer-name.${host}"]
            function: root
            routes: [{path: /api, function: api}]
        - {name: "${case}-under", spec: {domain: "${host}", function: under, path: /api/u}}
      requests:
        - {path: /api/x, expect: gateway /function/api/x}
        - {path: /api/u/1, expect: gateway /function/under/1}
        - {host: "a-much-longer-name.${host}", path: /api/u/1, expect: gateway /function/api/u/1}
        - {host: "A-Much-Longer-Name.${host}", path: /x, expect: gateway /function/root/x}
        - {host: "other.${host}", path: /x, expect: 404}

- name: similar-hosts
  topic: hosts
  about: Hosts that differ only in a dot and a dash are each served
  steps:
    - apply:
        - spec: {domain: "c-d.${host}", aliases: ["c.d.${host}"], function: fn, path: /a}
      requests:
        - {host: "c-d.${host}", path: /a/x, expect: gateway /function/fn/x}
        - {host: "c.d.${host}", path: /a/x, expect: gateway /function/fn/x}
        - {host: "cxd.${host}", path: /a/x, expect: 404}

- name: wildcard
  topic: wildcards
  about: A wildcard serves the hosts under it, apart from one that has routes of its own
  optional: true
  steps:
    - apply:
        - spec: {domain: "*.${host}", function: wild, routes: [{path: /z/z, function: deep}]}
        - {name: "${case}-named", spec: {domain: "named.${host}", function: named}}
        - {name: "${case}-part", spec: {domain: "part.${host}", function: part, path: /part}}
      requests:
        - {host: "any.${host}", path: /x, expect: gateway /function/wild/x}
        - {host: "any.${host}", path: /z/z/d, expect: gateway /function/deep/d}
        - {host: "any.${host}", path: /z/zX, expect: gateway /function/wild/z/zX}
        - {host: "named.${host}", path: /x, expect: gateway /function/named/x}
        - {host: "part.${host}", path: /part/x, expect: gateway /function/part/x}
        - {host: "part.${host}", path: /x, expect: [gateway /function/wild/x, 404]}
        - {host: "two.labels.${host}", path: /x, expect: [gateway /function/wild/x, 404]}
        - {path: /x, expect: 404}

- name: any-host
  topic: wildcards
  about: An empty domain serves every host that has no routes of its own
  optional: true
  alone: true
  disruptive: true
  steps:
    - apply:
        - {name: "${case}-named", spec: {domain: "${host}", function: named}}
        - spec: {domain: "", function: any}
      requests:
        - {host: "other.${host}", path: /x, expect: gateway /function/any/x}
        - {path: /x, expect: gateway /function/named/x}

- name: any-host-beside-regex
  topic: regexes
  about: An empty domain does not take the requests of a named host's regex
  optional: true
  alone: true
  disruptive: true
  steps:
    - apply:
        - {name: "${case}-named", spec: {domain: "${host}", function: named, path: "/v[0-9]+/(.*)"}}
    - apply:
        - spec: {domain: "", function: any}
      requests:
        - {path: /v1/x, expect: gateway /function/named/x}

- name: https
  topic: tls
  about: With tls, a route is served over HTTPS
  steps:
    - objects:
        - {apiVersion: v1, kind: Secret, type: kubernetes.io/tls, metadata: {name: "${host}-cert"}}
      apply:
        - spec: {domain: "${host}", function: fn, path: /v1, tls: {enabled: true}}
      requests:
        - {https: true, path: "/v1/x?y=1", expect: "gateway /function/fn/x?y=1"}
        - {path: /v1/x, expect: [gateway /function/fn/x, "30* https://${host}/v1/x"]}
        - {path: /v1/docs/, expect: [gateway /function/fn/docs/, "30* https://${host}/v1/docs/"]}

# Some proxies redirect for the whole host, so either answer is right. The models have to predict which it is.
- name: https-on-a-shared-host
  topic: tls
  about: A route with no tls is still served when another on its host has a certificate
  steps:
    - objects:
        - {apiVersion: v1, kind: Secret, type: kubernetes.io/tls, metadata: {name: "${host}-cert"}}
      apply:
        - spec: {domain: "${host}", function: secure, path: /secure, tls: {enabled: true}}
        - {name: "${case}-plain", spec: {domain: "${host}", function: plain, path: /plain}}
      requests:
        - {https: true, path: /secure/x, expect: gateway /function/secure/x}
        - {path: /secure/x, expect: [gateway /function/secure/x, "30* https://${host}/secure/x"]}
        - {path: /plain/x, expect: [gateway /function/plain/x, "30* https://${host}/plain/x"]}

- name: redirect-to-https
  topic: tls.redirect
  about: tls.redirect sends HTTP to the same URL over HTTPS
  optional: true
  unlessWarned: spec.tls.redirect is not applied
  steps:
    - objects:
        - {apiVersion: v1, kind: Secret, type: kubernetes.io/tls, metadata: {name: "${host}-cert"}}
      apply:
        - spec: {domain: "${host}", function: fn, routes: [{path: /v1, function: v1}], tls: {enabled: true, redirect: true}}
      requests:
        - {https: true, path: "/v1/x?y=1", expect: "gateway /function/v1/x?y=1"}
        - {path: "/v1/x?y=1", needsSetting: true, expect: "30* https://${host}/v1/x?y=1"}
        - {path: /docs/, needsSetting: true, expect: "30* https://${host}/docs/"}
        - {path: /, needsSetting: true, expect: "30* https://${host}/"}

- name: no-redirect-to-https
  topic: tls.redirect
  about: With tls.redirect false, HTTP is served too
  steps:
    - objects:
        - {apiVersion: v1, kind: Secret, type: kubernetes.io/tls, metadata: {name: "${host}-cert"}}
      apply:
        - spec: {domain: "${host}", function: fn, tls: {enabled: true, redirect: false}}
      requests:
        - {https: true, path: /x, expect: gateway /function/fn/x}
        - {path: /x, expect: gateway /function/fn/x}

- name: redirect-keeps-method
  topic: methods in redirects
  about: The redirect to HTTPS keeps a POST a POST
  optional: true
  unlessWarned: spec.tls.redirect is not applied
  steps:
    - objects:
        - {apiVersion: v1, kind: Secret, type: kubernetes.io/tls, metadata: {name: "${host}-cert"}}
      apply:
        - spec: {domain: "${host}", function: fn, tls: {enabled: true, redirect: true}}
      requests:
        - {method: POST, https: true, path: /x, expect: gateway /function/fn/x}
        - {method: POST, path: /x, needsSetting: true, expect: ["307 https://${host}/x", "308 https://${host}/x"]}

- name: redirect-from
  topic: redirectFrom
  about: A host in redirectFrom redirects to the domain, with the same path and query
  optional: true
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, redirectFrom: ["old.${host}"]}
      requests:
        - {path: /x, expect: gateway /function/fn/x}
        - {host: "old.${host}", path: "/a%20b/c?d=e%26f", expect: "30* http://${host}/a%20b/c?d=e%26f"}
        - {host: "old.${host}", path: /system/functions, expect: "30* http://${host}/system/functions"}
        - {host: "old.${host}", path: /, expect: "30* http://${host}/"}
