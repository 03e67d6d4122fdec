protocol: source-rcon
tests: server
profile: minecraft
cases:
  - id: sentinel/alone
    title: A packet of type 0 gets `Unknown request 0`
    checks: SRCON-16
    steps:
      - do: login
      - send: {type: sentinel, id: 9}
      - expect: {type: response, id: 9, body: Unknown request 0}

  - id: sentinel/after-the-first-part
    title: A sentinel sent after the first part is answered after the last
    checks: SRCON-16
    requires: ${has_long_command}
    steps:
      - do: login
      - send: {type: command, id: 2, body: "${long_command}"}
      - expect: {type: response, id: 2}
      - send: {type: sentinel, id: 9}
      - expect: {type: response, id: 9, body: Unknown request 0}
      - {expect: silence, for: "${settle}", without: {id: 2}}
