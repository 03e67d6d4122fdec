# The mock is the server here. It answers everything, and each step waits for the request that it is about.
protocol: matchmaking
tests: client
cases:
  - id: join
    title: "A ${what} joins with every field, on its own side"
    checks: MM-37
    mock: {}
    table:
      - {id: hunter, what: hunter, team: A}
      - {id: runner, what: runner, team: B}
    steps:
      - do: join
      - check: {json: {side: "${team}", checkOnly: false}}
      - do: behaved

  - id: polls/until-matched
    title: A runner polls with the same request for as long as it waits
    checks: MM-37
    mock: {bot_host_after: 4}
    steps:
      - {do: join, with: {team: B}}
      - {do: polls, times: 4}
      - {expect: silence, timer: 6s}
      - do: behaved

  - id: polls/as-a-hunter
    title: A hunter polls, and stops once it is matched
    checks: MM-37
    mock: {}
    steps:
      - {do: join, with: {team: A}}
      - do: polls
      - {expect: silence, timer: 6s, without: {type: {$one_of: [join, poll]}}}
      - do: behaved

  - id: host/registers
    title: The creator registers and uploads the file
    checks: MM-38
    mock: {}
    steps:
      - do: host
      - do: behaved

  - id: host/its-own-blob
    title: The creator's blob is base64
    checks: MM-38
    mock: {}
    steps:
      - {do: join, with: {team: A}}
      - {expect: {type: register, json: {customData: {SessionSettings: {$regex: "^([A-Za-z0-9+/]{4})*[A-Za-z0-9+/=]{4}$"}}}}, timer: 30s}

  - id: host/not-the-creator
    title: A hunter who is matched, but is not the creator, does not register
    checks: MM-38
    mock: {}
    rules:
      - sending: {type: matched}
        patch: {json: {matchData: {creator: other, sideA: [other], Players: [other]}}}
    steps:
      - {do: join, with: {team: A}}
      - do: polls
      - {expect: silence, timer: 6s, without: {type: {$one_of: [register, upload]}}}

  - id: runner/does-not-register
    title: A runner neither registers nor uploads
    checks: MM-38
    mock: {bot_host_after: 1}
    steps:
      - {do: join, with: {team: B}}
      - do: polls
      - {expect: silence, timer: 6s, without: {type: {$one_of: [register, upload]}}}

  - id: fetches
    title: "A ${what} fetches its match every 5 seconds"
    checks: MM-39
    mock: {bot_host_after: 1}
    table:
      - {id: host, what: host, role: host}
      - {id: runner, what: runner, role: run}
    steps:
      - do: ${role}
      - {do: fetches, times: 3}
      - do: behaved

  - id: host/closes
    title: The host sends Close at the countdown
    checks: MM-39
    mock: {}
    steps:
      - do: host
      - {result: {ok: true}, checks: MM-38}
      - {result: {ok: true}, checks: MM-38}
      - call: {op: start}
      - expect: {type: close, method: PUT}
      - do: behaved

  - id: host/kills
    title: The host sends Kill on leaving
    checks: MM-39
    mock: {}
    steps:
      - do: host
      - {result: {ok: true}, checks: MM-38}
      - {result: {ok: true}, checks: MM-38}
      - call: {op: leave}
      - expect: {type: kill, method: PUT}
      - do: behaved

  - id: runner/quits
    title: A runner quits on leaving, and kills nothing
    checks: MM-39
    mock: {bot_host_after: 1}
    steps:
      - do: run
      - {result: {ok: true}, checks: MM-37}
      - {result: {ok: true}, checks: MM-37}
      - call: {op: leave}
      - expect: {type: {$one_of: [quit, remove_user]}}
      - do: behaved

groups:
  polls:
    - {expect: {type: poll}, timer: 10s, checks: MM-37}
  fetches:
    - {expect: {type: get_match}, timer: 5s, within: 3s}
  # The pause lets the mock answer the last request, and the client send one too many.
  behaved:
    - {expect: silence, for: 300ms}
    - invariant: conduct
