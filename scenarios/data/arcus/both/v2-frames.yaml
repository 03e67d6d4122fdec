# Framing is the same in both directions. `pairs_type` and `own_frame` come from each role's library.
protocol: arcus
tests: [server, client]
profile: v2
disruptive: true
cases:
  - id: frames/valid
    title: Every frame of a session has the right header, opcode and payload
    checks: [ARCUS-20, ARCUS-21, ARCUS-22, ARCUS-52]
    disruptive: false
    steps:
      - do: handshake
      - {expect: silence, timer: 12s, checks: ARCUS-25}

  - id: accepts/id
    title: "A frame is accepted with ${what}"
    checks: ARCUS-27
    disruptive: false
    table:
      - {id: four-bytes, what: an id that fills four bytes, frames: [{type: health, id: 0x01020304}]}
      - {id: largest, what: the largest id, frames: [{type: health, id: 0xffffffff}]}
      - {id: repeated, what: the id of the one before, frames: [{type: health, id: 7}, {type: health, id: 7}]}
      - {id: falling, what: a lower id than the one before, frames: [{type: health, id: 900}, {type: health, id: 3}]}
    steps:
      - do: handshake
      - send: ${frames}
      - do: accepted

  - id: accepts/pairs
    title: "`${pairs_type}` is accepted with ${what}"
    checks: ARCUS-27
    table:
      - {id: plain, what: three pairs, text: '{"data":[{"key":"map","value":"a"},{"key":"mode","value":"b"},{"key":"type","value":"c"}]}'}
      - {id: none, what: no pairs, text: '{"data":[]}'}
      - {id: unknown-key, what: a key beside `data`, text: '{"source":"netconform","data":[]}'}
      - {id: whitespace, what: indented JSON, text: "{\n\t\"data\" : [ ]\r\n}\n"}
      - {id: unicode, what: more bytes than characters, text: '{"data":[{"key":"motd","value":"Grüße, 東京 🎮"}]}'}
      - {id: escapes, what: JSON escapes, text: '{"data":[{"key":"motd","value":"\"}]}\\\n\u00e9\ud83c\udfae"}]}'}
      - id: nested
        what: an unknown key nested 20 deep
        text: {$join: ['{"data":[],"extra":', {$repeat: "[", times: 20}, {$repeat: "]", times: 20}, "}"]}
      - id: two-byte-length
        what: a payload of over 255 bytes
        text: {$join: ['{"data":[{"key":"motd","value":"', {$repeat: x, times: 300}, '"}]}']}
      - id: many
        what: a thousand pairs
        text: {$join: ['{"data":[', {$repeat: '{"key":"k","value":"v"},', times: 999}, '{"key":"k","value":"v"}]}']}
      - id: largest
        what: the largest payload, 131060 bytes
        text: {$join: ['{"data":[{"key":"motd","value":"', {$repeat: x, times: 131024}, '"}]}']}
    steps:
      - do: handshake
      - send: {type: "${pairs_type}", payload_text: "${text}"}
      - do: accepted

  - id: split
    title: "A frame is read when cut ${what}"
    checks: ARCUS-28
    table:
      - {id: header, what: after its opcode, at: [2], gap: 250ms}
      - {id: length, what: inside its length, at: [10], gap: 250ms}
      - {id: after-header, what: between header and payload, at: [12], gap: 250ms}
      - {id: character, what: inside a character, at: [43], gap: 250ms}
      - {id: every-byte, what: after every byte, at: 1, gap: 10ms}
    steps:
      - do: handshake
      - send: {type: "${pairs_type}", payload: {data: [{key: k, value: "🎮"}]}}
        split: ${at}
        gap: ${gap}
      - do: still-in-step

  - id: joined/several
    title: Several frames are read from one write
    checks: ARCUS-28
    steps:
      - do: handshake
      - send: {$repeat: [{type: "${pairs_type}", payload: {data: "${pairs}"}}, {type: health}], times: 4}
      - do: still-in-step

  - id: joined/one-and-a-half
    title: A write that holds one frame and part of the next loses neither
    checks: ARCUS-28
    steps:
      - do: handshake
      - send: [{type: health}, {type: "${pairs_type}", payload: {data: "${pairs}"}}]
        split: [17]
        gap: 250ms
      - do: still-in-step

  - id: joined/last-is-read
    title: The last of several frames in one write is read
    checks: ARCUS-28
    steps:
      # The only frame with a visible effect is a bad one, so this first learns whether it has one.
      - do: handshake
      - {expect: silence, timer: 300ms, checks: ARCUS-25}
      - {send: {type: health, flags: 1}, invalid: true}
      - one_of:
          - [{expect: silence, for: "${settle}"}, {skip: "the subject does not close on a bad frame, so nothing shows what it has read"}]
          - - expect: close
            - do: new-session
            - {expect: silence, timer: 300ms, checks: ARCUS-25}
            - {send: [{type: health}, {type: health}, {type: health, flags: 1}], invalid: true}
            - {expect: close, within: 3s}

  - id: joined/burst
    title: A hundred frames in one write do not close the connection
    checks: ARCUS-31
    steps:
      - do: handshake
      - send: {$repeat: [{type: "${pairs_type}", payload: {data: "${pairs}"}}], times: 100}
      - do: accepted

  - id: ignores
    title: "${what} is ignored"
    checks: ARCUS-32
    table:
      - {id: reserved, what: A value in the reserved bytes, message: {type: health, reserved: 0x0102}}
      - {id: wrong-direction, what: An opcode of the wrong direction, message: "${own_frame}"}
      - {id: hello-reply, what: A hello reply after the handshake, message: {type: hello_reply}}
    steps:
      - do: handshake
      - send: ${message}
        invalid: true
      - do: accepted

  - id: lenient
    title: "A frame is accepted with ${what}"
    checks: ARCUS-46
    table:
      - {id: bom, what: a byte order mark, message: {type: "${pairs_type}", payload_text: "\uFEFF{\"data\":[]}"}}
      - {id: nul, what: a trailing NUL, message: {type: "${pairs_type}", payload_text: "{\"data\":[]}\0"}}
      - {id: not-utf8, what: invalid UTF-8 in a string, message: {type: "${pairs_type}", payload_hex: 7b2264617461223a5b5d2c2278223a22ff227d}}
      - {id: id-zero, what: id 0, message: {type: health, id: 0}}
      - {id: health-payload, what: JSON on a health frame, message: {type: health, payload: {ok: true}}}
    steps:
      - do: handshake
      - send: ${message}
        invalid: true
      - do: accepted

  - id: mirrored-id
    title: A frame that follows `${pairs_type}` carries its id
    checks: ARCUS-47
    steps:
      - do: handshake
      - send: {type: "${pairs_type}", id: 7654321, payload: {data: "${pairs}"}}
      - expect: {id: 7654321}
        within: ${settle}

groups:
  # A reader that has lost its place takes this frame for junk, and closes.
  still-in-step:
    - send: {type: "${pairs_type}", payload: {data: "${pairs}"}}
    - do: accepted
