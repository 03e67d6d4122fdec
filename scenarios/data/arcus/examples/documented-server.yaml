protocol: arcus
tests: server
cases:
  - id: example
    title: The game says how many players it has
    steps:
      - do: login
      - send: {type: info_request}
      - expect: {type: info_response, payload: {players: {$gte: 0}}}
