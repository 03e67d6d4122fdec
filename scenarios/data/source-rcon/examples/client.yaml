protocol: source-rcon
tests: client
cases:
  - id: example
    title: A command returns what the server prints
    mock: {}
    steps:
      - do: login
      - call: {op: command, text: echo hello}
      - result: {ok: true, value: hello}
