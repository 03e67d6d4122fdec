protocol: arma3
tests: client
vars:
  one_rule: {sending: {type: rules}, patch: {browser: null, rules: [{key: mp_timelimit, value: "30"}]}}
cases:
  - id: request
    title: "The ${op} request is well formed"
    checks: ARMA3-38
    table: [{id: info, op: info}, {id: players, op: players}, {id: rules, op: rules}]
    mock: {}
    steps:
      - call: {op: "${op}"}
      - expect: {type: "${op}_request"}

  - id: challenge
    title: "When challenged, the ${op} request is repeated with the token"
    checks: ARMA3-22
    table: &replies
      - {id: info, op: info, value: {name: "${name}"}}
      - {id: players, op: players, value: [{name: Miller}]}
      - {id: rules, op: rules, value: {mp_timelimit: "30"}}
    mock: &miller {players: [{name: Miller, score: 1, duration: 5}], challenge_info: "yes"}
    rules: ["${one_rule}"]
    steps:
      - do: reads-twice

  - id: challenge/bytes
    title: "A token ${what} is echoed as it is"
    checks: ARMA3-22
    table:
      - {id: high-bit, what: with its top bit set, token: 0a0b0cfe}
      - {id: zero-bytes, what: with zero bytes, token: "00410000"}
    mock: {challenge_info: "no"}
    rules:
      - {received: {type: players_request, token: "${token}"}, reply: {type: players, players: [{name: Miller, duration: 5}]}}
      - {received: {type: players_request}, reply: {type: challenge, token: "${token}"}}
    steps:
      - {do: reads, with: {op: players, value: [{name: Miller}]}}

  - id: no-challenge
    title: "The ${op} reply is accepted without a challenge"
    checks: ARMA3-23
    table: *replies
    mock: {challenge_info: "no"}
    rules:
      - {received: {type: players_request}, reply: {type: players, players: [{name: Miller, duration: 5}]}}
      - {received: {type: rules_request}, reply: {type: rules, rules: [{key: mp_timelimit, value: "30"}]}}
    steps:
      - do: reads

  - id: challenge/second
    title: "A second challenge to the ${op} request is followed"
    checks: ARMA3-42
    table: *replies
    mock: *miller
    rules:
      - {received: {type: "${op}_request"}, times: 1, reply: {type: challenge, token: 0badc0de}}
      - "${one_rule}"
    steps:
      - do: reads

  - id: challenge/endless
    title: Endless challenges end in an error
    checks: ARMA3-24
    disruptive: true
    mock: {}
    rules: [{received: {}, reply: {type: challenge, token: 0badc0de}, delay: 20ms}]
    steps:
      - {do: refuses, with: {op: info}}

  - id: info
    title: "${what}"
    checks: "${requirement}"
    table:
      - id: fields
        what: The information is reported as it was sent
        requirement: ARMA3-46
        sent: &plain {name: Käse 東京, map: Tanoa, folder: Arma3, game: Warlords, players: 7, max_players: 40, version: 2.20.153368}
        value: *plain
      - id: no-optional-fields
        what: Information that ends after the version is accepted
        requirement: ARMA3-46
        sent: {port: null, steam_id: null, keywords: null, tags: null, game_id: null}
        value: {version: "${version}"}
      - id: spectator
        what: The fields after a spectator's port and name are found
        requirement: ARMA3-46
        sent: {spectator_port: 27020, spectator_name: Relay, tags: null, keywords: "bt,dt,"}
        value: {keywords: "bt,dt,"}
      - {id: not-utf8, what: A name that is not UTF-8 is accepted, requirement: ARMA3-26, sent: {name_hex: b6204575726f7065}, value: {name: {$contains: Europe}, map: "${map}"}}
      - {id: no-mission, what: An empty map is accepted, requirement: ARMA3-26, sent: {map: "", game: Arma 3}, value: {map: "", game: Arma 3}}
      - {id: large-counts, what: Counts over 127 have no sign, requirement: ARMA3-27, sent: &counts {players: 150, max_players: 200}, value: *counts}
      - {id: high-port, what: A port over 32767 has no sign, requirement: ARMA3-27, sent: {port: 40000}, value: {port: 40000}}
    mock: {}
    rules: [{sending: {type: info}, patch: "${sent}"}]
    steps:
      - {do: reads, with: {op: info}}

  - id: info/app-id
    title: The app id is the low 24 bits of the game id
    checks: ARMA3-27
    mock: {}
    rules: [{sending: {type: info}, patch: {app_id: 0, game_id: 107410}}]
    steps:
      - {do: reads, with: {op: app_id, value: 107410}}

  - id: players
    title: "${what}"
    checks: "${requirement}"
    table:
      - {id: fields, what: "A name, a score and a duration are reported", requirement: ARMA3-46, value: [{name: Zoë, score: 70000, duration: 61}]}
      - {id: nobody, what: An empty server has no players, requirement: ARMA3-46, value: []}
      - {id: negative-score, what: A score has a sign, requirement: ARMA3-26, value: [{name: Miller, score: -3, duration: 5}]}
      - {id: same-index, what: Players that all have index 0 are all kept, requirement: ARMA3-26, value: {$repeat: [{name: Miller, score: 1, duration: 5}], times: 3}}
      - {id: over-127, what: A count over 127 has no sign, requirement: ARMA3-27, value: {$repeat: [{name: A, score: 1, duration: 5}], times: 128}}
    mock: {players: "${value}", split: "no"}
    steps:
      - {do: reads, with: {op: players}}

  - id: players/empty-name
    title: A player without a name does not upset those after it
    checks: ARMA3-26
    mock: {players: [{name: "", duration: 1}, {name: Miller, score: 4, duration: 5}]}
    steps:
      - {do: reads, with: {op: players, value: {$contains: {name: Miller, score: 4}}}}

  - id: rules/empty-value
    title: A rule with an empty value does not upset those after it
    checks: ARMA3-46
    mock: {}
    rules: [{sending: {type: rules}, patch: {browser: null, rules: [{key: sv_tags, value: ""}, {key: sv_gravity, value: "800"}]}}]
    steps:
      - {do: reads, with: {op: rules, value: {sv_gravity: "800"}}}

  - id: rules/many
    title: More than 255 rules are all read
    checks: ARMA3-46
    mock: {}
    rules: [{sending: {type: rules}, patch: {browser: null, rules: {$join: [{$repeat: [{key: a, value: b}], times: 300}, [{key: last, value: here}]]}}}]
    steps:
      - {do: reads, with: {op: rules, value: {last: here}}}

  - id: rules/no-others
    title: No rule is reported that the server did not send
    checks: ARMA3-47
    mock: {}
    rules: ["${one_rule}"]
    steps:
      - {do: reads, with: {op: rules, value: {$exactly: {mp_timelimit: "30"}}}}

  - id: large
    title: "${what} in one datagram of over 3,295 bytes are read whole"
    checks: ARMA3-25
    table:
      - {id: rules, what: Rules, op: rules, sent: {browser: null, rules: {$join: [{$repeat: "${long_rules}", times: 3}, [{key: last, value: here}]]}}, value: {last: here}}
      - {id: players, what: Players, op: players, sent: {players: {$repeat: [{name: A player with a long name, duration: 5}], times: 100}}, value: {$len: 100}}
    mock: {split: "no"}
    rules: [{sending: {type: "${op}"}, patch: "${sent}"}]
    steps:
      - do: reads

  - id: broken
    title: "${what} gives an error"
    checks: ARMA3-33
    disruptive: true
    table:
      - {id: info-cut, what: Information that ends inside its name, op: info, sent: {name: A name of some length, map: "", folder: "", game: "", version: "", port: null, steam_id: null, tags: null, keywords: null, game_id: null, cut: 20}}
      - {id: players-cut, what: A list with fewer players than its count, op: players, sent: {count: 3, players: [{name: Miller, duration: 5}]}}
      - {id: rules-cut, what: A list with fewer rules than its count, op: rules, sent: {browser: null, count: 3, rules: [{key: a_rule, value: "1"}]}}
      - {id: missing-part, what: A split reply that lacks a part, op: rules, sent: {browser: null, rules: "${long_rules}", split: {size: 500, order: [0, 2]}}}
    mock: {}
    rules: [{sending: {type: "${op}"}, patch: "${sent}"}]
    steps:
      - do: refuses
