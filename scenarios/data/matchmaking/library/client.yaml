groups:
  login:
    - call: {op: login}
    - {expect: {type: login}, checks: MM-37}

  # `team` is A or B.
  join:
    - do: login
    - call: {op: queue, side: "${team}"}
    - {expect: {type: join}, checks: MM-37}

  host:
    - {do: join, with: {team: A}}
    - {any_order: [{type: register}, {type: upload}], timer: 30s, checks: MM-38}

  run:
    - {do: join, with: {team: B}}
    - {expect: {type: get_match}, timer: 60s, checks: MM-39}
