protocol: arma3
tests: master
cases:
  - id: probe
    title: The subject is a master server
    checks: ARMA3-34
    steps:
      - send: {type: list_request, filter: \map\netconform-no-such-map}
      - expect: {type: server_list}
