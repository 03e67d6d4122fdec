protocol: http
tests: client
cases:
  - id: example
    title: The client asks for the root
    steps:
      - expect: {method: GET, path: /}
      - send: {status: 200, text: hello}
