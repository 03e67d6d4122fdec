protocol: rtype
tests: server
cases:
  - id: probe
    title: The subject answers CREATE with this profile's codes
    checks: RTYPE-17
    disruptive: true
    steps:
      - do: host

  # An empty lobby has no reply to give.
  - id: alive
    steps:
      - send: {type: list_request}
