- {id: regions-as-objects, breaks: MM-1, rules: [{sending: {type: region_list}, patch: {json: [{name: EU}]}}]}
- {id: real-eta, breaks: MM-2, rules: [{sending: {type: queued}, patch: {json: {queueData: {ETA: 30}}}}]}
- {id: null-poll, breaks: MM-3, rules: [{received: {type: poll, json: {side: B}}, reply: {json: null}}]}
- {id: no-churn, breaks: MM-4, rules: [{sending: {type: match}, patch: {json: {churn: null}}}]}
- {id: rank-as-text, breaks: MM-4, rules: [{sending: {type: matched}, patch: {json: {matchData: {rank: "1"}}}}]}
- {id: unhashed-mode, breaks: MM-5, rules: [{sending: {type: match}, patch: {json: {props: {gameMode: Default}}}}]}
- {id: short-key, breaks: MM-6, rules: [{sending: {type: match}, patch: {json: {props: {EncryptionKey: c2hvcnQ=}}}}]}
- id: runners-get-another-key
  breaks: MM-6
  rules: [{sending: {type: matched, match: {status: OPENED}}, patch: {json: {matchData: {props: {EncryptionKey: AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=}}}}}]
- {id: no-players, breaks: MM-7, rules: [{sending: {type: matched}, patch: {json: {matchData: {Players: []}}}}]}
- {id: hunters-wait, breaks: MM-8, rules: [{received: {type: poll, json: {side: A}}, patch: {json: {checkOnly: false}}}]}
- id: fixed-category
  breaks: MM-9
  rules: [{sending: {type: matched}, patch: {json: {matchData: {category: fixed}}}}, {sending: {type: match}, patch: {json: {Category: fixed}}}]
- {id: loses-the-blob, breaks: MM-10, rules: [{received: {type: register}, patch: {json: {customData: {SessionSettings: AAAA}}}}]}
- {id: one-category, breaks: MM-11, rules: [{received: {type: {$one_of: [join, poll]}}, patch: {json: {category: all}}}]}
- {id: seats-with-bots, breaks: MM-11, set: {bot_host_after: "1"}}
- {id: never-refuses, breaks: MM-12, rules: [{sending: {status: {$one_of: [401, 403]}}, patch: {status: 200, json: null}}]}
- {id: outsiders-kill, breaks: MM-12, rules: [{sending: {match: {sideB: {$len: 1}}, type: match}, patch: {json: {status: KILLED}}}]}
- id: ignores-close-and-kill
  breaks: MM-13
  rules: [{received: {type: {$one_of: [close, kill]}}, reply: {status: 204}}]
- {id: kills-all, breaks: MM-13, rules: [{sending: {type: match, match: {status: OPENED}}, skip: 1, patch: {json: {status: KILLED}}}]}
- {id: overfills, breaks: MM-14, rules: [{sending: {type: matched}, patch: {json: {matchData: {props: {countB: 2}}}}}]}
- id: seats-twice
  breaks: MM-15
  rules: [{sending: {type: match, match: {sideB: [{$capture: runner}]}}, patch: {json: {sideB: ["${runner}", "${runner}"]}}}]
- {id: keeps-old-matches, breaks: MM-15, rules: [{received: {type: get_match}, reply: {json: {status: OPENED}}, invalid: true}]}
- {id: runners-wait, breaks: MM-16, rules: [{received: {type: poll, json: {side: B}}, patch: {json: {checkOnly: false}}}]}
- {id: never-drops, breaks: MM-17, rules: [{received: {type: {$one_of: [quit, remove_user]}}, reply: {status: 204}}]}
- {id: impatient, breaks: MM-18, set: {expiry: 3s}}
- {id: mangles-files, breaks: MM-19, rules: [{received: {type: download}, reply: {body_hex: "3f"}}]}
- {id: no-files, breaks: MM-20, rules: [{received: {type: upload}, reply: {status: 404}}]}
- {id: no-create, breaks: MM-21, rules: [{received: {type: create}, reply: {status: 500}}]}
- {id: guests-wait, breaks: MM-22, rules: [{received: {type: poll, json: {side: B}}, reply: {json: {}}}]}
- {id: no-401, breaks: MM-23, rules: [{sending: {status: {$one_of: [401, 404]}}, patch: {status: 500}}]}
- {id: five-hundreds, breaks: MM-24, rules: [{sending: {status: {$gte: 400}}, patch: {status: 500}}]}
- id: fails-on-the-lenient
  breaks: MM-24
  rules: [{received: {type: {$one_of: [get_match, remove_user]}}, reply: {status: 500}}, {received: {headers: {user-agent: {$absent: true}}}, reply: {status: 500}}]
- {id: racy-logins, breaks: MM-25, rules: [{received: {type: login}, connection: {$gt: 20}, reply: {status: 401}}]}
- {id: cannot-kill, breaks: MM-26, rules: [{received: {type: kill}, reply: {status: 401}}]}
- id: two-statuses
  breaks: MM-27
  rules: [{sending: {type: matched}, patch: {json: {matchData: {status: CREATED}}}}, {sending: {type: match}, patch: {json: {status: OPENED}}}]
- {id: time-of-the-reply, breaks: MM-28, rules: [{sending: {type: match}, skip: 1, times: 1, patch: {json: {creationDateTime: 5}}}]}
- {id: no-counts, breaks: MM-29, rules: [{sending: {type: queued}, patch: {json: {queueData: {sizeB: 1, stable: null}}}}]}
- {id: matched-once, breaks: MM-30, rules: [{sending: {type: matched}, skip: 1, reply: {json: {}}}]}
- {id: no-parties, breaks: MM-31, rules: [{received: {type: join}, patch: {json: {additionalUserIds: []}}}]}
- {id: loses-a-friend, breaks: MM-31, rules: [{sending: {type: match, match: {sideB: {$len: 3}}}, patch: {json: {sideB: []}}}]}
- {id: any-side, breaks: MM-32, rules: [{received: {type: join}, patch: {json: {side: B, category: any}}}]}
- {id: files-as-html, breaks: MM-33, rules: [{sending: {headers: {content-type: application/octet-stream}}, patch: {headers: {content-type: text/html}}}]}
- {id: names-collide, breaks: MM-33, rules: [{received: {type: {$one_of: [upload, download]}}, patch: {params: {seed: one, map: one}}}]}
- {id: nothing-expires, breaks: MM-34, set: {expiry: 1h}}
- id: hosts-never-leave
  breaks: MM-35
  rules: [{received: {type: quit}, reply: {status: 204}}, {received: {type: join, json: {side: B}}, patch: {json: {checkOnly: true, side: A}}}]
- id: outlives-its-host
  breaks: MM-35
  rules: [{sending: {$one_of: [{type: placeholder}, {match: {status: KILLED}}]}, reply: {json: {}}}]

- id: lower-case
  rules:
    - sending: {type: match, match: {Players: {$capture: all}, status: OPENED}}
      patch: {json: {Players: null, players: "${all}", status: Opened, extra: true}}
- {id: chunked, rules: [{sending: {status: 200}, patch: {headers: {transfer-encoding: chunked}}}]}
- {id: no-keep-alive, rules: [{sending: {}, patch: {headers: {connection: close}}}]}
- {id: other-refusals, rules: [{sending: {status: 403}, patch: {status: 409}}, {sending: {status: 204}, patch: {status: 200, json: {}}}]}
- {id: no-cancel, rules: [{received: {type: cancel}, reply: {status: 404}}]}
- {id: longest-expiry, set: {expiry: 59s}}
