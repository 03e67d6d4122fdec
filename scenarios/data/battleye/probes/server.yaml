protocol: battleye
tests: server
cases:
  - id: probe
    title: The subject is a BattlEye RCon server that takes this password; if not, check `--set password`, whose default is only the mock's
    checks: BE-6
    steps:
      - do: login
