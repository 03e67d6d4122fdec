protocol: rtype
tests: server
profile: [upstream-early, upstream]
disruptive: true
retry: true
via: udp
groups:
  alone:
    - {do: host, via: tcp}
    - do: play

  flying:
    - {do: fly, via: tcp}
cases:
  - id: greeting/once
    title: A second hello gets no second greeting
    checks: RTYPE-20
    steps:
      - {do: host, via: tcp}
      - send: {type: hello}
      - {expect: silence, for: "${settle}", without: {type: greeting}}

  - id: greeting/any-event
    title: A first datagram that is READY gets the greeting, and is handled too
    checks: RTYPE-20
    steps:
      - {do: create, via: tcp}
      - {connect: new, port: "${port}"}
      - send: {type: ready}
      - defer: [{do: quit, via: tcp}]
      - any_order: [{type: greeting}, "${started}"]

  - id: block
    title: "A hello ${what} is greeted"
    checks: RTYPE-5
    table:
      - {id: literals, what: that is not compressed, hello: {type: hello, text: {$repeat: ok, times: 20}, compress: false}}
      - {id: overlapping-match, what: whose match overlaps its own output, hello: {type: hello, block: 1f610100 00 50 6262626200, size: 25}}
      - {id: largest, what: "of 1,024 bytes", hello: {type: hello, text: {$repeat: x, times: 993}, compress: false}}
    steps:
      - {do: create, via: tcp}
      - {connect: new, port: "${port}"}
      - send: "${hello}"
      - defer: [{do: quit, via: tcp}]
      - expect: {type: greeting}

  - id: ready/paddle
    title: In pong, READY gets a paddle, and the scene that was there before
    checks: RTYPE-21
    steps:
      - {do: host, via: tcp}
      - send: {type: ready}
      - any_order: ["${started}", {type: ecreate, object: {$not: Player}}]

  - id: ready/ship
    title: In rType, READY gets a ship
    checks: RTYPE-21
    steps:
      - do: flying

  - id: ready/second-player
    title: A second player is shown the first, and the first is shown the second
    checks: RTYPE-21
    steps:
      - {do: alone, as: host}
      - {do: join, via: tcp, as: guest}
      - {send: {type: ready}, as: guest}
      - any_order: [{type: ecreate, id: "${host.ship}"}, {type: ecreate, object: Player, id: {$not: "${host.ship}", $capture: second}}]
        as: guest
      - {expect: {type: ecreate, id: "${second}"}, as: host}

  - id: ready/repeated
    title: A second READY adds no second player
    checks: RTYPE-27
    steps:
      - do: alone
      - send: {type: ready}
      - {expect: silence, for: "${settle}", without: {type: ecreate, object: Player, id: {$not: "${.ship}"}}}

  - id: bodies/rtype
    title: Three seconds of rType, with a shot and a turn, have only well-formed bodies
    checks: [RTYPE-22, RTYPE-38]
    steps:
      - do: flying
      - {expect: silence, timer: 1s}
      - send: [{type: space, player: "${.player}"}, {type: flip, player: "${.player}"}]
      - {expect: silence, timer: 2s}

  - id: bodies/pong
    title: Three seconds of pong for two have only well-formed bodies
    checks: [RTYPE-22, RTYPE-38]
    steps:
      - {do: two-players, via: tcp}
      - {expect: silence, timer: 3s, as: host}

  - id: move/ship
    title: "`${id}` moves the ship that way, and no other"
    checks: RTYPE-23
    table:
      - {id: up, x: "${.x}", y: {$lt: "${.y}"}}
      - {id: down, x: "${.x}", y: {$gt: "${.y}"}}
      - {id: left, x: {$lt: "${.x}"}, y: "${.y}"}
      - {id: right, x: {$gt: "${.x}"}, y: "${.y}"}
    steps:
      - do: flying
      - send: {type: "${id}", player: "${.player}"}
      - expect: {type: emove, id: "${.ship}", x: "${x}", y: "${y}"}

  - id: move/paddle
    title: "`${id}` moves the paddle that way"
    checks: RTYPE-23
    table: [{id: up, y: {$lt: "${.y}"}}, {id: down, y: {$gt: "${.y}"}}]
    steps:
      - do: alone
      - send: {type: "${id}", player: "${.player}"}
      - expect: {type: emove, id: "${.ship}", y: "${y}"}

  - id: move/second-player
    title: The second player moves its own paddle, and the first sees it
    checks: RTYPE-23
    steps:
      - {do: two-players, via: tcp}
      - {do: climbs, as: guest}
      - {expect: {type: emove, id: "${guest.ship}", y: "${guest.y}"}, as: host}

  - id: shoot
    title: SPACE gives a projectile
    checks: RTYPE-23
    steps:
      - do: flying
      # A new ship may have to load first.
      - rules: [{every: 250ms, reply: {type: space, player: "${.player}"}}]
      - {expect: {type: ecreate, damage: {$gt: 0}, object: {$regex: Player}}, timer: 1s}

  - id: flip
    title: FLIP turns the ship
    checks: RTYPE-23
    steps:
      - do: flying
      - send: {type: flip, player: "${.player}"}
      - expect: {type: eflip, id: "${.ship}"}

  - id: check/period
    title: A count of entities comes every second at least
    checks: RTYPE-24
    steps:
      - do: alone
      - {do: next-count, times: 4}

  - id: check/resends
    title: A client's CHECK gets the entities again
    checks: RTYPE-24
    steps:
      - do: alone
      # What READY set off has come by the second count.
      - {do: next-count, times: 2}
      - send: {type: check}
      - any_order: [{type: ecreate, id: "${.ship}"}, {type: ecreate, id: {$not: "${.ship}"}}]
