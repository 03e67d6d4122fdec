protocol: arcus
tests: server
cases:
  - id: probe
    title: The subject is an Arcus v2 game
    checks: ARCUS-13
    steps:
      - expect: {type: hello, magic: arc}
