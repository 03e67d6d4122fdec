# A match's host is the actor `host` unless `game` says otherwise. `.id`, `.match` and `.key` are each actor's own.
vars:
  # Its own for each run of a case, so that cases meet neither each other nor real players.
  build: netconform-${unique}
  team: B
  party: []
  check_only: true
  game: ${host.match}
  blob: AAAAJDExMTQ0YTU4LTgxYzQtNDNjYy1iMGUwLTA5NzZmOWE3M2MxYwAAAAAAAAAAAAAAYwAAAGMAAAAAAQAAAAEAAQEAAAAAAAAAAAAKAAAAB01hcE5hbWUGAAAAA21hcAIAAAAQQ1VTVE9NU0VBUkNISU5UMgHRD3M7AgAAAAhnYW1lTW9kZQYAAAAHRGVmYXVsdAIAAAAOUHJvamVjdFZlcnNpb24GAAAAHnRlLTE4ZjI1NjEzLTM2Nzc4LXVlNC0zNzRmODY0YgIAAAAQQ1VTVE9NU0VBUkNISU5UMQEAAAABAgAAAAdNYXhSYW5rAQAAAAECAAAAB01pblJhbmsBAAAAAQIAAAAQTWlycm9yc1Nlc3Npb25JZAYAAAAkMjYyMDk0MGItNjRiYi00YjA1LWJhNmUtYTc2ZDg1NjRkZjg0AgAAAAxQbGF0Zm9ybU5hbWUGAAAABVN0ZWFtAgAAABFQbGF0Zm9ybVNlc3Npb25JZAYAAAAsMXx8MDAwMDAwMDAwMDAwMDAwMDA6Nzc3N3wwMDAwMDAwMDAwMDAwMDAwMDAC
  ok: {status: {$gte: 200, $lt: 300}}
  refused: {status: {$gte: 400, $lt: 500}}
  ended: {$one_of: [{status: 404}, {status: 410}, {type: placeholder}, {match: {status: KILLED}}]}

groups:
  as-the-game:
    - headers: {user-agent: TheExit/++UE4+Release-4.21-CL-0}

  login:
    - do: as-the-game
    - account:
        - send: {method: POST, path: /api/v1/auth/provider/steam/login, query: {token: "${.token}"}}
        - {expect: {type: session, json: {userId: {$capture: .id}}}, checks: MM-23}
    - defer: [{do: cancel}]

  cancel:
    - send: {method: POST, path: /api/v1/queue/cancel}
    - expect: {}

  ask:
    - send: &request
        method: POST
        path: /api/v1/queue
        json:
          category: ${build}
          rank: 1
          side: ${team}
          latencies: []
          additionalUserIds: ${party}
          checkOnly: ${check_only}
          gameMode: Default
          region: EU
          countA: 1
          countB: 5

  join:
    - {do: ask, with: {check_only: false}}
    - {expect: {type: queued}, checks: MM-2}

  await-match:
    - poll: *request
      while: {type: queued}
      until: {type: matched, match: {matchId: {$capture: .match}}}
      every: 200ms

  poll-in-vain:
    - do: ask
    - expect: {type: queued}
    - wait: 100ms

  stays-queued:
    - {do: poll-in-vain, times: 3}

  # For a player who has logged in: becomes the creator of a match, which is ended after the case.
  hunt:
    - {do: join, with: {team: A}}
    - {do: await-match, with: {team: A}, checks: MM-8}
    - do: end-it-later

  # Some servers let a match be killed only once it is registered.
  end-it-later:
    - defer:
        - {do: try-register, with: {game: "${.match}"}}
        - {do: act, with: {game: "${.match}", action: Kill}}

  try-register:
    - send: {method: POST, path: "/api/v1/match/${game}/register", json: {customData: {SessionSettings: "${blob}"}}}
    - expect: {}

  register:
    - {do: try-register, with: {game: "${.match}"}}
    - {check: {type: match}, checks: MM-10}

  open-match:
    - do: login
    - do: hunt
    - do: register

  # For a player who has logged in: gets a runner's seat.
  run:
    - do: join
    - {do: await-match, checks: MM-16}

  take-seat:
    - do: login
    - do: run

  wait-outside:
    - do: login
    - do: join
    - do: stays-queued

  # `action` is Close, Kill or Quit.
  act:
    - send: {method: PUT, path: "/api/v1/match/${game}/${action}"}
    - expect: {}

  fetch:
    - send: {path: "/api/v1/match/${game}"}
    - expect: {}

  # `user` is an id.
  remove:
    - send: {method: DELETE, path: "/api/v1/match/${game}/user/${user}"}
    - expect: {}
