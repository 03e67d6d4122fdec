protocol: rcon
tests: client
cases:
  - id: probe
    title: The subject is an Unturned II RCON client
    checks: RCON-18
    steps:
      - call: {op: login}
      - expect: {type: {$absent: false}}
