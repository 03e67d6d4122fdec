protocol: arcus
tests: server
cases:
  - id: probe
    title: The subject is an Arcus game that takes this password; if not, check `--set password` and `--profile`
    checks: ARCUS-2
    steps:
      - do: login
