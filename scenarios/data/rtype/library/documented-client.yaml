vars:
  # For a client that a person steers, too.
  entry: 10s
  entering: RTYPE-37

groups:
  # A client that takes no operations does this by itself, or its player does.
  enters:
    - call: {op: join}
    - {expect: {type: {$one_of: [join, ready]}, player: {$capture: player}}, within: "${entry}"}
    - {check: {type: join}, checks: RTYPE-37}
    - {expect: {type: ready}, via: udp}
    - {check: {player: "${player}"}, via: udp, checks: RTYPE-37}
