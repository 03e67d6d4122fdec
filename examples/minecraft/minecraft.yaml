describes: minecraft
doc: The server list ping of Minecraft Java Edition, from 1.7 on.
endian: be
# The most that a length of three bytes can say, and those three.
max_size: 2097154
checks: MC-1

tcp:
  - {id: length, type: varint32, counts: rest}
  - {id: packet_id, type: varint32}

messages:
  handshake:
    doc: Opens every connection
    from: client
    when: {packet_id: 0}
    seq:
      - {id: protocol_version, type: varint32, default: -1}
      - {id: host, type: str, size: varint32, valid: {max: 255}, default: localhost}
      - {id: port, type: u2, default: 25565}
      - {id: intent, type: varint32, enum: {1: status, 2: login, 3: transfer}}
  status_request:
    doc: It has the id of a handshake, and no fields
    from: client
    when: {packet_id: 0}
  status_response:
    from: server
    when: {packet_id: 0}
    seq:
      - {id: json, type: json, size: varint32, schema: status.schema.json, personal: [sample], checks: MC-3}
  ping:
    from: client
    when: {packet_id: 1}
    seq: &payload
      - {id: payload, type: s8}
  pong:
    from: server
    when: {packet_id: 1}
    seq: *payload

requirements:
  - id: MC-1
    level: MUST
    text: A packet is its length, its id, and exactly the fields of that id.
    basis: &wiki wiki.vg, Server List Ping
  - {id: MC-2, level: MUST, basis: *wiki, text: A status request after a handshake gets a status response.}
  - {id: MC-3, level: MUST, basis: *wiki, text: "The status is a JSON object, whose known keys have their types."}
  - {id: MC-4, level: SHOULD, basis: mcstatus 15.0.1, text: The status has `version` and `players`.}
  - {id: MC-5, level: MUST, basis: *wiki, text: "A ping gets a pong with its payload, whether or not a status request came first."}
  - {id: MC-6, level: SHOULD, basis: *wiki, text: Any protocol version in the handshake gets a status.}
  - {id: MC-7, level: MUST, basis: TCP, text: Packets are handled however they are split or joined.}
  - {id: MC-8, level: MUST, basis: *wiki, text: "A client opens with a handshake for `status`, and then sends a status request or a ping."}
  - {id: MC-9, level: MUST, basis: *wiki, text: "After the status, a client sends a ping or closes."}

groups:
  status:
    - send: [{type: handshake, intent: status}, {type: status_request}]
    - expect: {type: status_response}

probe:
  server:
    - do: status

mock: {server: mock-server.yaml, client: mock-client.yaml}
scenarios: [server.yaml, client.yaml]
