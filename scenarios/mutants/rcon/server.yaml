- {id: no-nul, breaks: RCON-1, rules: [{sending: {type: auth}, reply: {hex: 52434f4e20312041555448}}]}
- {id: version-2, breaks: RCON-2, rules: [{sending: {type: auth}, patch: {version: 2}}]}
- {id: lower-case, breaks: RCON-2, rules: [{sending: {type: auth}, patch: {raw: RCON 1 auth}}]}
- {id: one-read-one-message, breaks: RCON-3, rules: [{event: fragment, then: close}]}
- {id: first-message-only, breaks: RCON-4, rules: [{event: joined, drop: true}]}
- {id: welcome-with-words, breaks: RCON-5, rules: [{sending: {type: auth}, patch: {text: welcome}}]}
- {id: pong-with-a-time, breaks: RCON-5, rules: [{sending: {type: pong}, patch: {text: "12"}}]}
- {id: no-welcome, breaks: RCON-6, rules: [{sending: {type: auth}, drop: true}]}
- {id: any-key, breaks: RCON-7, rules: [{received: {type: auth}, patch: {key: "${password}"}}]}
- {id: closes-without-err, breaks: RCON-7, rules: [{sending: {type: err}, drop: true}]}
- id: runs-for-anyone
  breaks: RCON-8
  rules: [{received: {type: auth, key: {$not: "${password}"}}, drop: true}, {received: {type: cmd}, reply: {type: log, text: "${output}"}}]
- {id: ignores-commands, breaks: RCON-9, rules: [{received: {type: cmd}, drop: true}]}
- {id: no-pong, breaks: RCON-10, rules: [{received: {type: ping}, drop: true}]}
- {id: ignores-junk, breaks: RCON-11, rules: [{received: {type: {$absent: true}}, drop: true}]}
- {id: never-complains, breaks: RCON-12, rules: [{sending: {type: err}, drop: true}]}
- {id: bare-err, breaks: RCON-13, rules: [{sending: {type: err}, patch: {text: ""}}]}
- {id: no-log, breaks: RCON-14, rules: [{sending: {type: log}, drop: true}]}
- {id: log-for-all, breaks: RCON-15, rules: [{every: 100ms, reply: {type: log, text: a line}}]}
- {id: keeps-the-silent, breaks: RCON-16, rules: [{event: closing, drop: true}]}
- {id: ignores-pong, breaks: RCON-16, rules: [{received: {type: pong}, drop: true}]}
- {id: output-as-null, breaks: RCON-22, rules: [{via: http, sending: {type: output}, patch: {json: {Output: null}}}]}
- {id: not-json, breaks: RCON-22, rules: [{via: http, sending: {type: output}, reply: {text: OK}}]}
- {id: any-key-over-http, breaks: RCON-23, rules: [{via: http, received: {}, patch: {query: {key: "${password}"}}}]}
- {id: runs-anything, breaks: RCON-24, rules: [{via: http, sending: {type: refusal}, reply: {json: {Success: true, Output: ""}}}]}
- {id: no-aliases, breaks: RCON-25, rules: [{via: http, received: {command: st}, patch: {command: other}}]}
- {id: no-arguments, breaks: RCON-25, rules: [{via: http, received: {}, patch: {query: {text: null}}}]}
- {id: labelled-as-html, breaks: RCON-26, rules: [{via: http, sending: {}, patch: {headers: {content-type: text/html}}}]}
- {id: trailing-newline, breaks: RCON-28, rules: [{sending: {type: auth}, patch: {raw: "RCON 1 AUTH\n"}}]}
- {id: success-as-500, breaks: RCON-29, rules: [{via: http, sending: {type: output}, patch: {status: 500}}]}
- {id: any-version, breaks: RCON-30, rules: [{received: {version: 2}, patch: {version: 1}}]}
- id: dies-on-the-unexpected
  breaks: RCON-33
  rules:
    - {event: junk, then: crash}
    - {event: fragment, then: crash}
    - {received: {type: auth}, skip: 1, then: crash}
    - {received: {type: {$not: auth}}, then: crash}

- {id: byte-by-byte, rules: [{sending: {}, split: 1, gap: 1ms}, {via: http, sending: {}, split: 7, gap: 1ms}]}
- {id: busy-log, rules: [{received: {type: auth, key: "${password}", version: 1}, every: 70ms, reply: {type: log, text: "tick\r\ntock\r\n"}}]}
- {id: eager-pings, set: {ping_interval: 150ms}}
- {id: closes-after-err, rules: [{sending: {type: err}, then: close}]}
- {id: stays-after-a-bad-key, rules: [{received: {type: auth, key: {$regex: ^zzqx}}, reply: {type: err, text: No}}]}
- {id: refuses-with-403, rules: [{via: http, sending: {type: refusal}, patch: {status: 403, json: {Output: ""}}}]}
- {id: chunked, rules: [{via: http, sending: {}, patch: {headers: {transfer-encoding: chunked}}}]}
- {id: no-keep-alive, rules: [{via: http, sending: {}, patch: {headers: {connection: close}}}]}
- {id: post, set: {method: POST}}
- {id: own-command, set: {command: who, output: nobody is here, alias: w, password: a key with spaces}}
