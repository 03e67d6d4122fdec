protocol: battleye
tests: client
mock: ${forgiving_game}
cases:
  - id: login/datagram
    title: The first datagram is a well-formed login with the password
    checks: [BE-19, BE-1, BE-2, BE-4]
    steps:
      - call: {op: login}
      - {expect: {type: login, password: "${password}"}, strict: true, checks: BE-19}

  - id: login/refused
    title: "`00 00` is reported as a failed login at once"
    checks: BE-19
    stops: true
    mock: {password: "${password.last_changed}"}
    steps:
      - call: {op: login}
      - expect: {type: login}
      - {result: {ok: false}, within: "${promptly}"}

  - id: login/unanswered
    title: A login that gets no answer is given up
    checks: BE-20
    stops: true
    rules: [{received: {type: login}, drop: true}]
    steps:
      - call: {op: login}
      - {result: {ok: false}, within: "${patience}"}

  - id: login/bad-checksum
    title: A refusal with a wrong checksum is ignored
    checks: BE-3
    rules: [{received: {type: login}, keep: true, reply: {type: login_result, success: false, crc: flipped}, invalid: true}]
    steps:
      - {do: login, checks: BE-3}
      - {do: ask, checks: BE-33}
      - do: still-in-step

  - id: quiet/after-login
    title: A login finishes when no message follows it
    checks: BE-21
    mock: {greeting: none}
    steps:
      - {do: login, checks: BE-21}
      - {do: ask, checks: BE-33}
      - do: still-in-step

  - id: quiet/after-commands
    title: Commands finish when no message follows them
    checks: BE-21
    mock: {log_commands: "no"}
    rules: [{sending: {type: message, sequence: {$gt: 0}}, drop: true}]
    steps:
      - do: login
      - do: ask
      - do: still-in-step

  - id: slow/idle
    title: A command works after 95 s without one, and keep-alives take their turn in the sequence
    checks: [BE-27, BE-22]
    mock: {sequences: strict}
    steps:
      - do: warm-up
      - wait: 95s
      - {do: ask, checks: BE-27}
      - {do: still-in-step, checks: BE-27}

  - id: slow/idle-with-messages
    title: Acknowledgements do not stand in for a keep-alive
    checks: BE-27
    rules: [{every: 7s, reply: {type: message, sequence: 0, text: a line again}}]
    steps:
      - do: warm-up
      - wait: 50s
      - do: ask
      - do: still-in-step
