protocol: rcon
tests: server
cases:
  - id: probe
    title: The subject is an Unturned II RCON server that takes this key; if not, check `--set password`
    checks: RCON-6
    steps:
      - do: bare-login

  - id: probe
    title: The subject answers HTTP
    checks: RCON-22
    via: http
    steps:
      - send: {method: "${method}", path: /rcon/netconform-no-such-command, query: {key: "${password}"}}
      - expect: {}
