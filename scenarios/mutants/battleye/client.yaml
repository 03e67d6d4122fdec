- {id: lower-case-magic, breaks: BE-1, rules: [{sending: {}, patch: {magic_hex: "6265"}}]}
- {id: without-ff, breaks: BE-2, rules: [{sending: {}, patch: {crc: without_ff}}]}
- {id: checks-nothing, breaks: BE-3, rules: [{received: {}, patch: {crc: null}}]}
- {id: c-strings, breaks: BE-4, rules: [{sending: {type: {$not: ack}}, patch: {extra_hex: "00"}}]}
- id: dies-on-junk
  breaks: BE-5
  rules: [{event: junk, then: crash}, {received: {type: {$not: login_result}, sequence: {$absent: true}}, then: crash}]
- {id: misses-a-refusal, breaks: BE-19, rules: [{received: {type: login_result, success: false}, drop: true}]}
- {id: any-result-is-a-login, breaks: BE-19, rules: [{received: {type: login_result}, patch: {success: true}}]}
- {id: another-password, breaks: BE-19, mock: {password: another}}
- {id: waits-for-ever, breaks: BE-20, rules: [{sending: {type: login}, skip: 1, then: hang}]}
- {id: needs-a-message, breaks: BE-21, rules: [{received: {type: {$one_of: [login_result, reply]}}, connection: 1, skip: 1, drop: true}]}
- {id: needs-a-greeting, breaks: BE-21, rules: [{received: {type: login_result}, drop: true}]}
- {id: always-zero, breaks: BE-22, rules: [{sending: {type: command}, patch: {sequence: 0}}]}
- {id: skips-255, breaks: BE-22, rules: [{sending: {type: command, sequence: 255}, patch: {sequence: 0}}]}
- {id: any-reply, breaks: BE-23, rules: [{received: {type: reply, sequence: 200}, patch: {sequence: 1}}]}
- {id: runs-behind, breaks: BE-23, rules: [{received: {type: reply, sequence: 1}, patch: {text: a first reply}}]}
- {id: last-part-only, breaks: BE-24, rules: [{received: {whole: {$absent: false}}, patch: {whole: the end.}}]}
- {id: doubles-the-text, breaks: BE-24, rules: [{received: {type: reply, text: the reply}, patch: {text: the replythe reply}}]}
- {id: any-part-is-the-last, breaks: BE-25, rules: [{received: {type: reply_part}, patch: {whole: some of it}}]}
- {id: no-acks, breaks: BE-26, rules: [{sending: {type: ack}, drop: true}]}
- {id: no-keep-alive, breaks: BE-27, rules: [{sending: {type: command, text: ""}, drop: true}]}
- {id: discards-the-answer, breaks: BE-28, rules: [{received: {type: reply, sequence: 1}, drop: true}]}
- {id: never-gives-up, breaks: BE-28, rules: [{sending: {type: command, sequence: 1}, skip: 1, then: hang}]}
- {id: waits-for-text, breaks: BE-29, rules: [{received: {type: reply, sequence: 1}, drop: true}]}
- {id: ascii-only, breaks: BE-30, rules: [{received: {text: {$regex: '[^\x00-\x7f]'}}, drop: true}]}
- {id: delivers-repeats, breaks: BE-31, rules: [{received: {type: message}, skip: 2, times: 1, patch: {sequence: 77, text: one}}]}
- {id: adds-a-slash, breaks: BE-33, rules: [{sending: {type: command, text: {$capture: line}}, patch: {text: "/${line}"}}]}

- {id: sends-twice, rules: [{sending: {type: command, text: {$not: echo the reply}}, duplicate: true}]}
