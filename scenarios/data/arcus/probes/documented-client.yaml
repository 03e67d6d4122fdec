protocol: arcus
tests: client
cases:
  - id: probe
    title: The subject is an Arcus agent
    checks: ARCUS-1
    steps:
      - expect: {type: initialization}
