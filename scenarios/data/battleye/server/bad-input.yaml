protocol: battleye
tests: server
disruptive: true
retry: true
# Output that another case causes could be taken for this one's.
exclusive: true
cases:
  - id: before-login
    title: "A command with sequence ${sequence} does not run from a port that has not logged in"
    checks: BE-8
    requires: ${by_port}
    table: [{id: first, sequence: 0}, {id: later, sequence: 7}]
    steps:
      - do: runs-nothing

  - id: before-login/after
    title: "${what} is not taken for a login"
    checks: BE-8
    requires: ${by_port}
    table:
      - {id: a-keep-alive, what: A keep-alive, first: {type: command, sequence: 255}}
      - {id: an-acknowledgement, what: An acknowledgement, first: {type: ack}}
    steps:
      - do: tolerates-answers
      - send: ${first}
      - do: runs-nothing

  - id: bad-header/command
    title: "A command ${what} does not run, and a good one after it does"
    checks: BE-3
    table:
      - {id: checksum, what: with one bit of its checksum wrong, packet: {type: command, text: "${command}", crc: flipped}}
      - {id: big-endian, what: with a big-endian checksum, packet: {type: command, text: "${command}", crc: big_endian}}
      - {id: without-ff, what: whose checksum leaves out the ff, packet: {type: command, text: "${command}", crc: without_ff}}
      - {id: magic, what: that starts with `be`, packet: {type: command, text: "${command}", magic_hex: "6265"}}
      - {id: separator, what: with fe for ff, packet: {type: command, text: "${command}", separator: 254}}
    steps:
      - do: login
      - {send: "${packet}", invalid: true}
      - do: prints-nothing
      - do: run

  - id: bad-header/login
    title: The right password with a wrong checksum is no login
    checks: BE-3
    steps:
      - rules: [{received: {type: login_result, success: false}, drop: true}]
      - {send: {type: login, password: "${password}", crc: flipped}, invalid: true, retry: false}
      - {expect: silence, for: "${settle}"}

  - id: junk
    title: "The server goes on after ${what}"
    checks: BE-5
    table:
      - {id: empty, what: an empty datagram, packet: {hex: ""}}
      - {id: short, what: half a header, packet: {hex: 42453c7c4b}}
      - {id: no-type, what: a header without a type, packet: {type: command, cut: 2}}
      - {id: no-sequence, what: a command without a sequence, packet: {type: command, cut: 1}}
      - {id: short-ack, what: an acknowledgement without a sequence, packet: {type: ack, cut: 1}}
      - {id: unknown-type, what: a datagram of type 3, packet: {code: 3, text: x}}
    steps:
      - {do: login, as: vandal}
      - {rules: [{received: {}, drop: true}, {event: junk, drop: true}], as: vandal}
      - {send: "${packet}", invalid: true, as: vandal}
      - {do: login, checks: BE-5}
      - do: run

  - id: refused/then-a-command
    title: A wrong password gets `00 00`, and no command runs after it
    checks: [BE-7, BE-8]
    requires: ${by_port}
    strikes: 1
    steps:
      - send: {type: login, password: "${password.last_changed}"}
      - {expect: {type: login_result}, checks: BE-7}
      - {check: {success: false}, checks: BE-7}
      - {do: runs-nothing, checks: BE-8}

  - id: refused/near-miss
    title: "${what} is refused"
    checks: BE-7
    strikes: 1
    table:
      - {id: truncated, what: The password without its last character, guess: "${password.truncated}"}
      - {id: longer, what: The password and one character more, guess: "${password}x"}
      - {id: other-case, what: The password in other letter case, guess: "${password.other_case}"}
    steps:
      - send: {type: login, password: "${guess}"}
      - expect: {type: login_result, success: false}

  - id: refused/beside-a-login
    title: A wrong password does not end another client's login
    checks: BE-9
    requires: ${by_port}
    strikes: 1
    steps:
      - do: login
      - {send: {type: login, password: not-the-password}, as: stranger}
      - {expect: {type: login_result}, as: stranger, checks: BE-7}
      - do: run

  - id: refused/empty
    title: No command runs after an empty password
    checks: BE-8
    requires: ${by_port}
    strikes: 1
    steps:
      - do: tolerates-answers
      - {send: {type: login, password: ""}, retry: false}
      - wait: 200ms
      - do: runs-nothing
