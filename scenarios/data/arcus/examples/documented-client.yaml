protocol: arcus
tests: client
cases:
  - id: example
    title: The agent logs in first
    steps:
      - expect: {type: initialization}
