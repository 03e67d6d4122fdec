protocol: rtype
tests: client
profile: [upstream-early, upstream]
cases:
  - id: ready/once
    title: READY is sent once
    checks: RTYPE-35
    mock: {}
    steps:
      - do: enters
      - {expect: silence, timer: 1s, without: {type: ready}}

  - id: input
    title: "`${id}` is sent as `pN`, with the number that JOINED gave"
    checks: RTYPE-35
    table: [{id: up}, {id: down}, {id: left}, {id: right}, {id: space}]
    mock: {}
    rules: [{sending: {type: joined}, patch: {player: 3}}]
    steps:
      - do: enters
      - call: {op: input, key: "${id}"}
      - {expect: {type: "${id}"}, within: "${entry}"}
      - {check: {body: p3}, via: udp}

  - id: quit
    title: QUIT goes over TCP, with a host and a port
    checks: RTYPE-35
    mock: {}
    steps:
      - do: enters
      - call: {op: quit}
      - {expect: {type: quit}, within: "${entry}"}

  - id: check/asks
    title: It sends CHECK when it is told of more entities than it holds
    checks: RTYPE-36
    mock: {}
    rules: [{via: udp, sending: {type: count}, patch: {entities: 500}}]
    steps:
      - do: enters
      - {expect: {type: check}, timer: 1s}

  - id: check/content
    title: It sends no CHECK when it holds enough
    checks: RTYPE-36
    mock: {}
    rules: [{via: udp, sending: {type: count}, patch: {entities: 0}}]
    steps:
      - do: enters
      - {expect: silence, timer: 1200ms, without: {type: check}}

  - id: ping
    title: "PING is answered with PONG${when}"
    checks: "${requirement}"
    table:
      - {id: plain, when: "", requirement: RTYPE-36, events: [{type: ping}]}
      - {id: after-a-corrupt-datagram, when: " after a corrupt datagram", requirement: RTYPE-8, events: [{type: edead, wrong_checksum: size}, {type: ping}]}
      - {id: after-an-unknown-code, when: " after an unknown code", requirement: RTYPE-9, events: [{code: 200}, {type: ping}]}
    mock: {}
    rules: [{via: udp, received: {type: ready}, keep: true, invalid: true, reply: "${events}"}]
    steps:
      - do: enters
      - expect: {type: pong}

  - id: corrupt/ping
    title: A PING with a wrong checksum is not answered
    checks: RTYPE-7
    mock: {}
    rules: [{via: udp, received: {type: ready}, keep: true, invalid: true, reply: {type: ping, wrong_checksum: action}}]
    steps:
      - do: enters
      - {expect: silence, for: "${settle}", without: {type: pong}}
