# Values at the limits of a spec. Each is served, or is Unsupported; none may stop the proxy from following changes.

- &limit
  name: long-path
  topic: limits
  about: A path of 1,000 bytes
  optional: true
  alone: true
  disruptive: true
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, path: "/${p*999}"}
      requests:
        - {path: "/${p*999}/x", expect: gateway /function/fn/x}

- <<: *limit
  name: longest-path-of-all
  about: A path of 4,090 bytes
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, path: "/${p*4089}"}
      requests:
        - {path: "/${p*4089}/x", expect: gateway /function/fn/x}

- <<: *limit
  name: long-path-with-login
  about: A path of 3,100 bytes, with forwardAuth
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, path: "/${p*3099}", policy: {forwardAuth: {url: "${login}/check"}}}
      requests:
        - {path: "/${p*3099}/x", expect: 401}

- <<: *limit
  name: long-name
  about: A name of 200 characters, with a rateLimit
  steps:
    - apply:
        - name: "${n*200}"
          spec: {domain: "${host}", function: fn, policy: {rateLimit: {perSecond: 1000000}}}
      requests:
        - {path: /x, expect: gateway /function/fn/x}

- <<: *limit
  name: long-host
  about: A host of over 200 characters
  steps:
    - apply:
        - spec: {domain: &long-host "${a*63}.${b*63}.${c*63}.${host}", function: "${f*63}"}
      requests:
        - {host: *long-host, path: /x, expect: "gateway /function/${f*63}/x"}

- <<: *limit
  name: long-response-header
  about: A name of 47 characters in responseHeaders
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, policy: {forwardAuth: {url: "${login}/check", responseHeaders: ["X-${h*45}"]}}}
      requests:
        - {path: /x, expect: 401}
        - {path: /x, headers: {cookie: session=alice}, expect: gateway /function/fn/x}

- <<: *limit
  name: most-origins
  about: 64 origins of 62 characters
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, policy: {cors: {origins: ["https://${o*39}${101..164}.example.com"]}}}
      requests:
        - path: /x
          headers: {origin: &last "https://${o*39}164.example.com"}
          expect: gateway /function/fn/x
          responseHeaders: {access-control-allow-origin: *last}

- <<: *limit
  name: most-addresses
  about: 1,000 ranges in allowFrom
  steps:
    - apply:
        - spec:
            domain: "${host}"
            routes:
              - {path: /ours, function: ours, policy: {allowFrom: ["2001:db8:${1..999}::/48", "${client}"]}}
              - {path: /theirs, function: theirs, policy: {allowFrom: ["2001:db8:${1..999}::/48", 198.51.100.7]}}
      requests:
        - {path: /ours/x, expect: gateway /function/ours/x}
        - {path: /theirs/x, expect: 403}

- <<: *limit
  name: most-routes
  about: 100 routes
  steps:
    - apply:
        - spec: {domain: "${host}", routes: [{path: "/r${1..100}", function: "f${1..100}"}]}
      requests:
        - {path: /r1/x, expect: gateway /function/f1/x}
        - {path: /r10/x, expect: gateway /function/f10/x}
        - {path: /r100/x, expect: gateway /function/f100/x}

- <<: *limit
  name: most-hosts
  about: 16 hosts
  steps:
    - apply:
        - spec: {domain: "${host}", aliases: ["h${1..15}.${host}"], function: fn, path: /a}
      requests:
        - {path: /a/x, expect: gateway /function/fn/x}
        - {host: "h15.${host}", path: /a/x, expect: gateway /function/fn/x}
