protocol: arma3
tests: server
cases:
  - id: probe
    title: The subject answers Steam queries as an Arma 3 server
    checks: ARMA3-10
    steps:
      - {do: ask, with: {what: info}}
      # One of the two is enough here, so that a slip in the other is a case's to report.
      - check: {$one_of: [{folder: {$regex: "(?i)arma"}}, {game_id: 107410}]}
