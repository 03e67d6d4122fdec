protocol: rcon
tests: server
cases:
  - id: example
    title: A client that has logged in is answered a PING
    steps:
      - do: login
      - send: {type: ping}
      - expect: {type: pong}
