protocol: arcus
tests: server
profile: documented

groups:
  info:
    - send: {type: info_request}
    - expect: {type: {$one_of: [info_response, unknown_opcode]}}
      checks: ARCUS-9

cases:
  - id: info/response
    title: An information request gets the six values, and no acknowledgement
    checks: [ARCUS-9, ARCUS-4]
    steps:
      - do: login
      - do: info
      - do: info

  - id: info/implemented
    title: An information request is not declined, and its strings are single lines
    checks: [ARCUS-49, ARCUS-48]
    steps:
      - do: login
      - send: {type: info_request}
      - expect: {type: info_response}
        checks: ARCUS-49

  - id: info/repeated
    title: Twenty information requests in turn get twenty responses
    checks: ARCUS-7
    steps:
      - do: login
      - do: in-step
        times: 20

  - id: info/nothing-unasked
    title: Nothing follows the response
    checks: ARCUS-7
    steps:
      - do: login
      - do: info
      - do: shrugs

  - id: info/after-pause
    title: A request is answered after the connection has been idle for a moment
    checks: ARCUS-7
    steps:
      - do: login
      - wait: 1s
      - do: in-step

  - id: command
    title: "${what} is answered once"
    checks: ARCUS-8
    disruptive: true
    table:
      - {id: allocated, what: An allocation, message: {type: allocated}}
      - {id: metadata-pairs, what: Metadata as pairs, message: {type: metadata, payload: {data: "${pairs}"}}}
      - {id: metadata-strings, what: Metadata as strings, message: {type: metadata, payload: {data: [map, harbor]}}}
      - {id: metadata-empty, what: Metadata with no items, message: {type: metadata, payload: {data: []}}}
      - id: metadata-unicode
        what: Metadata with more bytes than characters
        message: {type: metadata, payload: {data: [{key: motd, value: "Grüße, 東京 🎮"}]}}
      - id: metadata-braces
        what: Metadata with quotes and braces in a string
        message: {type: metadata, payload: {data: [{key: motd, value: '"}]}\'}]}}
      - id: metadata-two-byte-length
        what: Metadata of over 255 bytes
        message: {type: metadata, payload: {data: [{key: motd, value: {$repeat: x, times: 300}}]}}
      - id: metadata-extra-key
        what: Metadata with a key beside `data`
        message: {type: metadata, payload: {source: netconform, data: []}}
      - id: metadata-whitespace
        what: Metadata as indented JSON
        message: {type: metadata, payload_text: "{\n  \"data\": [ ]\n}\n"}
      - id: custom
        what: A custom command
        message: {type: custom_command, payload: {opcode: 7, data: {text: hello}}}
      - id: custom-empty
        what: A custom command with opcode 0 and no data
        message: {type: custom_command, payload: {opcode: 0, data: {}}}
      - id: custom-nested
        what: A custom command with data of every JSON type
        message: {type: custom_command, payload: {data: {list: [1, 2.5, true, null], map: {a: {b: c}}}, opcode: 7}}
    steps:
      - do: login
      - send: ${message}
      - do: answered
      - do: in-step

  - id: command/no-late-response
    title: No second response follows any command
    checks: ARCUS-7
    disruptive: true
    steps:
      - do: login
      - send: {type: metadata, payload: {data: []}}
      - do: answered
      - send: {type: custom_command, payload: {opcode: 7, data: {}}}
      - do: answered
      - send: {type: allocated}
      - do: answered
      - do: shrugs

  - id: command/allocated-twice
    title: A second allocation is answered too
    checks: ARCUS-8
    disruptive: true
    steps:
      - do: login
      - send: {type: allocated}
      - do: answered
      - send: {type: allocated}
      - do: answered

  - id: command/soft-stop
    title: "A soft stop ${what} is answered before the game stops"
    checks: ARCUS-8
    stops: true
    table:
      - {id: plain, what: with an hour to spare, payload: {timeout: 3600}}
      - {id: extra-key, what: with a key beside `timeout`, payload: {reason: patch, timeout: 3600}}
    steps:
      - do: login
      - send: {type: soft_stop, payload: "${payload}"}
      - do: answered
      - {do: shrugs, checks: ARCUS-7}

  - id: undefined
    title: "Opcode ${opcode}, ${what}, gets `unknown_opcode`"
    checks: ARCUS-10
    disruptive: true
    table:
      - {id: zero, opcode: 0x00, what: the lowest, payload: null}
      - {id: neighbour, opcode: 0x31, what: next to a defined one, payload: null}
      - {id: high-bit, opcode: 0xa0, what: a defined one with the top bit set, payload: null}
      - {id: highest, opcode: 0xff, what: the highest, payload: null}
      - {id: with-payload, opcode: 0x45, what: with a payload to skip, payload: {data: [{key: a, value: b}]}}
    steps:
      - do: login
      - send: {opcode: "${opcode}", payload: "${payload}"}
        invalid: true
      - expect: {type: unknown_opcode}
      - do: in-step
