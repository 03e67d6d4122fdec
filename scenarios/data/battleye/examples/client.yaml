protocol: battleye
tests: client
cases:
  - id: example
    title: A command is sent as it was given
    mock: {}
    steps:
      - do: login
      - call: {op: command, text: players}
      - expect: {type: command, text: players}
      - result: {ok: true}
