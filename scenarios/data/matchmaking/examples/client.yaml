protocol: matchmaking
tests: client
cases:
  - id: example
    title: The client logs in
    mock: {}
    steps:
      - call: {op: login}
      - result: {ok: true}
