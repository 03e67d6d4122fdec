protocol: rtype
tests: client
cases:
  - id: probe
    title: The subject opens with a lobby request of this profile
    checks: RTYPE-37
    steps:
      - call: {op: join}
      - expect: {$one_of: [{type: connect, name: {$absent: false}}, {type: list_request}, {type: create, body: ""}]}
