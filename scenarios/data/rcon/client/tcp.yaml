protocol: rcon
tests: client
cases:
  - id: login/message
    title: The first message is a well-formed AUTH with the key
    checks: [RCON-32, RCON-1, RCON-2, RCON-28]
    steps:
      - do: knock
      - {check: {key: "${password}"}, checks: RCON-32}
      - rules: [{received: {type: cmd}, drop: true}]

  - id: login/waits
    title: No command is sent until the login is answered
    checks: RCON-18
    steps:
      - do: knock
      - call: {op: command, text: status}
      - {expect: silence, for: "${settle}"}
      # It may send the command once it sees that no answer will come.
      - rules: [{received: {type: cmd}, drop: true}]

  - id: login/accepted
    title: AUTH is taken as a login
    checks: RCON-19
    steps:
      - do: login

  - id: login/refused
    title: "ERR ${what} is taken as a failed login"
    checks: RCON-19
    stops: true
    table:
      - {id: bad-key, what: with the usual words, words: Bad Key}
      - {id: other-words, what: that mentions AUTH, words: AUTH is not allowed from here}
    steps:
      - do: knock
      - send: {type: err, text: "${words}"}
      - result: {ok: false}

  - id: login/refused/then-close
    title: ERR followed by a close is taken as a failed login
    checks: RCON-19
    stops: true
    steps:
      - do: knock
      - send: {type: err, text: Bad Key}
      - close: half
      - result: {ok: false}

  - id: ping/pong
    title: PING is answered with a PONG that has no parameters
    checks: [RCON-20, RCON-5]
    steps:
      - do: knock
      - send: {type: auth}
      - rules: [{received: {type: cmd}, drop: true}]
      - wait: 100ms
      - {do: ping, times: 3}

  - id: ping/during-a-command
    title: PING is answered while a command waits for its output
    checks: RCON-20
    steps:
      - do: login
      - do: ask
      - do: ping
      - send: {type: log, text: the reply}
      - {result: {ok: true, value: the reply}, checks: RCON-21}

  - id: command
    title: "A command ${what} is sent unchanged"
    checks: RCON-32
    table:
      - {id: arguments, what: with arguments, line: teleport -from=player1 -to=player2}
      - {id: unicode, what: with more bytes than characters, line: "say -text=Grüße 東京 🎮"}
    steps:
      - do: login
      - call: {op: command, text: "${line}"}
      - expect: {type: cmd, text: "${line}"}

  - id: log
    title: "A LOG ${what} is delivered whole"
    checks: ${checks}
    table:
      - {id: one-line, checks: RCON-21, what: of one line, line: "LogAIModule: a line"}
      - {id: lines, checks: RCON-21, what: of several lines, line: "first\nsecond\nthird"}
      - {id: spaces, checks: RCON-21, what: with runs of spaces, line: "id  name     ping"}
      - {id: unicode, checks: RCON-21, what: with more bytes than characters, line: "Grüße 東京 🎮"}
      - {id: like-a-message, checks: RCON-21, what: that reads like another message, line: RCON 1 ERR Bad Key}
      - {id: long, checks: RCON-3, what: longer than one read, line: {$repeat: "0123456789", times: 6000}, at: [30000]}
      - {id: split-type, checks: RCON-3, what: cut inside its type, line: a line, at: [9]}
      - {id: split-text, checks: RCON-3, what: cut inside its text, line: a longer line, at: [16]}
      - {id: split-nul, checks: RCON-3, what: cut before its NUL, line: a line, at: [17]}
      - {id: split-character, checks: RCON-3, what: cut inside a character, line: "🎮", at: [13]}
    disruptive: true
    steps:
      - do: login
      - do: ask
      - {send: {type: log, text: "${line}"}, split: "${at}", gap: 40ms}
      - result: {ok: true, value: "${line}"}
      - do: still-in-step

  - id: log/unasked
    title: A LOG that no command caused is accepted
    checks: RCON-21
    steps:
      - do: login
      - call: {op: log}
      - wait: 100ms
      - send: {type: log, text: a player joined}
      - result: {ok: true, value: a player joined}

  - id: log/two-in-one-write
    title: Two LOGs in one write are both delivered
    checks: RCON-4
    steps:
      - do: login
      - call: {op: log}
      - call: {op: log}
      - wait: 100ms
      - send: [{type: log, text: the first}, {type: log, text: the second}]
      - result: {ok: true, value: the first}
      - result: {ok: true, value: the second}

  - id: split/welcome
    title: AUTH is read a byte at a time
    checks: RCON-3
    disruptive: true
    steps:
      - do: knock
      - {send: {type: auth}, split: 1}
      - result: {ok: true}

  - id: joined
    title: "A PING in the same write as ${what} is answered"
    checks: RCON-4
    table:
      - {id: after-welcome, what: AUTH, first: [{type: auth}], later: [{type: log, text: a line}]}
      - {id: after-log, what: a LOG, first: [{type: auth}, {type: log, text: a line}], later: [{type: log, text: another}]}
    steps:
      - do: knock
      - rules: [{received: {type: cmd}, drop: true}]
      - send: {$join: ["${first}", [{type: ping}]]}
      - expect: {type: pong}
      - send: {$join: ["${later}", [{type: ping}, {type: ping}]]}
      - expect: {type: pong}
      - expect: {type: pong}

  - id: unknown-type
    title: A type that the client does not know is passed over
    checks: RCON-31
    disruptive: true
    steps:
      - do: login
      - {send: {raw: RCON 1 NEWS a new kind of message}, invalid: true}
      - wait: 100ms
      - {do: still-in-step, checks: RCON-31}

vars:
  at: 1000000

groups:
  ping:
    - send: {type: ping}
    - {expect: {type: pong}, checks: RCON-20}
