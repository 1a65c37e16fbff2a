- name: events
  topic: streams
  about: A server-sent event arrives while the function is still answering
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn}
      requests:
        - {path: /x, behaviour: events, expect: gateway /function/fn/x}

- name: websocket
  topic: streams
  about: A WebSocket carries data both ways
  steps:
    - apply:
        - spec: {domain: "${host}", function: one, bypassGateway: true, port: http}
      requests:
        - {path: /ws, behaviour: webSocket, expect: one /ws}

- name: streams-behind-a-login
  topic: streams
  about: Events and WebSockets need the login, and work with it
  optional: true
  steps:
    - apply:
        - spec: {domain: "${host}", function: one, bypassGateway: true, port: http, policy: {basicAuth: {secretName: users}}}
      requests:
        - {path: /ws, behaviour: webSocket, expect: 401}
        - {path: /ws, behaviour: webSocket, headers: &password {authorization: Basic YTpzZWNyZXQ=}, expect: one /ws}
        - {path: /x, behaviour: events, headers: *password, expect: one /x}

- name: timeout
  topic: timeout
  about: A function that is slower than the timeout is called once, and the client gets 504
  optional: true
  unlessWarned: spec.timeout is not applied
  steps:
    - apply:
        - spec: {domain: "${host}", function: fn, timeout: 2s}
      requests:
        - {path: /x, expect: gateway /function/fn/x}
        - {path: /x, behaviour: hang, needsSetting: true, expect: 504 after gateway /function/fn/x}
