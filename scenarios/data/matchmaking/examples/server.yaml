protocol: matchmaking
tests: server
cases:
  - id: example
    title: A player can log in
    steps:
      - {do: login, as: player}
