protocol: rtype
tests: server
cases:
  - id: example
    title: A player can create a game and play in it
    steps:
      - do: host
      - do: play
