vars:
  ran: {type: log, text: {$contains: "${output}"}}

groups:
  bare-login:
    - send: {type: auth, key: "${password}"}
    - {expect: {type: auth}, checks: RCON-6}

  login:
    - rules: [{received: {type: ping}, reply: {type: pong}}]
    - do: bare-login

  # Logs in, and lets any backlog of the log pass.
  watch:
    - do: login
    - {expect: silence, for: "${settle}", checks: RCON-6}

  saw-nothing-run:
    - {expect: silence, for: "${settle}", without: "${ran}"}

  # A server may answer with ERR, close, or do neither.
  shrugs:
    - rules: [{received: {type: {$one_of: [err, auth]}}, drop: true}]
    - one_of:
        - {expect: silence, for: "${settle}"}
        - {expect: close}
