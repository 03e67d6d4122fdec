protocol: arcus
tests: client
cases:
  - id: example
    title: The agent answers the hello
    steps:
      - send: {type: hello}
      - expect: {type: hello_reply}
