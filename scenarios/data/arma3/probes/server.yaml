protocol: arma3
tests: server
cases:
  - id: probe
    title: The subject answers Steam queries. Its query port is usually the game's port plus 1
    checks: ARMA3-1
    steps:
      - send: {type: info_request}
      - expect: {type: {$one_of: [info, challenge]}}
