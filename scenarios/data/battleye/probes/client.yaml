protocol: battleye
tests: client
cases:
  - id: probe
    title: The subject is a BattlEye RCon client
    checks: BE-19
    steps:
      - call: {op: login}
      - expect: {}
