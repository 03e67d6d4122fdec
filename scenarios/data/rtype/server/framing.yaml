protocol: rtype
tests: server
disruptive: true
retry: true
groups:
  has-no-effect:
    - do: allow-refusals
    - {send: "${message}", invalid: true}
    - one_of:
        - {expect: silence, for: "${settle}", without: "${listed}"}
        - expect: close
cases:
  - id: form/tcp
    title: The lobby's replies have the header, the layout and the checksums
    checks: [RTYPE-1, RTYPE-2, RTYPE-3, RTYPE-4]
    steps:
      - do: host
      - send: {type: list_request}
      - expect: "${listed}"

  - id: form/udp
    title: Each datagram of a game's first second is one whole event
    checks: [RTYPE-1, RTYPE-2, RTYPE-3, RTYPE-4]
    steps:
      - do: host
      - do: ready
      - {expect: silence, timer: 1s, via: udp}

  - id: padding
    title: The three bytes after a header's code may be anything
    checks: RTYPE-5
    steps:
      - do: host
      - send: {type: list_request, padding: ff7f01}
      - expect: "${listed}"

  - id: split
    title: "A request that is cut ${where} is answered"
    checks: RTYPE-6
    table:
      - {id: byte-by-byte, where: after every byte, at: 1}
      - {id: in-the-header, where: inside its header's length, at: [6]}
      - {id: after-the-header, where: after its header, at: [8]}
      - {id: in-the-sizes, where: inside its sizes, at: [11, 15]}
      - {id: in-the-block, where: inside its block, at: [18]}
      - {id: before-the-last-byte, where: before its last byte, at: [34]}
    steps:
      - do: host
      - {send: {type: list_request}, split: "${at}"}
      - expect: "${listed}"

  - id: joined
    title: "${count} requests in one write are each answered"
    checks: RTYPE-6
    table: [{id: two, count: 2}, {id: fifty, count: 50}]
    steps:
      - do: host
      - send: {$repeat: [{type: list_request}], times: "${count}"}
      - {do: is-listed, times: "${count}"}

  - id: joined/one-and-a-half
    title: A write that ends inside its second request loses neither
    checks: RTYPE-6
    steps:
      - do: host
      - {send: [{type: list_request}, {type: list_request}], split: [50]}
      - {do: is-listed, times: 2}

  - id: joined/in-order
    title: Different requests in one write are answered in their order
    checks: RTYPE-6
    steps:
      - do: host
      - send: [{type: list_request}, {type: join, port: "${port}", player: 2}, {type: list_request}]
      - expect: "${listed}"
      - expect: {type: joined}
      - expect: "${listed}"

  - id: corrupt/list
    title: "A LIST whose checksum of `${id}` is wrong is not answered"
    checks: RTYPE-7
    table: &checksums [{id: block}, {id: block_size}, {id: size}, {id: action}]
    steps:
      - do: host
      - {do: has-no-effect, with: {message: {type: list_request, wrong_checksum: "${id}"}}}

  - id: corrupt/create
    title: "A CREATE whose checksum of `${id}` is wrong creates nothing"
    checks: RTYPE-7
    table: *checksums
    steps:
      - do: host
      - {do: has-no-effect, with: {message: {type: create, wrong_checksum: "${id}"}}}

  - id: corrupt/join
    title: "A JOIN whose checksum of `${id}` is wrong takes no seat"
    checks: RTYPE-7
    table: *checksums
    steps:
      - do: host
      - {do: has-no-effect, with: {message: {type: join, port: "${port}", player: 2, wrong_checksum: "${id}"}}}

  - id: corrupt/ready
    title: "A READY whose checksum of `${id}` is wrong starts nothing"
    checks: RTYPE-7
    table: *checksums
    steps:
      - do: host
      - {send: {type: ready, player: "${.player}", wrong_checksum: "${id}"}, invalid: true, via: udp}
      - {expect: silence, for: "${settle}", without: "${started}", via: udp}

  - id: corrupt/move
    title: A move with a wrong checksum moves nothing
    checks: RTYPE-7
    steps:
      - do: host
      - do: play
      - {send: {type: up, player: "${.player}", wrong_checksum: block}, invalid: true, via: udp}
      - {expect: silence, for: "${settle}", without: {type: "${moved}", id: "${.ship}", y: {$not: "${.y}"}}, via: udp}

  - id: after/tcp
    title: "A request is served after one ${what}"
    checks: "${requirement}"
    table:
      - {id: corrupt, what: with a wrong checksum, requirement: RTYPE-8, bad: {type: create, wrong_checksum: block}}
      - {id: not-lz4, what: whose block is not LZ4, requirement: RTYPE-8, bad: {type: create, block: 1f41ffff00, size: 30}}
      - {id: unknown-code, what: with an unknown code, requirement: RTYPE-9, bad: {code: 200, body: "1"}}
    steps:
      - do: host
      - do: allow-refusals
      - {send: "${bad}", invalid: true}
      - {expect: silence, for: "${settle}"}
      - send: {type: list_request}
      - expect: "${listed}"

  - id: after/tcp/same-write
    title: A request is served that shares its write with a corrupt one
    checks: RTYPE-8
    steps:
      - do: host
      - do: allow-refusals
      - {send: [{type: create, wrong_checksum: action}, {type: list_request}], invalid: true}
      - expect: "${listed}"

  - id: after/udp
    title: "READY is served after a datagram ${what}"
    checks: "${requirement}"
    table:
      - {id: corrupt, what: with a wrong checksum, requirement: RTYPE-8, bad: {type: up, wrong_checksum: size}}
      - {id: unknown-code, what: with an unknown code, requirement: RTYPE-9, bad: {code: 255}}
    steps:
      - do: host
      - {send: "${bad}", invalid: true, via: udp}
      - {do: ready, checks: "${requirement}"}

  - id: two-codes
    title: "A message that is a LIST by its ${what} alone is not answered"
    checks: RTYPE-12
    table:
      - {id: header, what: header, message: {code: 200, header_action: LIST}}
      - {id: event, what: event, message: {type: list_request, header_code: 200}}
    steps:
      - do: host
      - do: has-no-effect
