vars:
  # For a client that a person steers, too.
  entry: 10s

groups:
  # A client that takes no operations does this by itself, or its player does.
  enters:
    - call: {op: join}
    - {expect: {type: join, player: {$capture: player}}, within: "${entry}"}
    - {expect: {type: ready}, via: udp}
    - {check: {player: "${player}"}, via: udp, checks: RTYPE-37}
