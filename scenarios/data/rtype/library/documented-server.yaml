# The groups that the cases for every profile use have twins in upstream-server.yaml.
vars:
  player: 1
  guest: 2
  hosts_quit: {type: quit, player: "${host.player}"}
  listed: {type: listing}
  started: {type: start}
  moved: sprite
  moving: RTYPE-34

groups:
  greet:
    - send: {type: connect, name: "${actor}${unique}"}
    - {expect: {type: ok}, checks: RTYPE-28}

  create:
    - do: greet
    - send: {type: create}
    - {expect: {type: {$one_of: [created, ko]}}, checks: RTYPE-29}
    - {skip: "the server cannot create another instance; raise its limit, or run fewer cases with --filter", unless: {type: created, port: {$capture: port}, id: {$capture: instance}}}

  take-seat:
    - send: {type: join, port: "${port}", player: "${player}"}
    - {expect: {type: joined, port: {$exactly: "${port}", $capture: .port}, player: {$capture: .player}}, checks: RTYPE-31}
    - defer: [{do: quit}]
    - {connect: new, via: udp, port: "${port}"}

  # Holds the first seat of a new instance, and a UDP socket for it.
  host:
    - do: create
    - do: take-seat

  join:
    - do: greet
    - {do: take-seat, with: {player: "${guest}"}}

  ready:
    - {send: {type: ready, player: "${.player}"}, via: udp}
    - {expect: {type: start}, via: udp, checks: RTYPE-32}

  # Sends READY, and finds the player's own entity.
  play:
    - do: ready
    - one_of:
        - expect: {type: sprite, object: "${player_type}", id: {$not: "${taken}", $capture: .ship}, x: {$capture: .x}, y: {$capture: .y}}
        - [{expect: silence, for: "${timeout}"}, {skip: "no SPRITE had the `entityType` in the setting `player_type`"}]
      via: udp

  fly:
    - do: host
    - do: ready

  quit:
    - send: {type: quit, player: "${.player}"}

  # A refusal is as good as silence.
  allow-refusals:
    - rules: [{received: {type: ko}, drop: true}]
