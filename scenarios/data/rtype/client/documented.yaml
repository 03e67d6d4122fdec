protocol: rtype
tests: client
profile: documented
cases:
  - id: join-then-ready
    title: It joins, and then sends READY with the id that it joined with
    checks: RTYPE-37
    mock: {}
    steps:
      - do: enters

  - id: input
    title: "`${id}` is sent with the player's id"
    checks: RTYPE-37
    table: [{id: up}, {id: down}, {id: left}, {id: right}, {id: space}]
    mock: {}
    steps:
      - do: enters
      - call: {op: input, key: "${id}"}
      - {expect: {type: {$one_of: ["${id}", key]}}, within: "${entry}"}
      - {check: {player: "${player}"}, via: udp}
