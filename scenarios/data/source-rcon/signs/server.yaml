protocol: source-rcon
tests: server
cases:
  - id: turns-a-command-away
    steps:
      - send: {type: command}
      - {expect: {}, within: 1s}

  - id: judges-a-password
    strikes: 1
    steps:
      - send: {type: auth, password: "${password}"}
      - {expect: {type: verdict}, within: 1s}
