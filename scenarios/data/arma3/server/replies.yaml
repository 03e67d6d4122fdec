# Every reply is validated wherever it comes. These cases make sure that each kind does come.
protocol: arma3
tests: server
cases:
  - id: info/fields
    title: The information has the fields that it announces, and no more
    checks: ARMA3-9
    steps:
      - {do: ask, with: {what: info}}

  - id: info/listed-values
    title: The server type, environment, visibility and VAC have values that clients know
    checks: ARMA3-49
    steps:
      - {do: ask, with: {what: info}}

  - id: count
    title: "There are as many ${what} as the count says"
    checks: ARMA3-14
    table: &lists [{id: players, what: players}, {id: rules, what: rules}]
    steps:
      - do: ask

  - id: size
    title: "The ${what} come in datagrams of at most 1,400 bytes"
    checks: ARMA3-19
    table: *lists
    steps:
      - do: ask
      - check: {$one_of: [{datagram_size: {$lte: 1400}}, {split: {size: {$lte: 1388}}}]}

  - id: parts
    title: "If the ${what} are split or compressed, their parts give the whole reply"
    checks: [ARMA3-20, ARMA3-21]
    table: *lists
    steps:
      - do: ask
