protocol: rtype
tests: server
disruptive: true
retry: true
groups:
  still-serves:
    - wait: 100ms
    - {do: greet, as: next}
    - {send: {type: list_request}, as: next}
    - {expect: "${listed}", as: next}

  # On a connection of its own, which the server may answer or close as it likes.
  survives-on-tcp:
    - do: host
    - {rules: [{received: {}, drop: true}], as: vandal}
    - {send: "${bad}", invalid: true, as: vandal}
    - do: still-serves

  survives-on-udp:
    - do: fly
    - {rules: [{received: {}, drop: true}], via: udp}
    - {send: "${bad}", invalid: true, via: udp}
    - do: still-serves
cases:
  - id: sizes/tcp
    title: "The lobby survives ${what}"
    checks: RTYPE-10
    table:
      - {id: length-zero, what: a header with length 0, bad: {hex: c8000000 00000000}}
      - {id: length-short, what: a length of less than its event's, bad: {type: create, length: 12}}
      - {id: length-long, what: a length that the stream never reaches, bad: {type: create, length: 5000}}
      - {id: length-huge, what: a length of 2 GiB, bad: {type: create, length: 0x7fffffff}}
      - {id: block-size-huge, what: a block size far past the event's end, bad: {type: create, block_size: 0x7fffff00}}
      - {id: block-size-negative, what: a negative block size, bad: {type: create, block_size: -1}}
      - {id: size-negative, what: a negative text size, bad: {type: create, size: -5}}
      - {id: size-large, what: a text size of 64 MiB, bad: {type: create, size: 0x4000000}}
      - {id: text, what: an HTTP request, bad: {hex: 474554202f20485454502f312e310d0a0d0a}}
    steps:
      - do: survives-on-tcp

  - id: sizes/udp
    title: "A game survives ${what}"
    checks: RTYPE-10
    table:
      - {id: empty, what: an empty datagram, bad: {hex: ""}}
      - {id: one-byte, what: a datagram of one byte, bad: {hex: "07"}}
      - {id: cut, what: an event without its last checksums, bad: {type: up, cut: 9}}
      - {id: trailing-bytes, what: bytes after an event, bad: {type: up, extra_hex: deadbeef}}
      - {id: block-size-huge, what: a block size far past the datagram's end, bad: {type: up, block_size: 0x7fffff00}}
      - {id: size-negative, what: a negative text size, bad: {type: up, size: -5}}
      - {id: size-small, what: a block that expands past its text size, bad: {type: up, size: 1}}
      - {id: bad-match, what: an LZ4 match before the start of the text, bad: {type: up, block: 1f41ffff00, size: 30}}
      - {id: no-nul, what: a text without its NUL, bad: {type: ping, body: xx, nul: false}}
      - {id: oversize, what: a datagram of 4 KiB, bad: {type: ping, body: {$repeat: x, times: 4096}, compress: false}}
      - {id: text, what: plain text, bad: {hex: 68656c6c6f2c20697320616e796f6e652074686572653f2068656c6c6f3f}}
    steps:
      - do: survives-on-udp

  - id: body/tcp
    title: "The lobby survives ${what}"
    checks: RTYPE-11
    table:
      - {id: join-empty, what: a JOIN without a body, bad: {type: join, body: ""}}
      - {id: join-words, what: a JOIN with words for numbers, bad: {type: join, body: some where}}
      - {id: join-huge, what: a JOIN to a port of 30 digits, bad: {type: join, body: {$join: [{$repeat: "9", times: 30}, " 1"]}}}
      - {id: quit-empty, what: a QUIT without a body, bad: {type: quit, body: ""}}
    steps:
      - do: survives-on-tcp

  - id: body/udp
    title: "A game survives ${what}"
    checks: RTYPE-11
    table:
      - {id: move-empty, what: a move without a body, bad: {type: up, body: ""}}
      - {id: move-bare-number, what: "a move by `7`", bad: {type: up, body: "7"}}
      - {id: move-letters, what: "a move by `px`", bad: {type: up, body: px}}
      - {id: move-zero, what: "a move by `p0`", bad: {type: up, body: p0}}
      - {id: move-negative, what: "a move by `p-1`", bad: {type: up, body: p-1}}
      - {id: move-absent-player, what: "a move by `p9`, who is not there", bad: {type: up, body: p9}}
      - {id: key-alone, what: a KEY without a player, bad: {type: key, body: s}}
      - {id: key-bare-number, what: "a KEY by `7`", bad: {type: key, body: s 7}}
      - {id: dead-letters, what: "a DEAD for `x`", bad: {action: DEAD, body: x}}
    steps:
      - do: survives-on-udp
