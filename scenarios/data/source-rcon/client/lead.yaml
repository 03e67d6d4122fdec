protocol: source-rcon
tests: client
profile: [generic, srcds, squad]
mock: {lead: "yes", whole_reads: "no", next_frame: "no", chatter_interval: 1h}
cases:
  - id: lead/apart
    title: A lead packet is not taken for the verdict, nor the verdict for a reply
    checks: SRCON-20
    rules: [{sending: {}, skip: 1, times: 2, delay: "${pause}"}]
    steps:
      - do: login
      - do: ask
      - do: still-in-step

  - id: lead/joined
    title: A verdict in the same write as the lead packet is read
    checks: SRCON-24
    steps:
      - {do: login, checks: SRCON-24}
      - do: ask
      - do: still-in-step

  - id: lead/refused/apart
    title: Id -1 that comes a moment after a lead packet is reported as a failed login
    checks: SRCON-21
    stops: true
    mock: &refusing {password: "${password.last_changed}"}
    rules: [{sending: {type: verdict}, delay: "${pause}"}]
    steps: &refused
      - call: {op: login}
      - {result: {ok: false}, within: "${patience}"}

  - id: lead/refused/joined
    title: Id -1 in the same write as a lead packet is reported as a failed login
    checks: SRCON-21
    stops: true
    mock: *refusing
    steps: *refused

  - id: lead/refused/joined/promptly
    title: Id -1 in the same write as a lead packet is reported at once
    checks: SRCON-43
    stops: true
    mock: *refusing
    steps:
      - call: {op: login}
      - expect: {type: auth}
      - {result: {}, within: "${promptly}"}

  - id: lead/then-close
    title: A lead packet and a close are reported as a failed login
    checks: SRCON-21
    stops: true
    rules: [{sending: {type: verdict}, drop: true, then: close}]
    steps: *refused
