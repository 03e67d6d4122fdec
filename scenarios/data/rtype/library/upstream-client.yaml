vars:
  # For a client that a person steers, too.
  entry: 10s
  entering: RTYPE-35

groups:
  # A client that takes no operations does this by itself, or its player does.
  enters:
    - call: {op: join}
    - {expect: {type: ready}, within: "${entry}"}
