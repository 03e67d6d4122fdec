- {id: lower-case-magic, breaks: BE-1, rules: [{sending: {}, patch: {magic_hex: "6265"}}]}
- {id: bytes-after-the-result, breaks: BE-1, rules: [{sending: {type: login_result}, patch: {extra_hex: "00"}}]}
- {id: big-endian, breaks: BE-2, rules: [{sending: {}, patch: {crc: big_endian}}]}
- {id: checks-nothing, breaks: BE-3, rules: [{received: {}, patch: {crc: null}}]}
- {id: c-strings, breaks: BE-4, rules: [{sending: {text: {$not: ""}}, patch: {extra_hex: "00"}}]}
- id: dies-on-junk
  breaks: BE-5
  rules: [{event: junk, then: crash}, {received: {type: {$not: login}, sequence: {$absent: true}}, then: crash}]
- {id: refuses-all, breaks: BE-6, mock: {password: another}}
- {id: any-password, breaks: BE-7, rules: [{received: {type: login}, patch: {password: "${password}"}}]}
- {id: silent-refusal, breaks: BE-7, rules: [{sending: {type: login_result, success: false}, drop: true}]}
- id: needs-no-login
  breaks: BE-8
  rules: &always-runs [{received: {type: command, sequence: {$capture: n}}, reply: {type: reply, sequence: "${n}", text: "${output}"}}]
- {id: own-sequence, breaks: BE-9, rules: [{sending: {type: reply}, patch: {sequence: 99}}]}
- {id: ignores-keep-alives, breaks: BE-10, rules: [{received: {type: command, text: ""}, drop: true}]}
- {id: impatient, breaks: BE-10, mock: {idle_limit: 30s}}
- {id: counts-from-one, breaks: BE-11, rules: [{sending: {type: reply_part, index: 0}, patch: {index: 4}}]}
- {id: count-changes, breaks: BE-11, rules: [{sending: {type: reply_part, index: 1}, patch: {count: 9}}]}
- {id: stops-at-255, breaks: BE-12, rules: [{received: {type: command}, skip: 256, drop: true}]}
- {id: starts-at-one, breaks: BE-13, rules: [{sending: {type: message, sequence: 0}, patch: {sequence: 1}}]}
- {id: always-zero, breaks: BE-13, rules: [{sending: {type: message}, patch: {sequence: 0}}]}
- {id: sends-once, breaks: BE-14, mock: {resend_interval: 1h}}
- {id: ignores-acks, breaks: BE-14, rules: [{received: {type: ack}, drop: true}]}
- {id: any-ack, breaks: BE-14, rules: [{received: {type: ack}, patch: {sequence: 0}}]}
- {id: never-forgets, breaks: BE-15, mock: {idle_limit: 1h, resend_interval: 1h}}
- {id: first-client-only, breaks: BE-16, rules: [{sending: {type: message}, connection: {$gt: 2}, drop: true}]}
- {id: tells-strangers, breaks: BE-16, rules: [{sending: {type: login_result, success: false}, keep: true, reply: {type: message, text: a line}}]}
- {id: hasty, breaks: BE-14, mock: {resend_interval: 200ms}}
- {id: runs-again, breaks: BE-17, mock: {repeats: run}}
- {id: stays-at-255, breaks: BE-32, rules: [{sending: {type: message}, skip: 256, patch: {sequence: 255}}]}

- {id: tiny-parts, profiles: [arma], mock: {part_size: 7}}
- {id: reordered-parts, rules: [{sending: {type: reply_part}, reorder: true}]}
- {id: doubled, rules: [{sending: {type: {$not: message}}, duplicate: true}]}
- {id: late-replies, rules: [{sending: {type: reply}, delay: 20ms}]}
- {id: late-result, rules: [{sending: {type: login_result}, delay: 20ms}]}
- {id: strict-sequence, mock: {sequences: strict}}
- {id: faster-repeats, mock: {resend_interval: 1500ms}}
