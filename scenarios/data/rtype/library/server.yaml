# For every profile, on top of the groups and variables of its own file.
vars:
  # The entity that is another player's.
  taken: -1

groups:
  two-players:
    - {do: host, as: host}
    - {do: play, as: host}
    - {do: join, as: guest}
    - {do: play, with: {taken: "${host.ship}"}, as: guest}

  climbs:
    - {send: {type: up, player: "${.player}"}, via: udp}
    - {expect: {type: "${moved}", id: "${.ship}", y: {$not: "${.y}", $capture: .y}}, via: udp}

  is-listed:
    - expect: "${listed}"
