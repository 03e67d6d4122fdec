- {id: no-nul, breaks: RTYPE-1, rules: [{received: {type: list_request}, keep: true, invalid: true, reply: {action: UNKNOWN, body: x, nul: false}}]}
- {id: bytes-after-an-event, breaks: RTYPE-1, rules: [{via: udp, sending: {}, patch: {extra_hex: "00"}}]}
- {id: wrong-tcp-checksum, breaks: RTYPE-2, rules: [{sending: {type: listing}, patch: {wrong_checksum: block}}]}
- {id: wrong-udp-checksum, breaks: RTYPE-2, rules: [{via: udp, sending: {}, patch: {wrong_checksum: size}}]}
- {id: other-header-code, breaks: RTYPE-3, rules: [{sending: {type: listing}, patch: {header_code: 99}}]}
- {id: length-too-long, breaks: RTYPE-3, rules: [{sending: {type: listing}, patch: {length: 900}}]}
- id: long-datagram
  breaks: RTYPE-3
  rules: [{via: udp, received: {type: ready}, keep: true, invalid: true, reply: {action: UNKNOWN, body: {$repeat: x, times: 1000}, compress: false}}]
- {id: own-action, breaks: RTYPE-4, rules: [{via: udp, received: {type: ready}, keep: true, invalid: true, reply: {code: 99}}]}
- id: fussy
  breaks: RTYPE-5
  rules:
    - {received: {$one_of: [{type: list_request}, {body: {$contains: aaaa}}]}, drop: true}
    - {via: udp, received: {body: {$len: {$gt: 9}}}, drop: true}
- {id: one-read-one-message, breaks: RTYPE-6, rules: [{event: fragment, then: close}]}
- {id: first-message-only, breaks: RTYPE-6, rules: [{event: joined, drop: true}]}
# A patched message has no findings, so the mock takes it for sound.
- {id: no-checksums, breaks: RTYPE-7, rules: [{received: {}, patch: {}}, {via: udp, received: {}, patch: {}}]}
- {id: closes-on-corruption, breaks: RTYPE-8, rules: [{received: {action: CREATE}, skip: 1, then: close}]}
- {id: deaf-after-corruption, breaks: RTYPE-8, rules: [{via: udp, received: {type: up}, then: stall}]}
- {id: closes-on-news, breaks: RTYPE-9, rules: [{received: {code: 200}, then: close}, {via: udp, received: {code: 255}, then: stall}]}
- id: dies-on-bad-sizes
  breaks: RTYPE-10
  rules:
    - &bad_tcp {connection: {$gt: 2}, received: {type: {$one_of: [{$absent: true}, create, join, quit]}}, then: crash}
    - {event: junk, then: crash}
    - {event: fragment, then: crash}
    - &bad_udp {via: udp, received: {type: {$one_of: [{$absent: true}, up, key, ping, dead, other]}}, then: crash}
- {id: dies-on-bad-bodies, breaks: RTYPE-11, rules: [*bad_tcp, *bad_udp]}
- {id: obeys-either-code, breaks: RTYPE-12, rules: [{received: {header_code: {$absent: false}}, patch: {type: list_request}}]}
- {id: ignores-leaving, breaks: RTYPE-14, rules: [{received: {type: quit}, drop: true}, {event: end, drop: true}]}
- {id: anyone-ends-the-game, breaks: RTYPE-15, rules: [{received: {type: quit}, connection: {$gt: 2}, then: crash}]}
- {id: dies-after-quit, breaks: RTYPE-16, rules: [{received: {type: quit}, then: crash}]}

- {id: other-bytes, rules: [{sending: {}, patch: {compress: false, padding: aabbcc}, split: 1, gap: 100us}, {via: udp, sending: {}, patch: {compress: false}}]}
