protocol: battleye
tests: server
cases:
  - id: probe
    title: The subject is a BattlEye RCon server that takes this password; if not, check `--set password`
    checks: BE-6
    steps:
      - do: login
