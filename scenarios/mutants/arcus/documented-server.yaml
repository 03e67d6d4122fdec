# Each entry lays `set` and `rules` over the mock. One that `breaks` a requirement must be caught by a case that
# cites it; any other is a legal variation, and must pass every case.
- {id: ignores-login, breaks: ARCUS-2, rules: [{received: {type: initialization}, drop: true}]}
- {id: declines-login, breaks: ARCUS-2, rules: [{received: {type: initialization}, reply: {type: unknown_opcode}}]}
- {id: one-session-only, breaks: ARCUS-2, rules: [{event: open, connection: 3, then: close}]}
- {id: any-password, breaks: ARCUS-3, rules: [{received: {type: initialization}, reply: {type: acknowledged}}]}
- {id: stays-open, breaks: ARCUS-3, rules: [{event: closing, drop: true}]}
- id: password-as-prefix
  breaks: ARCUS-3
  rules: [{received: {type: initialization, payload: {password: {$regex: "^${password}"}}}, patch: {payload: {password: "${password}"}}}]
- id: compares-what-was-given
  breaks: ARCUS-3
  rules: [{received: {payload: {password: "${password.truncated}"}}, reply: {type: acknowledged}}]
- {id: late-second-response, breaks: ARCUS-7, rules: [{received: {type: allocated}, keep: true, every: 200ms, reply: {type: acknowledged}}]}
- {id: version-2, breaks: ARCUS-4, rules: [{sending: {}, patch: {version: 2}}]}
- {id: length-counts-header, breaks: ARCUS-4, rules: [{sending: {type: acknowledged}, patch: {length: 8}}]}
- {id: big-endian-responses, breaks: ARCUS-4, rules: [{sending: {type: info_response}, patch: {length: 0x5e000000}}]}
- {id: not-json, breaks: ARCUS-4, rules: [{sending: {type: info_response}, patch: {payload: null, payload_text: '{"version", "1"}'}}]}
- {id: answers-twice, breaks: ARCUS-7, rules: [{sending: {type: info_response}, duplicate: true}]}
- {id: acknowledges-twice, breaks: ARCUS-7, rules: [{sending: {type: acknowledged}, duplicate: true}]}
- {id: greets, breaks: ARCUS-7, rules: [{event: open, reply: {type: acknowledged}}]}
- {id: tires, breaks: ARCUS-7, rules: [{received: {type: info_request}, skip: 10, drop: true}]}
- id: ignores-commands
  breaks: ARCUS-8
  rules: [{received: {type: {$one_of: [soft_stop, metadata, custom_command, allocated]}}, drop: true}]
- {id: pairs-only, breaks: ARCUS-8, rules: [{received: {type: metadata, payload: {data: {$contains: {$type: string}}}}, then: close}]}
- {id: no-map, breaks: ARCUS-9, rules: [{sending: {type: info_response}, patch: {payload: {map: null}}}]}
- {id: players-as-text, breaks: ARCUS-9, rules: [{sending: {type: info_response}, patch: {payload: {players: "3"}}}]}
- {id: acknowledges-info, breaks: ARCUS-9, rules: [{received: {type: info_request}, reply: {type: acknowledged}, keep: true}]}
- {id: acknowledges-anything, breaks: ARCUS-10, rules: [{sending: {type: unknown_opcode}, reply: {type: acknowledged}}]}
- {id: ignores-undefined, breaks: ARCUS-10, rules: [{received: {type: {$absent: true}}, drop: true}]}
- {id: no-login-needed, breaks: ARCUS-11, rules: [{received: {type: {$not: initialization}}, reply: {type: acknowledged}}]}
- {id: stops-for-anyone, breaks: ARCUS-11, rules: [{received: {type: soft_stop}, then: crash}]}
- {id: one-read-one-packet, breaks: ARCUS-12, rules: [{event: fragment, then: close}]}
- {id: first-packet-only, breaks: ARCUS-12, rules: [{event: joined, drop: true}]}
- {id: two-line-name, breaks: ARCUS-48, set: {name: "two\nlines"}}
- {id: declines-info, breaks: ARCUS-49, rules: [{received: {type: info_request}, reply: {type: unknown_opcode}}]}
- id: dies-on-the-unexpected
  breaks: ARCUS-50
  rules:
    - {event: junk, then: crash}
    - {event: fragment, then: crash}
    - {received: {type: initialization}, skip: 1, then: crash}
    - {received: {type: {$not: initialization}}, then: crash}
- {id: hangs-on-a-scalar, breaks: ARCUS-50, rules: [{received: {payload: 5}, then: hang}]}

- {id: big-endian, set: {byte_order: big}}
- {id: empty-server, set: {players: "0"}}
- {id: odd-password, set: {password: "a \"${b}\" \\ é"}}
- {id: byte-by-byte, rules: [{sending: {}, split: 1, gap: 1ms}]}
- {id: slow, rules: [{sending: {}, delay: 90ms}]}
- {id: response-flags, rules: [{sending: {}, patch: {flags: 2}}]}
- {id: extra-keys, rules: [{sending: {type: info_response}, patch: {payload: {round: 2}}}]}
- {id: empty-object, rules: [{sending: {type: acknowledged}, patch: {payload: {}}}]}
- {id: json-null, rules: [{sending: {type: acknowledged}, patch: {payload_text: "null"}}]}
- {id: resets, rules: [{event: closing, then: reset}]}
- id: declines-commands
  rules: [{received: {type: {$one_of: [soft_stop, metadata, custom_command, allocated]}}, reply: {type: unknown_opcode}}]
