protocol: source-rcon
tests: client
cases:
  - id: probe
    title: The subject is a Source RCON client
    checks: SRCON-19
    steps:
      - call: {op: login}
      - expect: {}
