protocol: source-rcon
tests: server
profile: squad
cases:
  - id: sentinel/empty-command
    title: An empty command gets two empty packets and the stray bytes
    checks: SRCON-41
    steps:
      - do: login
      - send: {type: command, id: 9}
      - expect: {type: response, id: 9, body: ""}
      - expect: {type: response, id: 9, body: ""}
      - expect: {type: stray}
