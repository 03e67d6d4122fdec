protocol: battleye
tests: client
mock: ${forgiving_game}
cases:
  - id: command/text
    title: "A command ${what} is sent unchanged, and its reply returned"
    checks: [BE-33, BE-4]
    table:
      - {id: plain, what: of a few words, text: A Reply}
      - {id: punctuation, what: with quotes and runs of spaces, text: 'say -1 "a;  b" 100% \n'}
      - {id: long, what: of 1000 bytes, text: {$repeat: "0123456789", times: 100}}
    steps:
      - do: login
      - {do: ask, checks: BE-33}
      - {expect: {type: command, text: "echo ${text}"}, checks: BE-33}
      - {do: still-in-step, checks: BE-23}

  - id: sequence
    title: "${what}"
    checks: BE-22
    table:
      - {id: advances, what: The sequence starts at 0 and advances, pairs: 2}
      - {id: wraps, what: The sequence goes from 255 to 0, pairs: 150}
    mock: {sequences: strict}
    steps:
      - do: login
      - {do: two, times: "${pairs}"}

  - id: reply/empty
    title: An empty reply is returned as empty
    checks: BE-29
    mock: {commands: [{name: echo, output: "{arguments}"}, {name: noop}]}
    steps:
      - do: warm-up
      - call: {op: command, text: noop}
      - result: {ok: true, value: {$one_of: ["", "Processing Command: noop"]}}
      - {do: still-in-step, checks: BE-23}

  - id: reply/after-a-message
    title: A message that overtakes a reply is kept out of it
    checks: BE-23
    rules: [{received: "${request}", delay: 150ms}]
    steps: &undisturbed
      - do: warm-up
      - do: ask
      - do: still-in-step

  - id: reply/other-sequence
    title: A reply with a sequence that no command has had is not returned, now or later
    checks: BE-23
    rules:
      - received: {type: command, text: echo the reply, sequence: {$lt: 2}}
        keep: true
        reply: [{type: reply, sequence: 200, text: forged}, {type: reply, sequence: 2, text: forged}]
      - {received: "${request}", keep: true, reply: {type: reply, sequence: 200, text: forged}}
    steps: *undisturbed

  - id: bad-header
    title: "A reply ${what} is ignored, and the good one after it returned"
    checks: BE-3
    table:
      - {id: checksum, what: with one bit of its checksum wrong, crc: flipped, more: ""}
      - {id: big-endian, what: with a big-endian checksum, crc: big_endian, more: ""}
      - {id: two-in-one, what: with another packet in its datagram, crc: flipped, more: 4245ef822444ff010162}
    rules:
      - received: ${request}
        keep: true
        reply: {type: reply, sequence: "${sequence}", text: forged, crc: "${crc}", extra_hex: "${more}"}
        invalid: true
    steps: *undisturbed

  - id: bad-header
    title: "A reply ${what} is ignored, and the good one after it returned"
    checks: BE-3
    table:
      - {id: magic, what: that starts with `be`, magic: "6265", separator: 255}
      - {id: separator, what: with fe for ff, magic: "4245", separator: 254}
    rules:
      - received: ${request}
        keep: true
        reply: {type: reply, sequence: "${sequence}", text: forged, magic_hex: "${magic}", separator: "${separator}"}
        invalid: true
    steps: *undisturbed

  - id: junk
    title: "${what} before a reply does no harm"
    checks: BE-5
    table:
      - {id: short, what: Half a header, packet: {hex: 42453c7c4b}}
      - {id: no-type, what: A header without a type, packet: {type: reply, cut: 2}}
      - {id: no-sequence, what: A message without a sequence, packet: {type: message, cut: 1}}
      - {id: no-index, what: A part without an index, packet: {type: reply_part, sequence: 1, count: 2, cut: 1}}
      - {id: unknown-type, what: A datagram of type 3, packet: {code: 3, text: x}}
    rules: [{received: "${request}", keep: true, reply: "${packet}", invalid: true}]
    steps: *undisturbed

  - id: lost/request
    title: A lost command is reported, or sent again and its answer accepted
    checks: BE-28
    rules: [{received: "${request}", times: 1, drop: true}]
    steps:
      - do: warm-up
      - call: {op: command, text: echo the reply}
      - do: accepts-or-reports
      - do: next-or-fail

  - id: lost/always
    title: A command that is never answered is reported
    checks: BE-28
    stops: true
    rules: [{received: "${request}", drop: true}]
    steps:
      - do: warm-up
      - call: {op: command, text: echo the reply}
      - {result: {ok: false}, within: "${patience}"}
      - do: next-or-fail

  - id: lost/late
    title: A reply that takes 1.3 s is accepted, by a client that has asked again too
    checks: BE-28
    rules:
      - {received: "${request}", times: 1, delay: 1300ms}
      - {sending: {type: message, text: {$contains: echo the reply}}, times: 1, delay: 1300ms}
    steps:
      - do: warm-up
      - call: {op: command, text: echo the reply}
      - expect: {type: command, text: echo the reply}
      - do: accepts-or-reports
      - do: next-or-fail

groups:
  two:
    - do: ask
    - do: still-in-step
