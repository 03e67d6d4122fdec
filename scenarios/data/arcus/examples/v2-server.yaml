protocol: arcus
tests: server
profile: v2
cases:
  - id: example
    title: The game reports its status after the handshake
    steps:
      - do: handshake
      - any_order: [{type: instance_status}, {type: live_state}]
