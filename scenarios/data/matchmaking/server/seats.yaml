protocol: matchmaking
tests: server
disruptive: true
cases:
  - id: full/sixth-runner
    title: A sixth runner waits
    checks: MM-14
    steps:
      - do: full-match
      - {do: wait-outside, as: sixth}

  - id: full/race
    title: Twelve runners who poll at once get five seats
    checks: MM-14
    steps:
      - {do: open-match, as: host}
      - {for_each: {runner: 12}, steps: [{do: login}, {do: join}]}
      - {for_each: {runner: 12}, at_once: true, steps: [{do: ask}, {expect: {}}]}
      - {do: fetch, as: host}
      - {check: {match: {sideB: {$len: {$lte: 5}}}}, as: host}

  - id: room/all-five
    title: Five runners in turn are all seated
    checks: MM-16
    steps:
      - do: full-match

  - id: room/queued-before-the-host
    title: A runner who queued before the hunter is seated
    checks: MM-16
    steps:
      - {do: login, as: runner}
      - {do: join, as: runner}
      - {do: open-match, as: host}
      - {do: await-match, as: runner}

  - id: room/behind-a-full-match
    title: A runner is seated in the second match while the first is full but not closed
    checks: MM-16
    steps:
      - do: full-match
      - {do: open-match, as: second}
      - {do: take-seat, as: sixth}

  - id: room/behind-another
    title: "A runner is seated in the second match while the first is ${what}"
    checks: MM-16
    table:
      - {id: closed, what: closed, action: Close}
      - {id: killed, what: killed, action: Kill}
    steps:
      - {for_each: [host, second], steps: [{do: open-match}]}
      - {do: act, as: host}
      - do: take-seat
      - check: {match: {matchId: "${second.match}"}}

  - id: room/behind-an-unregistered-match
    title: A runner is seated in the second match while the first is not registered
    checks: MM-16
    steps:
      - {for_each: first, steps: [{do: login}, {do: hunt}]}
      - {do: open-match, as: host}
      - do: take-seat

  - id: one-seat/runner-joins-again
    title: A seated runner who joins again has one seat
    checks: MM-15
    steps:
      - {do: open-match, as: host}
      - do: take-seat
      - do: run
      - do: fetch
      - check: {match: {sideB: ["${.id}"]}}

  - id: one-seat/runner-moves-on
    title: A runner who queues for another match leaves the first
    checks: MM-15
    steps:
      - {do: open-match, as: host}
      - {do: take-seat, as: runner}
      - {do: act, as: host, with: {action: Close}}
      - {do: open-match, as: second}
      - {do: run, as: runner}
      - {do: fetch, as: host}
      - {check: {match: {sideB: []}}, as: host}

  - id: one-seat/hunter-joins-again
    title: A hunter who joins again before registering has one match
    checks: MM-15
    steps:
      - do: login
      - {do: join, with: {team: A}}
      - poll: {method: POST, path: /api/v1/queue, json: {category: "${build}", rank: 1, side: A, latencies: [], additionalUserIds: [], checkOnly: true, gameMode: Default, region: EU, countA: 1, countB: 5}}
        until: {type: matched, match: {matchId: {$capture: first}}}
        checks: MM-8
      - defer:
          - {do: try-register, with: {game: "${first}"}}
          - {do: act, with: {game: "${first}", action: Kill}}
      - do: hunt
      - {do: fetch, with: {game: "${first}"}}
      - check: {$one_of: ["${ended}", {match: {matchId: "${.match}"}}]}

  - id: one-seat/joined-twice
    title: A runner who joined twice gets one seat
    checks: MM-15
    steps:
      - {do: open-match, as: host}
      - do: login
      - do: join
      - do: run
      - do: fetch
      - check: {match: {sideB: ["${.id}"]}}

  - id: leaves
    title: "A runner who ${what} is dropped, and the seat goes to the next"
    checks: MM-17
    table:
      - {id: quits, what: quits, who: runner2, request: {method: PUT, path: "/api/v1/match/${game}/Quit"}}
      - {id: deletes-itself, what: deletes itself, who: runner2, request: &delete {method: DELETE, path: "/api/v1/match/${game}/user/${runner2.id}"}}
      - {id: deleted-by-the-host, what: is deleted by the host, who: host, request: *delete}
    steps:
      - do: full-match
      - {send: "${request}", as: "${who}"}
      - {expect: "${ok}", as: "${who}"}
      - {do: fetch, as: host}
      - {check: {match: {status: OPENED, sideB: {$len: 4, $not: {$contains: "${runner2.id}"}}}}, as: host}
      - {do: login, as: next}
      - {do: run, as: next, checks: MM-17}

  - id: leaves/and-returns
    title: A runner who has quit can be seated again
    checks: MM-17
    steps:
      - {do: open-match, as: host}
      - do: take-seat
      - {do: act, with: {action: Quit}}
      - do: fetch
      - check: {match: {sideB: []}}
      - {do: run, checks: MM-17}

  - id: whole-match
    title: Six players go from the queue through the countdown to the end of a match
    checks: [MM-13, MM-7]
    steps:
      - {for_each: [host, {runner: 5}], steps: [{do: login}]}
      - parallel:
          - {for_each: host, steps: [{do: hunt}, {do: register}]}
          - {for_each: {runner: 5}, at_once: true, steps: [{do: run}]}
      - {do: act, as: host, with: {action: Close}}
      - {for_each: {runner: 5}, at_once: true, steps: [{do: fetch}, {check: {match: {Players: {$len: 6}}}, checks: MM-7}]}
      - invariant: seating
      - {for_each: {runner: 5}, steps: [{do: act, with: {action: Quit}}]}
      - {do: act, as: host, with: {action: Kill}}
      - {check: {match: {status: KILLED}}, as: host, checks: MM-13}

  - id: whole-match/twice
    title: The same six players play a second match
    checks: MM-16
    steps:
      - do: full-match
      - {do: act, as: host, with: {action: Close}}
      - {do: act, as: host, with: {action: Kill}}
      - {for_each: host, steps: [{do: hunt}, {do: register}]}
      - {for_each: {runner: 5}, steps: [{do: run}, {check: {match: {matchId: "${game}"}}}]}

  - id: crowd/three-matches
    title: Eighteen players fill three matches, each closed once it is full
    checks: MM-16
    steps:
      - for_each: {host: 3}
        steps: [{do: open-match}]
      - {for_each: {first: 5}, steps: [{do: take-seat}]}
      - do: close-if-full
      - {for_each: {second: 5}, steps: [{do: take-seat}]}
      - do: close-if-full
      - {for_each: {third: 5}, steps: [{do: take-seat}]}
      - {for_each: {host: 3}, steps: [{do: fetch, with: {game: "${.match}"}}]}
      - invariant: seating

  - id: crowd/invariants
    title: The invariants hold while forty players queue, leave and host at once
    checks: [MM-16, MM-14, MM-15]
    steps:
      - {for_each: [{host: 4}, {runner: 26}, {quitter: 4}, {canceller: 6}], steps: [{do: login}]}
      - {do: hunt, as: host1}
      - {do: register, as: host1}
      - {for_each: {quitter: 4}, steps: [{do: run}]}
      - parallel:
          - {for_each: [host2, host3, host4], at_once: true, steps: [{do: hunt}, {do: register}]}
          - {for_each: {runner: 26}, at_once: true, steps: [{do: join}, {do: poll-anyway, times: 4}]}
          - {for_each: {quitter: 4}, at_once: true, steps: [{wait: 100ms}, {do: act, with: {game: "${.match}", action: Quit}}]}
          - {for_each: {canceller: 6}, at_once: true, steps: [{do: join, with: {build: "other-${unique}"}}, {do: cancel}]}
      - {for_each: {runner: 26}, at_once: true, steps: [{do: poll-anyway, times: 3}]}
      - {for_each: {host: 4}, steps: [{do: fetch, with: {game: "${.match}"}}]}
      - invariant: seating

  - id: crowd/logins
    title: Thirty players log in, join and poll at once without an error
    checks: MM-25
    steps:
      - {for_each: {player: 30}, at_once: true, checks: MM-25, steps: [{do: wait-outside}]}

groups:
  full-match:
    - {do: open-match, as: host}
    - {for_each: {runner: 5}, steps: [{do: take-seat}]}

  # What a seated player's poll gets is another case's matter.
  poll-anyway:
    - do: ask
    - {expect: "${ok}", checks: MM-25}
    - wait: 100ms

  close-if-full:
    - for_each: {host: 3}
      steps:
        - send: {path: "/api/v1/match/${.match}"}
        - one_of:
            - [{expect: {match: {sideB: {$len: 5}}}}, {do: act, with: {game: "${.match}", action: Close}}]
            - {expect: {}}
