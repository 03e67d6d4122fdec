- {id: no-login, breaks: ARCUS-1, rules: [{sending: {type: initialization}, reply: {type: info_request}}]}
- {id: password-as-number, breaks: ARCUS-1, rules: [{sending: {type: initialization}, patch: {payload: {password: 5}}}]}
- {id: wrong-password, breaks: ARCUS-1, rules: [{sending: {type: initialization}, patch: {payload: {password: other}}}]}
- {id: version-0, breaks: ARCUS-4, rules: [{sending: {}, patch: {version: 0}}]}
- {id: sends-a-response, breaks: ARCUS-4, rules: [{sending: {type: info_request}, reply: {type: acknowledged}, invalid: true}]}
- {id: no-flags, breaks: ARCUS-5, rules: [{sending: {type: info_request}, patch: {flags: 0}}]}
- id: timeout-as-text
  breaks: ARCUS-6
  rules: [{sending: {type: info_request}, reply: {type: soft_stop, payload: {timeout: "5"}}, invalid: true}]
- id: data-as-array
  breaks: ARCUS-6
  rules: [{sending: {type: info_request}, reply: {type: custom_command, payload: {opcode: 1, data: []}}, invalid: true}]
- {id: one-read-one-packet, breaks: ARCUS-12, rules: [{event: fragment, then: close}]}
- {id: two-line-password, breaks: ARCUS-48, rules: [{sending: {type: initialization}, patch: {payload: {password: "a\nb"}}}]}
- {id: chokes-on-responses, breaks: ARCUS-51, rules: [{received: {type: {$not: acknowledged}}, then: close}]}
- {id: dies-when-turned-away, breaks: ARCUS-51, rules: [{event: end, then: crash}]}

- {id: big-endian, set: {byte_order: big}}
- {id: eager, set: {poll_interval: 100ms}}
- {id: byte-by-byte, rules: [{sending: {}, split: 1, gap: 1ms}]}
- {id: extra-key, rules: [{sending: {type: initialization}, patch: {payload: {agent: mock}}}]}
- id: commands
  rules:
    - received: {type: info_response}
      times: 1
      keep: true
      reply:
        - {type: metadata, payload: {data: [a, b]}}
        - {type: metadata, payload: {data: [{key: a, value: b}]}}
        - {type: custom_command, payload: {opcode: 1, data: {}}}
        - {type: allocated}
        - {type: soft_stop, payload: {timeout: 5}}
    - {received: {type: acknowledged}, skip: 1, drop: true}
