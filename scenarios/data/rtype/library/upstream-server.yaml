# The groups that the cases for every profile use have twins in documented-server.yaml.
vars:
  # pong is quiet until its second player is ready.
  game: pong
  object: Player
  listed: {type: listing, port: "${port}"}
  started: {type: ecreate, object: Player}
  moved: emove
  moving: RTYPE-23
  hosts_quit: {type: quit, host: 127.0.0.1, port: "${port}"}

groups:
  greet:
    - wait: 0s

  create:
    - send: {type: create, game: "${game}"}
    - {expect: {type: joined, port: {$capture: [port, .port]}, player: {$capture: .player}}, checks: RTYPE-17}

  hello:
    - {connect: new, via: udp, port: "${port}"}
    - {send: {type: hello}, via: udp}
    - defer: [{do: quit}]
    - {expect: {type: greeting}, via: udp, checks: RTYPE-20}

  # Holds the first seat of a new instance, and a UDP socket for it.
  host:
    - do: create
    - do: hello

  take-seat:
    - send: {type: join, port: "${port}"}
    - {expect: {type: joined, port: {$exactly: "${port}", $capture: .port}, player: {$capture: .player}}, checks: RTYPE-19}

  join:
    - do: take-seat
    - do: hello

  ready:
    - do: play

  # Sends READY, and finds the player's own entity.
  play:
    - {send: {type: ready}, via: udp}
    - expect: {type: ecreate, object: "${object}", id: {$not: "${taken}", $capture: .ship}, x: {$capture: .x}, y: {$capture: .y}}
      via: udp
      checks: RTYPE-21

  next-count:
    - {expect: {type: count}, timer: 1s, within: 250ms, via: udp}

  fly:
    - {do: host, with: {game: rType}}
    - {do: play, with: {object: Spaceship}}

  quit:
    - {send: {type: quit, host: 127.0.0.1, port: "${.port}"}, checks: RTYPE-25}

  allow-refusals:
    - wait: 0s
