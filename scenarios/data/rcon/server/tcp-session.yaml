protocol: rcon
tests: server
vars:
  has_command: {command: {$not: ""}, output: {$not: ""}}
cases:
  - id: ping/pong
    title: PING is answered with a PONG that has no parameters
    checks: [RCON-10, RCON-5]
    steps:
      - do: login
      - do: ping

  - id: ping/repeated
    title: Twenty PINGs in turn get twenty PONGs
    checks: RCON-10
    steps:
      - do: login
      - {do: ping, times: 20}

  - id: ping/answered
    title: A client that answers PING is kept
    checks: RCON-16
    requires: {pings: known}
    steps:
      - do: bare-login
      - {expect: {type: ping}, timer: "${ping_interval}"}
      - send: {type: pong}
      - rules: [{received: {type: ping}, reply: {type: pong}}]
      - {expect: silence, timer: "${pong_limit}", for: 2s}

  - id: ping/unanswered
    title: A client that leaves PING unanswered is disconnected
    checks: RCON-16
    requires: {pings: known}
    steps:
      - do: bare-login
      - rules: [{received: {type: err}, drop: true}]
      - {expect: {type: ping}, timer: "${ping_interval}"}
      - {expect: close, timer: "${pong_limit}"}

  - id: command/runs
    title: A command runs, and its output comes as LOG
    checks: [RCON-9, RCON-14]
    requires: ${has_command}
    steps:
      - do: watch
      - do: run

  - id: command/repeated
    title: A command runs each time that it is sent
    checks: RCON-9
    requires: ${has_command}
    steps:
      - do: watch
      - {do: run, times: 3}

  - id: command/arguments
    title: "A command gets an argument ${what}"
    checks: RCON-9
    requires: {echo_command: {$not: ""}}
    table:
      - {id: plain, what: of letters and digits, word: nc7word}
      - {id: unicode, what: with more bytes than characters, word: Grüße東京}
    steps:
      - do: login
      - send: {type: cmd, text: "${echo_command} -${echo_argument}=${word}${unique}"}
      # The word after `-name=` is only a log of the command line.
      - expect: {type: log, text: {$contains: "${word}${unique}", $regex: '(^|[^=]|(^|\s)([^-\s]\S*)?=)${word}'}}

  - id: log/no-command-needed
    title: A second client hears the output of the first one's command
    checks: RCON-14
    requires: ${has_command}
    steps:
      - {do: watch, as: listener}
      # How many clients a server takes is open.
      - {send: {type: auth, key: "${password}"}, as: runner}
      - one_of:
          - {expect: {type: auth}, as: runner}
          - [{expect: {type: err}, as: runner}, {skip: the server takes one client at a time}]
          - [{expect: close, as: runner}, {skip: the server takes one client at a time}]
          - [{expect: silence, for: "${timeout}", as: runner}, {skip: the server takes one client at a time}]
      - {send: {type: cmd, text: "${command}"}, as: runner}
      - one_of:
          - {expect: "${ran}", as: listener}
          - [{expect: close, as: listener}, {skip: the server takes one client at a time}]

  - id: split/login
    title: "AUTH is read when cut ${what}"
    checks: RCON-3
    table:
      - {id: prefix, what: inside the prefix, at: [2]}
      - {id: type, what: inside the type, at: [9]}
      - {id: before-key, what: before the key, at: [12]}
      - {id: every-byte, what: after every byte, at: 1}
    steps:
      - {send: {type: auth, key: "${password}"}, split: "${at}", gap: 40ms}
      - expect: {type: auth}

  - id: split/before-nul
    title: A NUL that comes in a write of its own ends the message
    checks: RCON-3
    steps:
      - do: login
      - {send: {type: ping}, split: [11], gap: 40ms}
      - expect: {type: pong}

  - id: split/character
    title: A command is read when cut inside a character
    checks: RCON-3
    requires: {echo_command: {$not: ""}}
    steps:
      - do: login
      - {send: {type: cmd, text: "${echo_command} -${echo_argument}=é🎮${unique}"}, split: 1}
      - expect: {type: log, text: {$contains: "é🎮${unique}"}}

  - id: joined/pings
    title: "${count} PINGs in one write get as many PONGs"
    checks: RCON-4
    table:
      - {id: two, count: 2}
      - {id: fifty, count: 50}
    steps:
      - do: login
      - send: {$repeat: [{type: ping}], times: "${count}"}
      - {do: pong, times: "${count}"}

  - id: joined/command-and-ping
    title: A command and a PING in one write are both handled
    checks: RCON-4
    requires: ${has_command}
    steps:
      - do: watch
      - send: [{type: cmd, text: "${command}"}, {type: ping}]
      - any_order: ["${ran}", {type: pong}]

  - id: joined/one-and-a-half
    title: A write that holds one message and part of the next loses neither
    checks: RCON-4
    steps:
      - do: login
      - {send: [{type: ping}, {type: ping}, {type: ping}], split: [29], gap: 40ms}
      - {do: pong, times: 3}

  - id: malformed
    title: "ERR answers ${what}"
    checks: ${checks}
    disruptive: true
    table:
      - {id: prefix, checks: RCON-11, what: a wrong prefix, message: {raw: XCON 1 PING}}
      - {id: bare-text, checks: RCON-11, what: text with no prefix at all, message: {raw: hello}}
      - {id: prefix-only, checks: RCON-11, what: the prefix alone, message: {raw: RCON}}
      - {id: no-type, checks: RCON-11, what: a message with no type, message: {raw: RCON 1}}
      - {id: unknown-type, checks: RCON-12, what: an unknown type, message: {raw: RCON 1 JUMP}}
      - {id: longer-type, checks: RCON-12, what: a type that only starts like a known one, message: {raw: RCON 1 PINGS}}
      - {id: servers-type, checks: RCON-12, what: a type that only a server sends, message: {type: log, text: hello}}
      - {id: version, checks: RCON-12, what: a version that is no number, message: {type: ping, version: one}}
      - {id: not-utf8, checks: RCON-12, what: invalid UTF-8, message: {raw_hex: 52434f4e203120434d4420fffe}}
    steps:
      - do: login
      - {send: "${message}", invalid: true}
      - expect: {type: err}

  - id: malformed/then-usable
    title: The connection still works after an ERR
    checks: RCON-17
    disruptive: true
    steps:
      - do: login
      - {send: {raw: hello}, invalid: true}
      - {expect: {type: err}, checks: RCON-11}
      - {send: {type: ping}, invalid: true}
      - expect: {type: pong}

  - id: survives
    title: "The server survives ${what}"
    checks: RCON-33
    disruptive: true
    table:
      - {id: unknown-command, what: an unknown command, message: {type: cmd, text: netconform-no-such-command}}
      - {id: empty-command, what: an empty command, message: {type: cmd}}
      - {id: lone-nul, what: a lone NUL, message: {type: empty}}
      - {id: stray-pong, what: a PONG that nobody asked for, message: {type: pong}}
      - {id: ping-parameters, what: a PING with parameters, message: {type: ping, text: now}}
      - {id: lower-case, what: a type in lower case, message: {raw: RCON 1 ping}}
      - {id: second-login, what: a second AUTH, message: {type: auth, key: "${password}"}}
      - {id: long, what: a message of a megabyte, message: {raw: {$repeat: x, times: 1000000}}}
      - {id: no-nul, what: a close inside a message, message: {hex: 52434f4e2031205049}}
    steps:
      - do: login
      - rules: [{received: {type: {$one_of: [err, auth]}}, drop: true}]
      - {send: "${message}", invalid: true}
      - do: shrugs
      - close: fin
      - wait: 300ms
      - connect: new
      - {do: login, checks: RCON-33}

groups:
  pong:
    - expect: {type: pong}
  ping:
    - send: {type: ping}
    - {do: pong, checks: RCON-10}
  run:
    - send: {type: cmd, text: "${command}"}
    - expect: ${ran}
