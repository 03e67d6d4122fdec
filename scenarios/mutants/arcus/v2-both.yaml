- {id: flags, breaks: ARCUS-20, rules: [{sending: {type: health}, patch: {flags: 1}}]}
- {id: reserved, breaks: ARCUS-20, rules: [{sending: {type: health}, patch: {reserved: 1}}]}
- {id: little-endian, breaks: ARCUS-20, rules: [{sending: {type: health}, patch: {length: 0x02000000, payload: {}}}]}
- {id: not-json, breaks: ARCUS-20, rules: [{sending: {type: health}, patch: {payload_text: x}}]}
- {id: undefined-opcode, breaks: ARCUS-21, rules: [{sending: {type: health}, reply: {opcode: 0x10}, invalid: true}]}
- {id: id-zero, breaks: ARCUS-22, rules: [{sending: {type: health}, patch: {id: 0}}]}
- {id: rare-health, breaks: ARCUS-24, set: {health_interval: 25s}}
- {id: health-with-payload, breaks: ARCUS-24, rules: [{sending: {type: health}, patch: {payload: {}}}]}
- {id: health-does-not-count, breaks: ARCUS-25, rules: [{received: {type: health}, drop: true}]}
- {id: impatient, breaks: ARCUS-26, set: {silence_limit: 15s}}
- {id: never-drops, breaks: ARCUS-26, set: {silence_limit: 1h}}
- {id: only-health-counts, breaks: ARCUS-26, rules: [{received: {payload: {data: {$type: array}}}, drop: true}]}
- {id: closes-on-frames, breaks: ARCUS-27, rules: [{received: {id: {$gt: 0}}, then: close}]}
- {id: small-buffer, breaks: ARCUS-27, rules: [{received: {length: {$gt: 131059}}, then: close}]}
- {id: signed-id, breaks: ARCUS-27, rules: [{received: {id: {$gt: 0x7fffffff}}, then: close}]}
- {id: acknowledges, breaks: ARCUS-27, rules: [{received: {length: {$gt: 0}}, reply: {opcode: 0x10}, invalid: true}]}
- {id: says-ok, breaks: ARCUS-20, caught_by: accepts/pairs/plain, rules: [{received: {length: {$gt: 0}}, reply: {hex: 4f4b0a}}]}
- {id: one-read-one-frame, breaks: ARCUS-28, rules: [{event: fragment, then: close}]}
- {id: closes-on-joined, breaks: ARCUS-28, rules: [{event: joined, then: close}]}
- {id: first-frame-only, breaks: ARCUS-28, rules: [{event: joined, drop: true}]}
- id: takes-any-header
  breaks: ARCUS-29
  rules: [{received: {flags: {$gt: 0}}, drop: true}, {received: {type: {$absent: true}}, drop: true}, {event: junk, drop: true}]
- {id: takes-bad-json, breaks: ARCUS-30, rules: [{received: {opcode: {$gt: 0}, payload: {$absent: true}}, drop: true}]}
- id: dies-on-bad-keys
  breaks: ARCUS-30
  rules: [{received: {opcode: {$gt: 4}, payload: {$one_of: [null, {$type: object}]}}, then: crash}]
- {id: short-queue, breaks: ARCUS-31, rules: [{received: {opcode: {$gt: 4}}, skip: 48, then: close}]}
- {id: strict-reserved, breaks: ARCUS-32, rules: [{received: {reserved: {$gt: 0}}, then: close}]}
- {id: strict-direction, breaks: ARCUS-32, rules: [{received: {opcode: {$gt: 2}}, skip: 1, then: close}, {received: {opcode: {$gt: 4}}, then: close}]}
- {id: spins-on-a-payload, breaks: ARCUS-36, rules: [{event: fragment, then: hang}]}
- {id: dies-on-a-root, breaks: ARCUS-37, rules: [{received: {length: {$gt: 0}, payload: {$not: {$type: object}}}, then: crash}]}
- {id: overflows-its-stack, breaks: ARCUS-38, rules: [{received: {payload_text: {$regex: '\[{1000}'}}, then: crash}]}
- {id: ignores-fin, breaks: ARCUS-40, rules: [{event: end, drop: true}]}
- {id: patient-handshake, breaks: ARCUS-17, set: {handshake_limit: 1h}}
- {id: strict-reader, breaks: ARCUS-46, rules: [{received: {opcode: {$not: 4}}, then: close}]}
- {id: trailing-nul, breaks: ARCUS-52, rules: [{sending: {type: health}, patch: {payload_text: "{}\0"}}]}

- {id: byte-by-byte, rules: [{sending: {}, split: 1, gap: 1ms}]}
- {id: slow, rules: [{sending: {}, delay: 90ms}]}
- {id: one-id, rules: [{sending: {id: {$gt: 0}}, patch: {id: 77}}]}
- {id: chatty, set: {health_interval: 50ms}}
- {id: longest-silence-limit, set: {silence_limit: 31s}}
- {id: longer-handshake-limit, set: {handshake_limit: 5s}}
- {id: resets, rules: [{event: closing, then: reset}]}
- {id: ignores-bad-keys, rules: [{received: {payload: {data: {$type: object}}}, drop: true}]}
