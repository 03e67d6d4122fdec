protocol: rtype
tests: server
disruptive: true
retry: true
cases:
  - id: leave/quit
    title: A player that has quit is sent no more of the game
    checks: RTYPE-14
    steps:
      - do: two-players
      - {do: quit, as: guest}
      - wait: "${settle}"
      - {do: climbs, checks: "${moving}", as: host}
      - {expect: silence, for: "${settle}", without: {type: "${moved}", id: "${host.ship}", y: "${host.y}"}, via: udp, as: guest}

  - id: own/move
    title: A player cannot move another's ship
    checks: RTYPE-15
    steps:
      - do: two-players
      - {send: {type: down, player: "${host.player}"}, retry: false, via: udp, as: guest}
      - {expect: silence, for: "${settle}", without: {type: "${moved}", id: "${host.ship}", y: {$not: "${host.y}"}}, via: udp, as: host}

  - id: own/ship
    title: The second player's move moves its own ship, and no other
    checks: RTYPE-15
    steps:
      - do: two-players
      - {do: climbs, checks: "${moving}", as: guest}
      - {expect: silence, for: "${settle}", without: {type: "${moved}", id: "${host.ship}", y: {$not: "${host.y}"}}, via: udp, as: host}

  - id: own/quit
    title: A stranger's QUIT removes no player
    checks: RTYPE-15
    steps:
      - {do: host, as: host}
      - {do: play, as: host}
      - {do: climbs, checks: "${moving}", as: host}
      - {do: greet, as: stranger}
      - {do: allow-refusals, as: stranger}
      - {send: "${hosts_quit}", as: stranger}
      - wait: "${settle}"
      - {do: climbs, as: host}

  - id: instances
    title: "After two instances are emptied, the ${first} one first, another can be created"
    checks: RTYPE-16
    table:
      - {id: older-first, first: older, second: newer}
      - {id: newer-first, first: newer, second: older}
    steps:
      - {do: host, as: older}
      - {do: host, as: newer}
      - {do: quit, as: "${first}"}
      - wait: 100ms
      - {do: quit, as: "${second}"}
      - wait: 100ms
      - {do: host, as: next, checks: RTYPE-16}
      - {do: ready, as: next, checks: RTYPE-16}

  - id: instances/between
    title: An instance can be created after an older one than the newest is emptied
    checks: RTYPE-16
    steps:
      - {do: host, as: older}
      - {do: host, as: newer}
      - {do: quit, as: older}
      - wait: 100ms
      - {do: host, as: next, checks: RTYPE-16}
      - {do: ready, as: next, checks: RTYPE-16}
