protocol: arcus
tests: client
profile: v2
cases:
  - id: example
    title: The agent answers the hello
    steps:
      - send: {type: hello}
      - expect: {type: hello_reply}
