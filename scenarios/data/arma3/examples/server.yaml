protocol: arma3
tests: server
cases:
  - id: example
    title: The server has a name
    steps:
      - {do: ask, with: {what: info}}
      - check: {name: {$len: {$gt: 0}}}
