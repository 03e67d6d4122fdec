protocol: tcp
tests: client
cases:
  - id: example
    title: The client speaks first
    steps:
      - expect: {}
