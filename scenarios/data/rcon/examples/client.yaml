protocol: rcon
tests: client
cases:
  - id: example
    title: A command returns the next line of the log
    steps:
      - do: login
      - call: {op: command, text: status}
      - expect: {type: cmd, text: status}
      - send: {type: log, text: "players: 3"}
      - result: {ok: true, value: "players: 3"}
