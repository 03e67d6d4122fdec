protocol: arcus
tests: server
profile: documented
cases:
  - id: login/right-password
    title: The right password is acknowledged
    checks: [ARCUS-2, ARCUS-4]
    steps:
      - do: login

  - id: login/one-response
    title: Initialization is acknowledged once
    checks: ARCUS-7
    steps:
      - do: login
      - do: in-step

  - id: login/extra-key
    title: A key beside the password is allowed
    checks: ARCUS-2
    steps:
      - send: {type: initialization, payload: {agent: netconform, password: "${password}"}}
      - expect: {type: acknowledged}

  - id: login/again-after-close
    title: The agent can log in again after it has closed
    checks: ARCUS-2
    steps:
      - do: login
      - close: fin
      - wait: 300ms
      - connect: new
      - do: login

  - id: login/again-after-reset
    title: The agent can log in again after a reset
    checks: ARCUS-2
    steps:
      - do: login
      - close: reset
      - wait: 300ms
      - connect: new
      - do: login

  - id: login/game-waits
    title: The game sends nothing before the agent does
    checks: ARCUS-7
    steps:
      - do: shrugs

  - id: wrong-password
    title: "A wrong password closes the connection: ${what}"
    checks: ARCUS-3
    disruptive: true
    requires: {password: {$not: ""}}
    table:
      - {id: other, what: an unrelated one, guess: zzqx-0000-zzqx}
      - {id: empty, what: an empty one, guess: ""}
      - {id: truncated, what: the right one without its last character, guess: "${password.truncated}"}
      - {id: last-changed, what: the right one with another last character, guess: "${password.last_changed}"}
      - {id: other-case, what: the right one in the other letter case, guess: "${password.other_case}"}
      - {id: transposed, what: the right one with two characters swapped, guess: "${password.transposed}"}
      - {id: suffix, what: the right one with more after it, guess: "${password}x"}
      - {id: prefix, what: the right one with more before it, guess: "x${password}"}
      - {id: padded, what: the right one and a space, guess: "${password} "}
      - {id: nul, what: the right one and a NUL, guess: "${password}\0x"}
    steps:
      - send: {type: initialization, payload: {password: "${guess}"}}
      - expect: close

  - id: no-password
    title: "An initialization closes the connection if ${what}"
    checks: ARCUS-3
    disruptive: true
    requires: {password: {$not: ""}}
    table:
      - {id: no-key, what: its payload has no password, message: {type: initialization, payload: {}}}
      - {id: no-payload, what: it has no payload, message: {type: initialization}}
      - {id: "null", what: its password is null, message: {type: initialization, payload: {password: null}}}
      - {id: boolean, what: its password is a boolean, message: {type: initialization, payload: {password: true}}}
    steps:
      - send: ${message}
        invalid: true
      - expect: close

  - id: wrong-password/then-request
    title: A request in the same write as a wrong password is not served
    checks: ARCUS-3
    disruptive: true
    steps:
      - send: [{type: initialization, payload: {password: "${password}x"}}, {type: info_request}]
      - expect: close

  - id: wrong-password/then-right
    title: A wrong password does not lock out the right one
    checks: ARCUS-2
    disruptive: true
    steps:
      - send: {type: initialization, payload: {password: "${password}x"}}
      - expect: close
        checks: ARCUS-3
      - connect: new
      - do: login

  - id: before-login
    title: "`${request}` is not served before initialization"
    checks: ARCUS-11
    disruptive: true
    table:
      - {id: info, request: info_request, payload: null, stops: false}
      - {id: metadata, request: metadata, payload: {data: []}, stops: false}
      - {id: custom-command, request: custom_command, payload: {opcode: 1, data: {}}, stops: false}
      - {id: allocated, request: allocated, payload: null, stops: false}
      - {id: soft-stop, request: soft_stop, payload: {timeout: 3600}, stops: true}
    stops: ${stops}
    steps:
      - send: {type: "${request}", payload: "${payload}"}
      - do: refused
      # A game that obeyed a soft stop has closed too.
      - wait: 1s
      - connect: new
      - {do: login, checks: ARCUS-11}

  - id: before-login/after-another-session
    title: One connection's login does not admit the next
    checks: ARCUS-11
    disruptive: true
    steps:
      - do: login
      - close: fin
      - wait: 300ms
      - connect: new
      - send: {type: info_request}
      - do: refused

groups:
  refused:
    - one_of:
        - {expect: close}
        - {expect: {type: unknown_opcode}}
        - {expect: silence, for: "${settle}"}
