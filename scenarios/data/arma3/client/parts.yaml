protocol: arma3
tests: client
cases:
  - id: split
    title: "${what}"
    checks: "${requirement}"
    table:
      - {id: in-order, what: Three parts are joined, requirement: ARMA3-31, parts: {size: 500}}
      - {id: one-part, what: A split reply of one part is read, requirement: ARMA3-31, parts: {size: 1248}}
      - {id: reversed, what: Parts that come last first are sorted, requirement: ARMA3-31, parts: {size: 500, order: [2, 1, 0]}}
      - {id: duplicate, what: A part that comes twice counts once, requirement: ARMA3-31, parts: {size: 500, order: [0, 0, 1, 2]}}
      - {id: many, what: Twenty parts are joined, requirement: ARMA3-31, parts: {size: 62}}
      - {id: id-bit-15, what: Bit 15 of the id means nothing, requirement: ARMA3-32, parts: {size: 500, id: 0xdab2}}
      - {id: id-bit-30, what: Bit 30 of the id means nothing, requirement: ARMA3-32, parts: {size: 500, id: 0x40000001}}
      - {id: bzip2, what: A compressed reply of one part is read, requirement: ARMA3-32, parts: {compressed: true}}
      - {id: bzip2-in-parts, what: A compressed reply is joined before it is decompressed, requirement: ARMA3-32, parts: {compressed: true, size: 48}}
      - {id: bzip2-sizeless, what: "A compressed reply without a size field, as real servers send it, is read", requirement: ARMA3-32, parts: {compressed: true, layout: sizeless}}
    mock: {}
    rules: [{sending: {type: rules}, patch: {browser: null, rules: "${long_rules}", split: "${parts}"}}]
    steps:
      - {do: reads, with: {op: rules, value: "${long_rules_read}"}}

  - id: split/other-id
    title: A late part of another reply is not joined in
    checks: ARMA3-31
    mock: {}
    rules:
      - sending: {type: rules}
        invalid: true
        reply:
          - {type: rules, rules: "${long_rules}", split: {id: 2, size: 500, order: [0, 1]}}
          - {type: rules, rules: [{key: stale, value: {$repeat: z, times: 1200}}], split: {id: 1, size: 500, order: [1]}}
          - {type: rules, rules: "${long_rules}", split: {id: 2, size: 500, order: [2]}}
    steps:
      - {do: reads, with: {op: rules, value: "${long_rules_read}"}}

  - id: split/players
    title: Players that come in parts are joined, twice running
    checks: ARMA3-31
    mock: {players: {$repeat: [{name: A player with a long name, duration: 5}], times: 40}, split: source, split_size: 500}
    steps:
      - {do: reads-twice, with: {op: players, value: {$len: 40}}}

  - id: split/bzip2-wrong
    title: "A compressed reply with a wrong ${what} gives an error"
    checks: ARMA3-32
    disruptive: true
    table:
      - {id: crc, what: CRC-32, parts: {compressed: true, crc32: 1}}
      - {id: length, what: length, parts: {compressed: true, length: 2000}}
    mock: {}
    rules: [{sending: {type: rules}, patch: {browser: null, rules: "${long_rules}", split: "${parts}"}}]
    steps:
      - {do: refuses, with: {op: rules}}
