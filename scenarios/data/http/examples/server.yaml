protocol: http
tests: server
cases:
  - id: example
    title: A path that does not exist gets 404
    steps:
      - send: {method: GET, path: /no-such-path}
      - expect: {status: 404}
