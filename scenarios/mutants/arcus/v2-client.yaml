- {id: no-reply, breaks: ARCUS-14, rules: [{sending: {type: hello_reply}, drop: true}]}
- {id: late-reply, breaks: ARCUS-14, rules: [{sending: {type: hello_reply}, delay: 1500ms}]}
- {id: reply-with-id, breaks: ARCUS-14, rules: [{sending: {type: hello_reply}, patch: {id: 1}}]}
- {id: speaks-first, breaks: ARCUS-14, rules: [{event: open, reply: {type: hello_reply}}, {sending: {type: hello_reply}, drop: true}]}
- {id: takes-any-hello, breaks: ARCUS-15, rules: [{received: {type: hello}, patch: {magic: arc, version: 1}}]}
- id: timeout-as-text
  breaks: ARCUS-21
  rules: [{sending: {type: health}, reply: {type: soft_stop, payload: {timeout: "5"}}, invalid: true}]
- {id: null-payload, breaks: ARCUS-21, rules: [{sending: {type: host_information}, patch: {payload: null, payload_text: "null"}}]}
- id: numbers-in-pairs
  breaks: ARCUS-22
  rules: [{sending: {type: health}, reply: {type: allocated, payload: {data: [{key: players, value: 8}]}}, invalid: true}]
- {id: strict-on-replies, breaks: ARCUS-32, rules: [{received: {type: hello_reply}, then: close}]}
- {id: never-reconnects, breaks: ARCUS-35, set: {reconnect_delay: 1h}}
- {id: hangs-on-a-state, breaks: ARCUS-35, rules: [{received: {type: live_state}, then: hang}], caught_by: "accepts/*"}

- {id: slow-to-reconnect, set: {reconnect_delay: 25s}}
- {id: no-introduction, rules: [{sending: {type: {$one_of: [host_information, instance_information]}}, drop: true}]}
- {id: commands, rules: [{received: {type: hello}, keep: true, every: 2s, reply: [{type: allocated, payload: {data: []}}, {type: soft_stop, payload: {timeout: 5}}]}]}
