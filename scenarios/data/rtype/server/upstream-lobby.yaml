protocol: rtype
tests: server
profile: [upstream-early, upstream]
disruptive: true
retry: true
groups:
  counts:
    - send: {type: list_request}
    - expect: {type: listing, port: "${port}"}
    - check: {players: "${count}"}
cases:
  - id: create
    title: "CREATE `${id}` gets player 1 and a port that answers"
    checks: RTYPE-17
    table: [{id: rType}, {id: pong}]
    steps:
      - {do: host, with: {game: "${id}"}, checks: RTYPE-17}
      - check: {player: 1}

  - id: create/distinct
    title: A second instance has another port
    checks: RTYPE-17
    steps:
      - {do: host, as: first}
      - {do: host, as: second}
      - {check: {port: {$not: "${first.port}"}}, as: second}

  - id: create/unknown-game
    title: "CREATE of ${what} gets no JOINED"
    checks: RTYPE-26
    fresh: true
    table: [{id: name, what: an unknown game, body: tetris}, {id: empty, what: no game, body: ""}]
    steps:
      - {send: {type: create, body: "${body}"}, invalid: true}
      - {expect: silence, for: "${settle}"}

  - id: list
    title: "An instance of ${id} is listed with its game, one player and ${seats} seats"
    checks: RTYPE-18
    table: [{id: rType, seats: 4}, {id: pong, seats: 2}]
    steps:
      - {do: host, with: {game: "${id}"}}
      - {do: counts, with: {count: 1}}
      - check: {game: "${id}", max_players: "${seats}"}

  - id: list/two-players
    title: A second player is counted, for any client that asks
    checks: RTYPE-18
    steps:
      - {do: host, as: host}
      - {do: join, as: guest}
      - {do: counts, with: {count: 2}, as: stranger}

  - id: list/two-instances
    title: Each instance is listed once
    checks: RTYPE-18
    steps:
      - {do: host, as: first}
      - {do: host, as: second}
      - send: {type: list_request}
      - any_order: [{type: listing, port: "${first.port}"}, {type: listing, port: "${second.port}"}]
      - {expect: silence, for: "${settle}", without: {type: listing, port: {$one_of: ["${first.port}", "${second.port}"]}}}

  - id: join/new-player
    title: Each JOIN gets a player that nobody has, and the same port
    checks: RTYPE-19
    steps:
      - {do: host, with: {game: rType}, as: host}
      - {do: join, as: second}
      - {check: {player: {$not: "${host.player}"}}, as: second}
      - {do: join, as: third}
      - {check: {player: {$not: {$one_of: ["${host.player}", "${second.player}"]}}}, as: third}

  - id: join/older
    title: JOIN to an instance that is not the newest gets a seat in that one
    checks: RTYPE-19
    steps:
      - {do: host, as: older}
      - {do: host, as: newer}
      - {do: join, with: {port: "${older.port}"}, as: guest}

  - id: join/unknown-port
    title: JOIN to a port that no instance has gets no JOINED
    checks: RTYPE-19
    steps:
      - send: {type: join, port: 9}
      - {expect: silence, for: "${settle}"}

  - id: join/full
    title: A third player of pong gets no JOINED
    checks: RTYPE-13
    steps:
      - {do: host, as: host}
      - {do: join, as: guest}
      - send: {type: join, port: "${port}"}
      - {expect: silence, for: "${settle}"}

  - id: quit/lowers-the-count
    title: QUIT lowers the listed count
    checks: RTYPE-25
    steps:
      - {do: host, as: host}
      - {do: join, as: guest}
      - {do: quit, as: guest}
      - {do: counts, with: {count: 1}, as: guest}

  - id: quit/last
    title: The last QUIT removes the instance
    checks: RTYPE-25
    steps:
      - do: host
      - do: quit
      - send: [{type: list_request}, {type: join, port: "${port}"}]
      - {expect: silence, for: "${settle}", without: "${listed}"}

  - id: leave/disconnect
    title: A client that has disconnected is no longer counted
    checks: RTYPE-14
    steps:
      - {do: host, as: host}
      - {do: take-seat, as: guest}
      - {connect: new, via: udp, port: "${port}", as: guest}
      - {send: {type: hello}, via: udp, as: guest}
      - defer: [{do: quit, as: host}]
      - {expect: {type: greeting}, via: udp, checks: RTYPE-20, as: guest}
      - {close: fin, as: guest}
      - {close: fin, via: udp, as: guest}
      - wait: "${settle}"
      - {do: counts, with: {count: 1}, as: host}

  - id: corrupt/quit
    title: A QUIT with a wrong checksum removes nobody
    checks: RTYPE-7
    steps:
      - do: host
      - {send: {type: quit, host: 127.0.0.1, port: "${port}", wrong_checksum: block}, invalid: true}
      - wait: 100ms
      - {do: counts, with: {count: 1}, as: next}

  - id: corrupt/first-datagram
    title: A first datagram with a wrong checksum is not greeted, and adds no player
    checks: RTYPE-7
    steps:
      - do: host
      - {connect: new, via: udp, port: "${port}", as: stranger}
      - {send: {type: hello, wrong_checksum: block}, invalid: true, via: udp, as: stranger}
      - defer: [{do: quit}]
      - {expect: silence, for: "${settle}", strict: true, via: udp, as: stranger}
      - {do: counts, with: {count: 1}}
