protocol: minecraft.yaml
tests: server
cases:
  - id: status
    title: A status request gets the status
    checks: [MC-1, MC-2, MC-3, MC-4]
    steps:
      - do: status

  - id: version
    title: A client of version ${version} gets the status
    checks: MC-6
    table: [{id: old, version: 47}, {id: future, version: 100000}]
    steps:
      - send: [{type: handshake, protocol_version: "${version}"}, {type: status_request}]
      - expect: {type: status_response}

  - id: ping
    title: The pong repeats the payload ${payload}
    checks: MC-5
    table:
      - {id: small, payload: 7}
      - {id: largest, payload: 9223372036854775807}
      - {id: negative, payload: -2}
    steps:
      - do: status
      - send: {type: ping, payload: "${payload}"}
      - expect: {type: pong, payload: "${payload}"}

  - id: ping/first
    title: A ping needs no status request before it
    checks: MC-5
    steps:
      - send: [{type: handshake}, {type: ping, payload: 7}]
      - expect: {type: pong, payload: 7}

  - id: split
    title: Packets that come a byte at a time are answered
    checks: MC-7
    steps:
      - {send: [{type: handshake}, {type: status_request}], split: 1}
      - expect: {type: status_response}
