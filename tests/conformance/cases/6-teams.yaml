- name: team
  topic: teams
  about: A team's route reaches its own function on a granted host, and goes when the grant does
  optional: true
  steps:
    - objects:
        - &grant
          apiVersion: ingress-operator.openfaas.com/v1
          kind: DomainGrant
          metadata: {name: "${namespace}-${case}"}
          spec: {namespaces: ["${teamA}"], domains: ["${host}"]}
      apply:
        - {namespace: "${teamA}", spec: &own {domain: "${host}", function: fn, path: /a}}
        - {name: "${case}-intruder", namespace: "${teamB}", spec: {domain: "${host}", function: fn, path: /b}, reason: NotAllowed}
      requests:
        - {path: /a/x, expect: "gateway /function/fn.${teamA}/x"}
        - {path: [/b/x, /system/functions], expect: 404}
    - objects:
        - {<<: *grant, spec: {namespaces: ["${teamA}"], domains: ["other.${host}"]}}
      apply:
        - {namespace: "${teamA}", spec: *own, reason: NotAllowed}
      requests:
        - {path: /a/x, expect: 404}

- name: teams-share-a-host
  topic: teams
  about: Two teams each have a path on one host, and a guard of one leaves the other alone
  optional: true
  steps:
    - objects:
        - {<<: *grant, metadata: {name: "${namespace}-${case}-a"}, spec: {namespaces: ["${teamA}"], domains: ["${host}/a"]}}
        - {<<: *grant, metadata: {name: "${namespace}-${case}-b"}, spec: {namespaces: ["${teamB}"], domains: ["${host}/b"]}}
      apply:
        - {namespace: "${teamA}", spec: {domain: "${host}", function: fn, path: /a, policy: {allowFrom: [198.51.100.7]}}}
        - {name: "${case}-other", namespace: "${teamB}", spec: {domain: "${host}", function: fn, path: /b}}
      requests:
        - {path: /a/x, expect: 403}
        - {path: /b/x, expect: "gateway /function/fn.${teamB}/x"}
        - {path: /c/x, expect: refused}
        - {path: [/b/../a/x, /b/..%2Fa/x], expect: [refused, "30* *", "gateway /function/fn.${teamB}/*"]}

- name: team-beside-guarded-function
  topic: teams' guards
  about: A team cannot publish a shared function that another team guards
  optional: true
  steps:
    - objects:
        - <<: *grant
          spec: {namespaces: ["${teamA}", "${teamB}"], domains: ["*.${host}"], functionNamespaces: [shared]}
      apply:
        - namespace: "${teamA}"
          spec: {domain: "a.${host}", function: ledger, functionNamespace: shared, policy: {allowFrom: [198.51.100.7]}}
        - name: "${case}-other"
          namespace: "${teamB}"
          spec: {domain: "b.${host}", function: ledger, functionNamespace: shared}
          reason: [NotAllowed, Reconciled]
      requests:
        - {host: "b.${host}", path: /x, expect: refused}
