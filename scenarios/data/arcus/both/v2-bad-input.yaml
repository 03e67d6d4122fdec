protocol: arcus
tests: [server, client]
profile: v2
disruptive: true
cases:
  - id: closes
    title: "${what} closes the connection"
    checks: ${checks}
    table:
      - {id: flags, checks: ARCUS-29, what: A flag, message: {type: health, flags: 1}}
      - {id: top-flag, checks: ARCUS-29, what: The highest flag, message: {type: health, flags: 0x80}}
      - {id: opcode-zero, checks: ARCUS-29, what: Opcode 0, message: {opcode: 0}}
      - {id: opcode-undefined, checks: ARCUS-29, what: An undefined opcode, message: {opcode: 0x99}}
      - {id: opcode-acknowledged, checks: ARCUS-29, what: The other dialect's acknowledgement, message: {opcode: 0x10}}
      - {id: length-over, checks: ARCUS-29, what: A length one over the limit, message: {type: "${pairs_type}", length: 131061}}
      - {id: length-four-gib, checks: ARCUS-29, what: A length of 4 GiB, message: {type: "${pairs_type}", length: 0xffffffff}}
      - id: length-little-endian
        checks: ARCUS-29
        what: A little-endian length
        message: {type: "${pairs_type}", length: 0x0b000000, payload: {data: []}}
      - {id: json-cut-short, checks: ARCUS-30, what: JSON that is cut short, message: {type: "${pairs_type}", payload_text: '{"data":'}}
      - {id: json-trailing, checks: ARCUS-30, what: Text after the JSON, message: {type: "${pairs_type}", payload_text: '{"data":[]}x'}}
      - {id: json-blank, checks: ARCUS-30, what: A payload of spaces, message: {type: "${pairs_type}", payload_text: "  "}}
      - {id: json-on-health, checks: ARCUS-30, what: Malformed JSON on a health frame, message: {type: health, payload_text: x}}
    steps:
      - do: handshake
      - send: ${message}
        invalid: true
      - expect: close

  - id: survives
    title: "`${pairs_type}` is survived with ${what}"
    checks: ${checks}
    table:
      - {id: no-payload, checks: ARCUS-30, what: no payload, text: ""}
      - {id: data-missing, checks: ARCUS-30, what: no `data`, text: "{}"}
      - {id: data-object, checks: ARCUS-30, what: an object as `data`, text: '{"data":{}}'}
      - {id: root-number, checks: ARCUS-37, what: a number as its payload, text: "5"}
      - {id: root-array, checks: ARCUS-37, what: an array as its payload, text: "[]"}
      - {id: root-null, checks: ARCUS-37, what: null as its payload, text: "null"}
      - id: deep
        checks: ARCUS-38
        what: arrays nested 60,000 deep
        text: {$join: ['{"data":', {$repeat: "[", times: 60000}, {$repeat: "]", times: 60000}, "}"]}
    steps:
      - do: handshake
      - send: {type: "${pairs_type}", payload_text: "${text}"}
        invalid: true
      - do: shrugs

  - id: stalled-payload/health
    title: Health frames go on, or the connection is closed, while a payload is incomplete
    checks: ARCUS-36
    steps:
      - do: stall
      # The first wait uses up the frames that were sent before the stall was read.
      - one_of:
          - {expect: close}
          - - {expect: silence, for: "${settle}"}
            - one_of:
                - {expect: {}, timer: 31s, within: 1s}
                - {expect: close, timer: 31s, within: 1s}
      - close: reset

  - id: stalled-payload/then-close
    title: A peer that closes inside a payload does not prevent the next session
    checks: ARCUS-36
    steps:
      - do: stall
      - one_of:
          - {expect: close}
          - {expect: silence, for: "${settle}"}
      - close: fin
      - {do: new-session, checks: ARCUS-36}

groups:
  stall:
    - do: bare-handshake
    - {expect: silence, for: "${settle}", checks: ARCUS-25}
    - send: {type: "${pairs_type}", length: 64, payload_text: '{"data":'}
      invalid: true
