protocol: arcus
tests: client
cases:
  - id: probe
    title: The subject is an Arcus v2 agent
    checks: ARCUS-14
    steps:
      - send: {type: hello}
      - expect: {type: hello_reply}
