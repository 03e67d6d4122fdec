groups:
  knock:
    - call: {op: login}
    - rules: [{received: {type: ping}, reply: {type: pong}}]
    - {expect: {type: auth}, checks: RCON-18}

  login:
    - do: knock
    - send: {type: auth}
    - {result: {ok: true}, checks: RCON-19}

  ask:
    - call: {op: command, text: status}
    - {expect: {type: cmd}, checks: RCON-32}

  # Most faults of framing show only in what is read next.
  still-in-step:
    - do: ask
    - send: {type: log, text: the second reply}
    - result: {ok: true, value: the second reply}
