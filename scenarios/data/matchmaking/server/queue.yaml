# Each case has a category of its own, but what it queues and hosts is real, so all but the regions are disruptive.
protocol: matchmaking
tests: server
disruptive: true
cases:
  - id: regions
    title: The regions are an array of strings
    checks: MM-1
    disruptive: false
    steps:
      - do: as-the-game
      - send: {path: /api/v1/config/MATCH_MAKING_REGIONS/raw}
      - expect: {type: region_list}

  - id: join
    title: "${what} join is answered with QUEUED"
    checks: MM-2
    table:
      - {id: hunter, what: A hunter's, team: A}
      - {id: runner, what: A runner's, team: B}
    steps:
      - do: login
      - do: join

  - id: join/twice
    title: A second join is answered with QUEUED too
    checks: MM-2
    steps:
      - do: login
      - {do: join, times: 2}

  - id: join/beside-an-open-match
    title: A join is answered with QUEUED even when a seat is free
    checks: MM-2
    steps:
      - {do: open-match, as: host}
      - do: login
      - do: join

  - id: poll/waiting
    title: A runner with no host is told to wait
    checks: MM-3
    steps:
      - do: wait-outside

  - id: poll/after-matched
    title: "A seated ${what} who polls again is told of the same match"
    checks: MM-30
    table:
      - {id: hunter, what: hunter, who: host, team: A}
      - {id: runner, what: runner, who: runner, team: B}
    steps:
      - {do: open-match, as: host}
      - {do: take-seat, as: runner, with: {team: B}}
      - {do: ask, as: "${who}"}
      - {expect: {type: matched, match: {matchId: "${game}"}}, as: "${who}"}

  - id: sizes/counts
    title: The sizes count those who wait
    checks: MM-29
    steps:
      - for_each: {hunter: 2}
        steps: [{do: login}, {do: join, with: {team: A}}]
      - for_each: {runner: 3}
        steps: [{do: login}, {do: join}]
      - {check: {queue: {sizeA: {$gte: 2}, sizeB: {$gte: 3}}}, as: runner3}

  - id: sizes/in-a-poll
    title: A poll has the sizes too, and `stable`
    checks: MM-29
    steps:
      - for_each: {runner: 2}
        steps: [{do: login}, {do: join}]
      - {do: poll-in-vain, as: runner1, checks: MM-3}
      - {check: {queue: {stable: {$type: boolean}, sizeB: {$gte: 2}}}, as: runner1}

  - id: bad-side
    title: "A queue request with ${what} is refused"
    checks: MM-32
    table:
      - {id: other, what: side C, body: {category: "${build}", side: C, checkOnly: false}}
      - {id: none, what: no side, body: {category: "${build}", checkOnly: false}}
      - {id: empty, what: no fields at all, body: {}}
    steps:
      - do: login
      - {send: {method: POST, path: /api/v1/queue, json: "${body}"}, invalid: true}
      - expect: ${refused}

  - id: waits/for-register
    title: A runner waits until the host has registered, and is then seated
    checks: MM-11
    steps:
      - {do: login, as: host}
      - {do: hunt, as: host}
      - {do: wait-outside, as: runner}
      - {do: register, as: host}
      - {do: await-match, as: runner, checks: MM-16}

  - id: waits/for-its-category
    title: "A runner is not seated in a match of ${what}"
    checks: MM-11
    table:
      - {id: other, what: another category, other: "other-${unique}"}
      - {id: longer, what: a category that only starts like its own, other: "${build}-2"}
    steps:
      - {do: open-match, as: host, with: {build: "${other}"}}
      - {do: wait-outside, as: runner}

  - id: waits/two-categories
    title: Runners of two categories each get their own category's match
    checks: MM-11
    steps:
      - {do: open-match, as: first, with: {build: "other-${unique}"}}
      - {do: open-match, as: host}
      - {do: take-seat, as: runner}
      - {check: {match: {matchId: "${game}"}}, as: runner}
      - {do: take-seat, as: other, with: {build: "other-${unique}"}}
      - {check: {match: {matchId: "${first.match}"}}, as: other}

  - id: party/seated-together
    title: A party is seated in one match
    checks: MM-31
    steps:
      - {for_each: [leader, friend1, friend2], steps: [{do: login}]}
      - {do: open-match, as: host}
      - {do: run, as: leader, with: {party: ["${friend1.id}", "${friend2.id}"]}}
      - {for_each: {friend: 2}, steps: [{do: await-match}]}
      - {do: fetch, as: host}
      - {check: {match: {sideB: {$len: 3}}}, as: host}

  - id: party/too-large-for-the-room
    title: A party of three is not split over the last free seat
    checks: MM-31
    steps:
      - {do: open-match, as: host}
      - {for_each: {runner: 4}, steps: [{do: take-seat}]}
      - {for_each: [leader, friend1, friend2], steps: [{do: login}]}
      - {do: join, as: leader, with: {party: ["${friend1.id}", "${friend2.id}"]}}
      - {do: stays-queued, as: leader, with: {party: ["${friend1.id}", "${friend2.id}"]}}

  - id: expiry/silent-runner
    title: A runner who stops polling is dropped from the queue
    checks: MM-34
    steps:
      - {do: login, as: silent}
      - {do: ask, as: silent, with: {check_only: false}}
      - {expect: {type: queued, queue: {sizeB: {$capture: with_one}}}, as: silent, checks: MM-2}
      - wait: 61s
      - do: login
      - do: join
      - check: {queue: {sizeB: {$lte: "${with_one}"}}}

  - id: expiry/unregistered-match
    title: A match that is never registered ends
    checks: MM-34
    steps:
      - {do: login, as: host}
      - {do: hunt, as: host}
      - wait: 61s
      - {do: fetch, as: host}
      - {check: "${ended}", as: host}

  - id: expiry/silent-host
    title: No runner is seated with a host who has fallen silent
    checks: MM-34
    steps:
      - {do: open-match, as: host}
      - wait: 61s
      - {do: wait-outside, as: runner}

  - id: expiry/host-keeps-it-alive
    title: A match lives on while its host fetches it every 5 seconds
    checks: MM-18
    steps:
      - {do: open-match, as: host}
      - {do: heartbeat, as: host, times: 13}
      - {do: take-seat, as: runner, checks: MM-18}

groups:
  heartbeat:
    - wait: 5s
    - send: {path: "/api/v1/match/${game}"}
    - expect: {type: match, match: {status: {$not: KILLED}}}
