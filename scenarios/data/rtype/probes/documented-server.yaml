protocol: rtype
tests: server
cases:
  - id: probe
    title: The subject answers CONNECT as the document says. The real servers do not; for them, see `--profile`
    checks: RTYPE-28
    steps:
      - send: {type: connect, name: netconform}
      - expect: {type: {$one_of: [ok, ko]}}
