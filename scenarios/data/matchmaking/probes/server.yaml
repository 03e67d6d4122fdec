protocol: matchmaking
tests: server
cases:
  - id: probe
    title: The subject serves the matchmaking API under this address
    checks: MM-1
    steps:
      - do: as-the-game
      - send: {path: /api/v1/config/MATCH_MAKING_REGIONS/raw}
      - expect: {status: {$not: 404}}
