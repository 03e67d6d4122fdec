endpoints: [tcp]
# A game has one agent, so two cases cannot share it.
exclusive: true
secret_fields: [password]
derived_fields: [length]
usual_profile: v2
settings:
  timeout: {duration: 5s, about: How long a reply may take where a step has no `within`}
  settle: {duration: 1s, about: How long a case watches for a reaction that must not come}
  players: {integer: 3, max: 2147483647, about: "Mock game: players online"}
  max_players: {integer: 16, max: 2147483647, about: "Mock game: player slots"}
  name: {text: Mock game, about: "Mock game: server name"}
  map: {text: harbor, about: "Mock game: map"}
  mode: {text: ctf, about: "Mock game: game mode"}
  version: {text: 1.0.0, about: "Mock game: build version"}
  round_time: {duration: 5m, about: "Mock game: how long a soft stop waits for the round to end while there are players"}
  reconnect_delay: {duration: 1s, about: "Mock agent: pause before it connects again"}
profiles:
  documented:
    fields:
      tcp:
        type: text
        version: integer
        flags: integer
        opcode: integer
        reserved: integer
        length: integer
        payload: any
        payload_text: text
        payload_hex: hex
    framing: {tcp: ARCUS-4}
    settings:
      password: {text: letmein42, about: The password that the agent sends in `initialization`}
      byte_order: {choice: [little, big], probed: true, about: Byte order of the length field}
      max_payload: {integer: 1048576, max: 16777216, about: "The largest payload that netconform reads, in bytes"}
      poll_interval: {duration: 5s, about: "Mock agent: time between information requests"}
  v2:
    fields:
      tcp:
        type: text
        magic: text
        version: integer
        padding: integer
        flags: integer
        opcode: integer
        reserved: integer
        id: integer
        length: integer
        payload: any
        payload_text: text
        payload_hex: hex
    framing: {tcp: ARCUS-20}
    connecting_disrupts: any connection to an Arcus v2 game evicts its real agent
    unsolicited:
      server: [health, live_state, instance_status, reverse_metadata]
      client: [health, soft_stop, metadata, custom_command, host_information, allocated, instance_information]
    settings:
      status: {integer: 4, min: 3, max: 5, about: "Mock game: instance status at start (3 starting, 4 online, 5 allocated)"}
      health_interval: {duration: 5s, about: "Mocks: time between health frames"}
      silence_limit: {duration: 20s, about: "Mocks: how long a peer may be silent"}
      handshake_limit: {duration: 1s, about: "Mocks: how long a peer may take over the handshake"}
