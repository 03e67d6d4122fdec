protocol: source-rcon
tests: server
cases:
  - id: probe
    title: The subject is a Source RCON server that takes this password; if not, check `--set password`, whose default is only the mock's
    checks: SRCON-3
    steps:
      - do: login
