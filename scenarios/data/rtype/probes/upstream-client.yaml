protocol: rtype
tests: client
cases:
  - id: probe
    title: The subject opens with a lobby request of this profile
    checks: RTYPE-35
    steps:
      - call: {op: join}
      - expect: {$one_of: [{type: list_request, body: ""}, {type: create}, {type: join, port: {$type: integer}}]}
