protocol: rtype
tests: client
cases:
  - id: form
    title: What it sends on its way into a game has the header, the layout and the checksums
    checks: [RTYPE-1, RTYPE-2, RTYPE-3, RTYPE-4]
    mock: {}
    steps:
      - {do: enters, checks: "${entering}"}

  - id: accepts
    title: "It gets into a game when the lobby's replies ${what}"
    checks: "${requirement}"
    table:
      - {id: padding, what: have padding that is not zero, requirement: RTYPE-5, rule: {sending: {}, patch: {padding: ff7f01}}}
      - {id: literals, what: are not compressed, requirement: RTYPE-5, rule: {sending: {}, patch: {compress: false}}}
      - {id: byte-by-byte, what: come a byte at a time, requirement: RTYPE-6, rule: {sending: {}, split: 1, gap: 2ms}}
      - {id: after-the-header, what: are cut after the header, requirement: RTYPE-6, rule: {sending: {}, split: [8]}}
      - id: joined
        what: share a write with another event
        requirement: RTYPE-6
        rule: {received: {type: {$one_of: [create, join]}}, keep: true, reply: {action: UNKNOWN}}
      - id: after-a-corrupt-one
        what: follow a corrupt event
        requirement: RTYPE-8
        rule: {received: {type: {$one_of: [create, join]}}, keep: true, invalid: true, reply: {action: UNKNOWN, wrong_checksum: block}}
      - id: after-an-unknown-code
        what: follow an event with an unknown code
        requirement: RTYPE-9
        rule: {received: {type: {$one_of: [create, join]}}, keep: true, invalid: true, reply: {code: 200, body: "1 2"}}
    mock: {}
    rules: ["${rule}"]
    steps:
      - do: enters

  - id: corrupt/joined
    title: "A JOINED whose checksum of `${id}` is wrong does not lead into a game"
    checks: RTYPE-7
    stops: true
    table: [{id: block}, {id: block_size}, {id: size}, {id: action}]
    mock: {}
    rules: [{sending: {type: joined}, patch: {wrong_checksum: "${id}"}}]
    steps:
      - call: {op: join}
      - {expect: {type: {$one_of: [create, join]}}, within: "${entry}"}
      - {expect: silence, for: "${timeout}", without: {type: ready}}
