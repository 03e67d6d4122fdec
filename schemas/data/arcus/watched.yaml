# What a conversation shows in full, by role: each requirement with the message types that exercise it.
client:
  <<: &both {ARCUS-4: any, ARCUS-20: &frames [health, soft_stop, metadata, custom_command, allocated, live_state], ARCUS-21: *frames, ARCUS-22: *frames, ARCUS-48: any, ARCUS-52: *frames}
  ARCUS-5: any
  ARCUS-6: [soft_stop, metadata, custom_command]
server: *both
beside_mock:
  client: {ARCUS-1: initialization}
