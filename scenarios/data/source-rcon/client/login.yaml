protocol: source-rcon
tests: client
mock: ${steady_game}
rules: ["${verdict_apart}"]
cases:
  - id: login/packet
    title: The first packet is a well-formed login with the password
    checks: [SRCON-19, SRCON-1, SRCON-2]
    steps:
      - call: {op: login}
      - {expect: {type: auth, password: "${password}"}, strict: true, checks: SRCON-19}

  - id: login/accepted
    title: The verdict is taken as a login, and commands follow it
    checks: SRCON-20
    steps:
      - do: warm-up
      - do: still-in-step

  - id: login/refused
    title: "${what} is reported as a failed login"
    checks: SRCON-21
    stops: true
    table: &refusals
      - {id: verdict, what: Id -1, how: stay}
      - {id: verdict-and-close, what: Id -1 with a close, how: close}
      - {id: close, what: A close without a verdict, how: hang_up}
    mock: &refusing {password: "${password.last_changed}", refusal: "${how}"}
    steps:
      - call: {op: login}
      - {result: {ok: false}, within: "${patience}"}

  - id: login/refused/reset
    title: A reset without a verdict is reported as a failed login
    checks: SRCON-21
    stops: true
    rules: [{received: {type: auth}, then: reset}]
    steps:
      - call: {op: login}
      - {result: {ok: false}, within: "${patience}"}

  - id: login/refused/late
    title: A login is not taken for granted when its refusal takes 3 s
    checks: SRCON-21
    stops: true
    mock: {password: "${password.last_changed}"}
    rules: [{sending: {type: verdict}, delay: 3s}]
    steps:
      - call: {op: login}
      - {result: {ok: false}, within: "${patience}"}

  - id: login/promptly
    title: "${what} is reported at once"
    checks: SRCON-43
    stops: true
    table: *refusals
    mock: *refusing
    steps:
      - call: {op: login}
      - expect: {type: auth}
      - {result: {}, within: "${promptly}"}

  - id: login/no-retry
    title: "${what} does not bring a second login"
    checks: SRCON-22
    stops: true
    table: *refusals
    mock: *refusing
    steps:
      - call: {op: login}
      - expect: {type: auth}
      - {result: {}, within: "${patience}"}
      - {expect: silence, for: "${settle}", without: {type: auth}}

  - id: login/unanswered
    title: A login that gets no answer is given up
    checks: SRCON-44
    stops: true
    mock: {password: "${password.last_changed}", refusal: silence}
    steps:
      - call: {op: login}
      - {result: {ok: false}, within: "${patience}"}
