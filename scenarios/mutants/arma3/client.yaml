- {id: drops-the-token, breaks: ARMA3-22, rules: [{sending: {}, patch: {token: null}}]}
- {id: needs-a-challenge, breaks: ARMA3-23, rules: [{received: {type: {$not: challenge}}, drop: true}]}
- {id: never-gives-up, breaks: ARMA3-24, rules: [{received: {type: challenge}, reply: {type: info_request, token: 0badc0de}}, {sending: {}, skip: 1, then: hang}]}
- {id: small-buffer, breaks: ARMA3-25, rules: [{received: {datagram_size: {$gt: 1400}}, patch: {rules: [], players: []}}]}
- {id: fussy, breaks: ARMA3-26, rules: [{received: {type: info}, patch: {name: "", map: unknown}}, {received: {type: players}, patch: {players: []}}]}
- {id: signed, breaks: ARMA3-27, rules: [{received: {type: info}, patch: {players: -106, port: -25536, game_id: null}}, {received: {count: 128}, patch: {players: []}}]}
- {id: first-part-only, breaks: ARMA3-31, rules: [{received: {split: {}}, patch: {rules: [], players: []}}]}
- {id: misreads-the-id, breaks: ARMA3-32, rules: [{received: {split: {}}, patch: {rules: []}}]}
- {id: dies-on-a-bad-crc, breaks: ARMA3-32, rules: [{event: junk, then: crash}]}
- {id: reports-what-there-is, breaks: ARMA3-33, rules: [{received: {type: {$not: challenge}}, patch: {browser: {}}}]}
- {id: waits-for-ever, breaks: ARMA3-33, rules: [{sending: {}, skip: 2, then: hang}]}
- {id: lists-the-zero-entry, breaks: ARMA3-37, rules: [{received: {last: true}, patch: {servers: ["0.0.0.0:0"]}}]}
- {id: first-page-only, breaks: ARMA3-37, rules: [{received: {last: false}, patch: {last: true}}]}
- {id: trailing-bytes, breaks: ARMA3-38, rules: [{sending: {}, patch: {extra_hex: "00"}}]}
- {id: one-challenge-only, breaks: ARMA3-42, rules: [{received: {type: challenge}, skip: 1, drop: true}]}
- id: misreads
  breaks: ARMA3-46
  rules:
    - {received: {type: info}, patch: {version: "", keywords: ""}}
    - {received: {type: {$one_of: [players, rules]}}, patch: {players: [{name: ""}], rules: []}}
- {id: adds-a-rule, breaks: ARMA3-47, rules: [{received: {type: rules}, patch: {rules: [{key: mp_timelimit, value: "30"}, {key: protocol, value: "17"}]}}]}
- {id: always-everywhere, breaks: ARMA3-48, rules: [{sending: {type: list_request}, patch: {region: 255}}]}

- {id: zero-for-no-token, rules: [{sending: {type: {$one_of: [players_request, rules_request]}, token: ffffffff}, patch: {token: "00000000"}}]}
- {id: info-of-29-bytes, rules: [{sending: {type: info_request, token: {$absent: true}}, patch: {token: ffffffff}}]}
