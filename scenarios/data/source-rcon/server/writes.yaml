protocol: source-rcon
tests: server
disruptive: true
rules: ["${drop_chatter}"]
vars:
  request: {type: command, id: 2, body: "${command}"}
cases:
  - id: split/login
    title: "A login is read when it is cut ${where}"
    checks: SRCON-13
    table: &cuts
      - {id: in-size, where: inside its size, at: [2]}
      - {id: after-size, where: after its size, at: [4]}
      - {id: in-id, where: inside its id, at: [6]}
      - {id: after-header, where: before its body, at: [12]}
      - {id: in-body, where: inside its body, at: [13]}
      - {id: every-byte, where: after every byte, at: 1}
    steps:
      - {send: {type: auth, password: "${password}"}, split: "${at}", gap: 30ms}
      - expect: {type: verdict, id: {$not: -1}}

  - id: split/command
    title: "A command is read when it is cut ${where}"
    checks: SRCON-13
    requires: ${has_command}
    table: *cuts
    steps:
      - do: login
      - {send: "${request}", split: "${at}", gap: 30ms}
      - {expect: "${ran}", join: body}
      - {do: run, with: {request_id: 3}}

  - id: split/command/between-nuls
    title: A command is read when it is cut between its two NULs
    checks: SRCON-13
    requires: ${has_command}
    steps:
      - do: login
      - {send: {type: command, id: 2, body: "${command}", cut: 1}, invalid: true}
      - wait: 100ms
      - send: {hex: "00"}
      - {expect: "${ran}", join: body}
      - {do: run, with: {request_id: 3}}

  - id: joined
    title: "${count} commands in one write are all answered"
    checks: SRCON-14
    requires: ${has_command}
    table: [{id: two, count: 2}, {id: ten, count: 10}]
    steps:
      - do: login
      - send: {$repeat: ["${request}"], times: "${count}"}
      - {do: prints, times: "${count}"}

  - id: joined/with-a-start
    title: A command is answered when the start of the next is in its write
    checks: SRCON-14
    requires: ${has_command}
    steps:
      - do: login
      - {send: ["${request}", {type: command, id: 3, body: "${command}", cut: 2}], invalid: true}
      - do: prints
      - send: {hex: "0000"}
      - do: prints

groups:
  prints:
    - {expect: "${ran}", join: body}
