protocol: arma3
tests: client
cases:
  - id: probe
    title: The subject sends Steam queries
    checks: ARMA3-38
    steps:
      - call: {op: info}
      - expect: {type: {$absent: false}}
