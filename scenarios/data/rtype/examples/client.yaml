protocol: rtype
tests: client
cases:
  - id: example
    title: The client gets from the lobby into a game
    mock: {}
    steps:
      - call: {op: join}
      - result: {ok: true}
