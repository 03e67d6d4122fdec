- {id: size-counts-itself, breaks: SRCON-1, rules: [{sending: {type: verdict}, patch: {size: 14}}]}
- {id: size-of-the-body, breaks: SRCON-1, rules: [{sending: {type: response, body: {$not: ""}}, patch: {size: 4}}]}
- {id: size-in-characters, breaks: SRCON-1, profiles: [generic], mock: {non_ascii: cut_short}}
- {id: line-end-for-nuls, breaks: SRCON-2, rules: [{sending: {}, patch: {end_hex: 0d0a}}]}
- {id: refuses-all, breaks: SRCON-3, mock: {password: another}}
- {id: verdict-with-text, breaks: SRCON-3, rules: [{sending: {type: verdict}, patch: {body: welcome}}]}
- {id: two-verdicts, breaks: SRCON-3, rules: [{sending: {type: verdict}, duplicate: true}]}
- {id: refusal-echoes-the-id, breaks: SRCON-4, rules: [{sending: {type: verdict, id: -1}, patch: {id: 5}}]}
- {id: hangs-up, breaks: SRCON-4, mock: {refusal: hang_up}}
- id: needs-no-login
  breaks: SRCON-6
  rules: &always-runs [{received: {type: command, id: {$capture: id}}, reply: {type: response, id: "${id}", body: "${output}"}}]
- {id: runs-after-a-refusal, breaks: SRCON-7, set: {whole_reads: "no"}, rules: *always-runs}
- {id: any-password, breaks: SRCON-7, rules: &any-password [{received: {type: auth}, patch: {password: "${password}"}}]}
- {id: closes-on-zero, breaks: SRCON-8, rules: [{received: {id: 0}, then: close}]}
- {id: replies-carry-zero, breaks: SRCON-9, mock: {reply_id: zero, evicts: "no"}}
- {id: later-parts-carry-zero, breaks: SRCON-9, profiles: [generic, srcds, minecraft, squad], rules: [{sending: {type: response, body: {$regex: end$}}, patch: {id: 0}}]}
- {id: ids-of-16-bits, breaks: SRCON-10, rules: [{sending: {id: {$one_of: [{$gt: 65535}, {$lt: -1}]}}, patch: {id: 65535}}]}
- {id: says-nothing, breaks: SRCON-11, rules: [{received: {type: command, id: 3}, drop: true}]}
- {id: one-command-only, breaks: SRCON-12, rules: [{received: {type: command}, skip: 1, then: close}]}
- {id: no-command, breaks: SRCON-12, rules: [{received: {type: command}, drop: true}]}
- {id: one-read-one-packet, breaks: SRCON-13, rules: [{event: fragment, then: close}]}
- {id: first-packet-only, breaks: SRCON-14, rules: [{event: joined, drop: true}]}
- {id: drops-the-rest-of-a-read, breaks: SRCON-14, rules: [{event: fragment, then: close}]}
- {id: loses-the-last-part, breaks: SRCON-15, rules: [{sending: {type: response, body: {$regex: end$}}, drop: true}]}
- id: loses-the-middle
  breaks: SRCON-15
  mock: {parts: bytes, part_size: 1000}
  rules: [{sending: {type: response, body: {$contains: bravo}}, skip: 1, times: 1, drop: true}]
- {id: ignores-sentinels, breaks: SRCON-16, mock: {sentinel: ignore}}
- {id: dies-on-junk, breaks: SRCON-17, rules: [{event: junk, then: crash}, {event: fragment, then: crash}, {received: {code: 7}, then: crash}]}
- {id: takes-an-empty-password, breaks: SRCON-18, rules: *any-password}
- {id: pushes-chat, breaks: SRCON-35, mock: {chatter: chat, chatter_interval: 100ms}}
- {id: no-lead, breaks: SRCON-37, mock: {lead: "no"}}
- {id: a-lead, breaks: SRCON-38, mock: {lead: "yes"}}
- {id: stays-logged-in, breaks: SRCON-39, rules: [{received: {type: auth, id: 5}, reply: {type: verdict, id: -1}}]}
- {id: question-marks, breaks: SRCON-40, mock: {non_ascii: question_marks}}
- {id: each-reply-twice, breaks: SRCON-45, rules: [{sending: {type: response, body: {$not: ""}}, duplicate: true}]}
- {id: lower-case, breaks: SRCON-45, rules: [{received: {type: command, body: {$contains: Ab}}, patch: {body: echo ab}}]}
- {id: stale-output, breaks: SRCON-45, profiles: [generic, srcds, minecraft, factorio, squad], rules: [{sending: {type: response, id: 3}, patch: {body: netconform-stale}}]}
- {id: last-part-twice, breaks: SRCON-15, rules: [{sending: {type: response, body: {$regex: end$}}, duplicate: true}]}
- {id: two-leads, breaks: SRCON-3, profiles: [generic, srcds, squad], rules: [{sending: {type: response, body: ""}, duplicate: true}]}
- {id: no-stray-bytes, breaks: SRCON-41, rules: [{sending: {type: stray}, drop: true}]}

- {id: byte-by-byte, rules: [{sending: {body: {$len: {$lt: 100}}}, split: 1, gap: 1ms}]}
- {id: tiny-parts, profiles: [generic, srcds, cs2, ark], mock: {parts: bytes, part_size: 5}}
- {id: closes-on-a-refusal, mock: {refusal: close, before_login: close}}
- {id: empty-before-a-login, mock: {before_login: empty}}
- {id: no-lead-packet, profiles: [generic], mock: {lead: "no"}}
- {id: no-sentinel, profiles: [generic, cs2, palworld], mock: {sentinel: ignore}}
- {id: unsplit, profiles: [generic], mock: {parts: whole}}
- {id: ascii-only, profiles: [generic], rules: [{received: {type: command, body: {$contains: ü}}, then: close}]}
- {id: library-trailer, profiles: [srcds], mock: {trailer: long}}
- {id: busy-chatter, profiles: [ark, squad], mock: {chatter_interval: 20ms}}
- {id: silent-refusal, profiles: [cs2, ark, palworld, squad], mock: {refusal: silence}}
- {id: other-ids, profiles: [cs2, ark, palworld], rules: [{sending: {id: {$not: -1}}, patch: {id: 42}}]}
- {id: keep-alives, profiles: [cs2, factorio, palworld], rules: [{received: {type: command, id: 7}, keep: true, reply: {type: response, id: 0}}]}
- {id: a-lead-packet, profiles: [ark, palworld], mock: {lead: "yes"}}
