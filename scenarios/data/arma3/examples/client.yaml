protocol: arma3
tests: client
cases:
  - id: example
    title: The client reads the server's name
    mock: {name: Example}
    steps:
      - call: {op: info}
      - result: {ok: true, value: {name: Example}}
