protocol: rcon
tests: server
via: http
vars:
  with_alias: {$type: string}
  with_limited_key: {$type: string}
  has_command: {command: {$not: ""}, output: {$not: ""}}
  succeeded: {type: output, json: {Output: {$contains: "${output}"}}}
cases:
  - id: http/runs
    title: A command runs, and its output comes back as JSON with a 2xx
    checks: [RCON-22, RCON-26, RCON-29]
    requires: ${has_command}
    steps:
      - do: run

  - id: http/repeated
    title: Ten calls in turn each run the command
    checks: RCON-22
    requires: ${has_command}
    steps:
      - {do: run, times: 10}

  - id: http/at-once
    title: Four calls at once each get their own output
    checks: RCON-22
    requires: ${has_command}
    steps:
      - {for_each: {panel: 4}, at_once: true, steps: [{do: run}]}

  - id: http/alias
    title: An alias runs its command
    checks: RCON-25
    requires: {alias: {$not: ""}, output: {$not: ""}}
    steps:
      - send: {method: "${method}", path: "/rcon/${alias}", query: {key: "${password}"}}
      - expect: ${succeeded}

  - id: http/argument
    title: "An argument ${what} reaches the command"
    checks: ${checks}
    requires: {echo_command: {$not: ""}}
    table:
      - {id: plain, checks: RCON-25, what: of letters and digits, sent: "nc${unique}", meant: "nc${unique}"}
      - {id: escaped, checks: RCON-26, what: with escaped punctuation, sent: "a%26b%3Dc%25${unique}", meant: "a&b=c%${unique}"}
      - {id: unicode, checks: RCON-26, what: with escaped UTF-8, sent: "Gr%C3%BC%C3%9Fe${unique}", meant: "Grüße${unique}"}
    steps:
      # The key then comes last, which a server must not mind.
      - send: {method: "${method}", path: "/rcon/${echo_command}?${echo_argument}=${sent}", query: {key: "${password}"}}
      - expect: {type: output, json: {Output: {$contains: "${meant}"}}}

  - id: http/unknown-command
    title: An unknown command is refused
    checks: RCON-24
    steps:
      - send: {method: "${method}", path: /rcon/netconform-no-such-command, query: {key: "${password}"}}
      - expect: {type: refusal}

  - id: http/longer-command
    title: A name that only starts like a command is refused
    checks: RCON-24
    requires: ${has_command}
    steps:
      - send: {method: "${method}", path: "/rcon/${command}netconform", query: {key: "${password}"}}
      - expect: {type: refusal}

  - id: http/bad-key
    title: "A call with ${what} is refused"
    checks: RCON-23
    disruptive: true
    requires: ${has_command}
    table:
      - {id: none, what: no key, guess: null}
      - {id: empty, what: an empty key, guess: ""}
      - {id: other, what: an unrelated key, guess: zzqx-0000-zzqx}
      - {id: truncated, what: the key without its last character, guess: "${password.truncated}"}
      - {id: last-changed, what: the key with another last character, guess: "${password.last_changed}"}
      - {id: other-case, what: the key in the other letter case, guess: "${password.other_case}"}
      - {id: transposed, what: the key with two characters swapped, guess: "${password.transposed}"}
      - {id: suffix, what: the key with more after it, guess: "${password}x"}
    steps:
      - {send: {method: "${method}", path: "/rcon/${command}", query: {key: "${guess}"}}, invalid: true}
      - do: refused

  - id: http/bad-key/after-a-good-one
    title: A good key does not admit the next call on the connection
    checks: RCON-23
    disruptive: true
    requires: ${has_command}
    steps:
      - do: run
      - {send: {method: "${method}", path: "/rcon/${command}"}, invalid: true}
      - do: refused

  - id: http/runs-nothing
    title: "A call with ${what} leaves no output in the log"
    checks: RCON-23
    disruptive: true
    requires: {command: {$not: ""}, output: {$not: ""}, alias: "${with_alias}", limited_key: "${with_limited_key}"}
    table:
      - {id: wrong-key, what: a wrong key, name: "${command}", guess: zzqx-0000-zzqx}
      - {id: no-key, what: no key, name: "${command}", guess: null}
      - {id: limited-key, what: a key that lacks the permission, name: "${command}", guess: "${limited_key}", with_limited_key: {$not: ""}}
      - id: limited-key-and-alias
        what: an alias, and a key that lacks the permission,
        name: ${alias}
        guess: ${limited_key}
        with_alias: {$not: ""}
        with_limited_key: {$not: ""}
    steps:
      - {do: watch, via: tcp}
      - {send: {method: "${method}", path: "/rcon/${name}", query: {key: "${guess}"}}, invalid: true}
      - do: refused
      - {do: saw-nothing-run, via: tcp}

  - id: http/limited-key
    title: A key without the permission is refused
    checks: RCON-23
    requires: {command: {$not: ""}, output: {$not: ""}, limited_key: {$not: ""}}
    steps:
      - send: {method: "${method}", path: "/rcon/${command}", query: {key: "${limited_key}"}}
      - do: refused

groups:
  run:
    - send: {method: "${method}", path: "/rcon/${command}", query: {key: "${password}"}}
    - {expect: "${succeeded}", checks: RCON-22}
  refused:
    - expect: {type: refusal, text: {$not: {$contains: "${output}"}}}
