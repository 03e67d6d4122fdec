protocol: source-rcon
tests: server
profile: srcds
groups:
  mirrors:
    - expect: {type: response, id: 9, body: ""}
    - expect: {type: trailer, id: 9}
cases:
  - id: sentinel/alone
    title: A packet of type 0 gets an empty one and a trailer
    checks: SRCON-16
    steps:
      - do: login
      - send: {type: sentinel, id: 9}
      - do: mirrors

  - id: sentinel/after-a-reply
    title: A sentinel sent after the reply is mirrored, and the next command runs
    checks: SRCON-16
    requires: ${has_command}
    steps:
      - do: login
      - do: run
      - send: {type: sentinel, id: 9}
      - do: mirrors
      - {do: run, with: {request_id: 3}}

  - id: sentinel/with-a-command
    title: A sentinel in the same write as a long command is answered after the last part
    checks: SRCON-16
    requires: ${has_long_command}
    steps:
      - do: login
      - send: [{type: command, id: 2, body: "${long_command}"}, {type: sentinel, id: 9}]
      - {expect: {type: response, id: 2, body: {$contains: "${long_output}"}}, join: body, strict: true}
      - do: mirrors
