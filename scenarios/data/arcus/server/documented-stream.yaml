protocol: arcus
tests: server
profile: documented
cases:
  - id: split
    title: "An initialization is read when cut ${what}"
    checks: ARCUS-12
    table:
      - {id: header, what: inside the header, at: [3], gap: 150ms}
      - {id: length, what: inside the length, at: [6], gap: 150ms}
      - {id: after-header, what: between header and payload, at: [8], gap: 150ms}
      - {id: payload, what: inside the payload, at: [13], gap: 150ms}
      - {id: every-byte, what: after every byte, at: 1, gap: 10ms}
    steps:
      - send: {type: initialization, payload: {password: "${password}"}}
        split: ${at}
        gap: ${gap}
      - expect: {type: acknowledged}

  - id: split/character
    title: A payload is read when cut inside a character
    checks: ARCUS-12
    disruptive: true
    steps:
      - do: login
      - send: {type: metadata, payload: {data: ["🎮"]}}
        split: [20]
        gap: 150ms
      - do: answered

  - id: split/large
    title: A payload of 70,000 bytes, more than one read holds, is read whole
    checks: ARCUS-12
    disruptive: true
    steps:
      - do: login
      - send: {type: metadata, payload: {data: [{key: motd, value: {$repeat: x, times: 70000}}]}}
      - do: answered

  - id: joined/login-and-request
    title: A request is read from the same write as the initialization
    checks: ARCUS-12
    steps:
      - send: [{type: initialization, payload: {password: "${password}"}}, {type: info_request}]
      - expect: {type: acknowledged}
      - expect: {type: {$one_of: [info_response, unknown_opcode]}}

  - id: joined/in-order
    title: Different requests in one write are answered in order
    checks: ARCUS-12
    disruptive: true
    steps:
      - do: login
      - send: [{opcode: 0x7f}, {type: info_request}, {type: metadata, payload: {data: []}}, {opcode: 0x7f}]
        invalid: true
      - expect: {type: unknown_opcode}
      - expect: {type: {$one_of: [info_response, unknown_opcode]}}
      - do: answered
      - expect: {type: unknown_opcode}

  - id: joined/one-and-a-half
    title: A write that holds one request and part of the next loses neither
    checks: ARCUS-12
    steps:
      - do: login
      - send: [{type: info_request}, {type: info_request}]
        split: [11]
        gap: 150ms
      - do: info-answered
        times: 2

  - id: joined/fifty
    title: Fifty requests in one write get fifty responses
    checks: ARCUS-12
    disruptive: true
    steps:
      - do: login
      - send: {$repeat: [{type: info_request}], times: 50}
      - do: info-answered
        times: 50

  # The document leaves the reaction open, so only survival is judged.
  - id: survives
    title: "The game survives ${what}"
    checks: ARCUS-50
    disruptive: true
    table:
      - {id: bad-json, what: malformed JSON, message: {type: metadata, payload_text: '{"data":'}}
      - {id: not-utf8, what: a payload that is not UTF-8, message: {type: metadata, payload_hex: "ff fe 80"}}
      - {id: scalar-root, what: a payload that is a number, message: {type: metadata, payload: 5}}
      - {id: no-payload, what: a command without its payload, message: {type: custom_command}}
      - {id: wrong-type, what: a key of the wrong type, message: {type: custom_command, payload: {opcode: x, data: []}}}
      - {id: deep, what: "JSON nested 60,000 deep", message: {type: metadata, payload_text: {$repeat: "[", times: 60000}}}
      - {id: other-version, what: a packet of another version, message: {type: info_request, version: 2}}
      - {id: response, what: a response sent as a request, message: {type: acknowledged}}
      - {id: second-login, what: a second initialization, message: {type: initialization, payload: {password: "${password}"}}}
      - {id: four-gib, what: a length of 4 GiB, message: {type: metadata, length: 0xffffffff}}
      - {id: cut-payload, what: a close inside a payload, message: {type: metadata, length: 64, payload_text: '{"data"'}}
      - {id: cut-header, what: a close inside a header, message: {hex: "01 01 20"}}
    steps:
      - do: login
      - rules: [{received: {}, drop: true}]
      - send: ${message}
        invalid: true
      - do: shrugs
      - close: fin
      - wait: 300ms
      - connect: new
      - do: login
        checks: ARCUS-50

groups:
  info-answered:
    - expect: {type: {$one_of: [info_response, unknown_opcode]}}
