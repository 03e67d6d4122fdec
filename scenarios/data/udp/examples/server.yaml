protocol: udp
tests: server
cases:
  - id: example
    title: The server says nothing to a line that it does not know
    steps:
      - send: {text: "hello\n"}
      - {expect: silence, for: 200ms}
