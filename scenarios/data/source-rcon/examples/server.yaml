protocol: source-rcon
tests: server
cases:
  - id: example
    title: A command that does not exist gets a reply
    steps:
      - do: login
      - send: {type: command, id: 5, body: no_such_command}
      - expect: {type: response}
