protocol: battleye
tests: server
cases:
  - id: example
    title: A keep-alive is answered with its sequence
    steps:
      - do: login
      - send: {type: command, sequence: 0}
      - expect: {type: reply, sequence: 0}
