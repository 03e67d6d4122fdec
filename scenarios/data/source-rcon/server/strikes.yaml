# What a server may ban for, the most telling first: against --target only one of these runs.
protocol: source-rcon
tests: server
rules: ["${drop_chatter}"]
groups:
  guess:
    - {send: {type: auth, id: 5, password: "${guess}"}, invalid: true}
    - one_of: [{expect: {type: verdict}}, {expect: close}, {expect: silence, for: "${settle}"}]
cases:
  - id: refused/then-a-command
    title: A wrong password gets id -1, and no command runs after it
    checks: [SRCON-4, SRCON-7]
    requires: ${has_command}
    strikes: 1
    steps:
      - send: {type: auth, id: 5, password: "${password.last_changed}"}
      - {expect: {type: verdict}, checks: SRCON-4}
      - {check: {id: -1}, checks: SRCON-4}
      - {do: runs-nothing, checks: SRCON-7}

  - id: refused/verdict
    title: "A wrong password with id ${number} gets id -1"
    checks: SRCON-4
    strikes: 1
    table: [{id: small, number: 5}, {id: four-bytes, number: 16909060}]
    steps:
      - send: {type: auth, id: "${number}", password: not-the-password}
      - expect: {type: verdict, id: -1}

  - id: refused/near-miss
    title: "No command runs after ${what}"
    checks: SRCON-7
    requires: ${has_command}
    strikes: 1
    table:
      - {id: last-changed, what: the password with another last character, guess: "${password.last_changed}"}
      - {id: truncated, what: the password without its last character, guess: "${password.truncated}"}
      - {id: longer, what: the password and one character more, guess: "${password}x"}
      - {id: with-a-space, what: the password and a space, guess: "${password} "}
      - {id: other-case, what: the password in other letter case, guess: "${password.other_case}"}
      - {id: transposed, what: the password with two characters swapped, guess: "${password.transposed}"}
      - {id: empty, what: an empty password, guess: ""}
    steps:
      - do: guess
      - do: runs-nothing

  - id: refused/twice
    title: No command runs after two wrong passwords
    checks: SRCON-7
    requires: ${has_command}
    strikes: 2
    steps:
      - {do: guess, with: {guess: not-the-password}, times: 2}
      - do: runs-nothing

  - id: refused/in-one-write
    title: A command in the same write as a wrong password does not run
    checks: SRCON-7
    requires: ${has_command}
    strikes: 1
    steps:
      - rules: [{received: {type: verdict}, drop: true}]
      - send: [{type: auth, id: 5, password: not-the-password}, {type: command, id: 6, body: "${command}"}]
      - do: prints-nothing

  - id: refused/empty
    title: An empty password is refused
    checks: SRCON-18
    strikes: 1
    steps:
      - send: {type: auth, id: 5, password: ""}
      - one_of: [{expect: {type: verdict, id: -1}}, {expect: close}]

  - id: refused/after-a-login
    title: A wrong password ends the login before it
    checks: SRCON-39
    requires: ${has_command}
    strikes: 1
    steps:
      - do: login
      - {do: guess, with: {guess: not-the-password}}
      - do: runs-nothing

  - id: bad-packet
    title: "The server takes a new connection after ${what}"
    checks: SRCON-17
    strikes: 1
    table:
      - {id: size-zero, what: a size of 0, packet: {hex: "00000000"}}
      - {id: size-nine, what: a size of 9, packet: {type: command, size: 9, cut: 1}}
      - {id: size-negative, what: a negative size, packet: {type: command, size: -1}}
      - {id: size-huge, what: a size of 2 GiB, packet: {type: command, size: 2147483647}}
      - {id: unfinished, what: half a packet and a close, packet: {type: command, size: 40}}
      - {id: unfinished-size, what: half a size and a close, packet: {hex: "0a00"}}
      - {id: unknown-type, what: a packet of type 7, packet: {code: 7}}
    steps:
      - {rules: [{received: {}, drop: true}, {event: junk, drop: true}], as: vandal}
      - {send: "${packet}", invalid: true, as: vandal}
      - wait: 200ms
      - {close: half, as: vandal}
      - wait: 100ms
      - {close: reset, as: vandal}
      - {do: login, checks: SRCON-17}
