protocol: matchmaking
tests: server
disruptive: true
cases:
  - id: host/created
    title: A hunter gets a CREATED match as its creator
    checks: MM-8
    steps:
      - do: login
      - do: hunt
      - check: {match: {status: CREATED, creator: "${.id}"}}

  - id: host/one-each
    title: Two hunters get a match each
    checks: MM-8
    steps:
      - {for_each: [first, second], steps: [{do: login}, {do: hunt}]}
      - {check: {match: {creator: "${second.id}", matchId: {$not: "${first.match}"}}}, as: second}

  - id: shape
    title: "The match has every key, and a true `gameMode`, in the reply to ${what}"
    checks: [MM-4, MM-5]
    table:
      - {id: get, what: GET, request: {path: "/api/v1/match/${game}"}}
      - {id: close, what: Close, request: {method: PUT, path: "/api/v1/match/${game}/Close"}}
      - {id: kill, what: Kill, request: {method: PUT, path: "/api/v1/match/${game}/Kill"}}
    steps:
      - {do: open-match, as: host}
      - {send: "${request}", as: host}
      - {expect: {type: match, match: {matchId: "${game}"}}, as: host, checks: MM-4}

  - id: key/shared
    title: The host, a runner and GET have the same key
    checks: MM-6
    steps:
      - {do: login, as: host}
      - {do: hunt, as: host}
      - {check: {match: {props: {EncryptionKey: {$type: string}}}}, as: host}
      - {do: register, as: host}
      - {do: remember-key, as: host}
      - {do: take-seat, as: runner}
      - {check: {match: {props: {EncryptionKey: "${host.key}"}}}, as: runner}

  - id: key/new-each-time
    title: Two matches have different keys
    checks: MM-36
    steps:
      - {for_each: [first, second], steps: [{do: open-match}, {do: remember-key}]}
      - {check: {match: {props: {EncryptionKey: {$not: "${first.key}"}}}}, as: second}

  - id: members/host
    title: A new match lists its host alone
    checks: MM-7
    steps:
      - do: login
      - do: hunt
      - check: {match: {sideA: ["${.id}"], sideB: [], Players: ["${.id}"]}}

  - id: members/first-runner
    title: A runner's match lists the runner and the host
    checks: MM-7
    steps:
      - {do: open-match, as: host}
      - do: take-seat
      - check: {match: {sideA: ["${host.id}"], sideB: ["${.id}"], creator: "${host.id}"}}

  - id: members/second-runner
    title: A second runner's match lists the first too
    checks: MM-7
    steps:
      - {do: open-match, as: host}
      - {for_each: {runner: 2}, steps: [{do: take-seat}]}
      - {check: {match: {sideB: {$len: 2, $contains: "${runner1.id}"}}}, as: runner2}

  - id: members/fetched
    title: GET lists every member
    checks: MM-7
    steps:
      - {do: open-match, as: host}
      - {for_each: {runner: 3}, steps: [{do: take-seat}]}
      - {for_each: {runner: 3}, steps: [{do: fetch}, {check: {match: {sideB: {$len: 3, $contains: "${.id}"}}}}]}

  - id: category/polled
    title: The match in a poll has the host's category
    checks: MM-9
    steps:
      - do: login
      - do: hunt
      - check: {match: {category: "${build}"}}

  - id: category/fetched
    title: The match from GET has the host's category
    checks: MM-9
    steps:
      - {do: open-match, as: host}
      - {do: fetch, as: host}
      - {check: {match: {category: "${build}"}}, as: host}

  - id: register/reply
    title: Register is answered with the OPENED match and its blob
    checks: MM-10
    steps:
      - do: open-match
      - check: {match: {matchId: "${.match}", status: OPENED, customData: {SessionSettings: "${blob}"}}}

  - id: register/blob
    title: "${what} reaches a runner and GET unchanged"
    checks: MM-10
    table:
      - {id: usual, what: A real blob}
      - {id: all-characters, what: "A blob with `+`, `/` and padding", blob: "++//AZaz09+/+w=="}
    steps:
      - {do: open-match, as: host}
      - do: take-seat
      - check: &blob {match: {customData: {SessionSettings: "${blob}"}}}
      - do: fetch
      - check: *blob

  - id: register/two-matches
    title: Each match keeps its own blob
    checks: MM-10
    steps:
      - {do: open-match, as: host}
      - {do: open-match, as: other, with: {blob: b3RoZXI=}}
      - {do: fetch, as: host}
      - {check: *blob, as: host}

  - id: status/before-register
    title: GET says CREATED until the host registers
    checks: MM-27
    steps:
      - {do: login, as: host}
      - {do: hunt, as: host}
      - {do: fetch, as: host}
      - {check: {match: {status: CREATED}}, as: host}

  - id: status/for-a-runner
    title: A runner's poll says OPENED, as GET does
    checks: MM-27
    steps:
      - {do: open-match, as: host}
      - do: take-seat
      - check: {match: {status: OPENED}}

  - id: status/after-close
    title: Close and GET say CLOSED
    checks: MM-27
    steps:
      - {do: open-match, as: host}
      - {do: act, as: host, with: {action: Close}}
      - {check: {match: {status: CLOSED}}, as: host}
      - {do: fetch, as: host}
      - {check: {match: {status: CLOSED}}, as: host}

  - id: creation-time
    title: The time of creation is the same two seconds later
    checks: MM-28
    steps:
      - {do: open-match, as: host}
      - {send: {path: "/api/v1/match/${game}"}, as: host}
      - {expect: {match: {creationDateTime: {$capture: created}}}, as: host, checks: MM-4}
      - wait: 2s
      - {do: fetch, as: host}
      - {check: {match: {creationDateTime: "${created}"}}, as: host}

  - id: not-the-creator
    title: "${action} from ${what} is refused, and changes nothing"
    checks: MM-12
    table:
      - {id: close-runner, action: Close, what: a runner, who: runner}
      - {id: close-outsider, action: Close, what: an outsider, who: outsider}
      - {id: kill-runner, action: Kill, what: a runner, who: runner}
      - {id: kill-outsider, action: Kill, what: an outsider, who: outsider}
    steps:
      - do: one-of-each
      - {do: act, as: "${who}"}
      - {check: "${refused}", as: "${who}"}
      - do: unchanged

  - id: not-the-creator/register
    title: "Register from ${what} is refused, and changes nothing"
    checks: MM-12
    table:
      - {id: runner, what: a runner, who: runner}
      - {id: outsider, what: an outsider, who: outsider}
    steps:
      - do: one-of-each
      - {do: try-register, as: "${who}", with: {blob: b3RoZXI=}}
      - {check: "${refused}", as: "${who}"}
      - do: unchanged

  - id: not-the-creator/delete
    title: "An outsider's DELETE of the ${what} is refused, and changes nothing"
    checks: MM-12
    table:
      - {id: runner, what: runner, user: "${runner.id}"}
      - {id: host, what: host, user: "${host.id}"}
    steps:
      - do: one-of-each
      - {do: remove, as: outsider}
      - {check: "${refused}", as: outsider}
      - do: unchanged

  - id: not-the-creator/quit
    title: An outsider's Quit changes nothing
    checks: MM-12
    steps:
      - do: one-of-each
      - {do: act, as: outsider, with: {action: Quit}}
      - do: unchanged

  - id: over
    title: "Nobody is seated after ${action}"
    checks: MM-13
    table:
      - {id: closed, action: Close}
      - {id: killed, action: Kill}
    steps:
      - {do: open-match, as: host}
      - {do: act, as: host}
      - {check: "${ok}", as: host}
      - {do: wait-outside, as: runner}

  - id: over/seat-freed-after-close
    title: A seat that is left after Close is not offered again
    checks: MM-13
    steps:
      - {do: open-match, as: host}
      - {do: take-seat, as: runner}
      - {do: act, as: host, with: {action: Close}}
      - {do: act, as: runner, with: {action: Quit}}
      - {do: wait-outside, as: late}

  - id: over/register-after-close
    title: A second register does not open a closed match again
    checks: MM-13
    steps:
      - {do: open-match, as: host}
      - {do: act, as: host, with: {action: Close}}
      - {do: try-register, as: host}
      - {do: wait-outside, as: runner}

  - id: kill/reply
    title: Kill is answered with KILLED, and a runner then finds the match ended
    checks: MM-13
    steps:
      - {do: open-match, as: host}
      - {do: take-seat, as: runner}
      - {do: act, as: host, with: {action: Kill}}
      - {check: {match: {status: KILLED}}, as: host}
      - {do: fetch, as: runner}
      - {check: "${ended}", as: runner}

  - id: kill/no-revival
    title: Neither register nor Close revives a killed match
    checks: MM-13
    steps:
      - for_each: host
        steps:
          - do: open-match
          - {do: act, with: {action: Kill}}
          - do: try-register
          - {do: act, with: {action: Close}}
          - do: fetch
          - check: ${ended}

  - id: kill/only-that-match
    title: Killing one match leaves another alive
    checks: MM-13
    steps:
      - {for_each: [host, other], steps: [{do: open-match}]}
      - {do: act, as: host, with: {action: Kill}}
      - {do: fetch, as: other, with: {game: "${other.match}"}}
      - {check: {match: {status: OPENED}}, as: other}

  - id: kill/before-register
    title: The creator can kill a match that is not yet registered
    checks: MM-26
    steps:
      - for_each: host
        steps: [{do: login}, {do: hunt}, {do: act, with: {action: Kill}}, {check: {match: {status: KILLED}}}]

  - id: kill/after-close
    title: The creator can kill a closed match
    checks: MM-26
    steps:
      - for_each: host
        steps: [{do: open-match}, {do: act, with: {action: Close}}, {do: act, with: {action: Kill}}, {check: {match: {status: KILLED}}}]

  - id: host-leaves/quits
    title: A match ends when its creator quits
    checks: MM-35
    steps:
      - for_each: host
        steps: [{do: open-match}, {do: act, with: {action: Quit}}, {do: fetch}, {check: "${ended}"}]

  - id: host-leaves/queues-again
    title: A match ends when its creator queues again
    checks: MM-35
    steps:
      - for_each: host
        steps: [{do: open-match}, {do: join}, {do: fetch}, {check: "${ended}"}]

groups:
  remember-key:
    - send: {path: "/api/v1/match/${.match}"}
    - {expect: {match: {props: {EncryptionKey: {$capture: .key}}}}, checks: MM-6}

  one-of-each:
    - {do: open-match, as: host}
    - {do: take-seat, as: runner}
    - {do: login, as: outsider}
    # A server that lets them take the match over leaves it to them to end.
    - defer:
        - {for_each: [runner, outsider], steps: [{do: act, with: {action: Kill}}]}

  unchanged:
    - {do: fetch, as: host}
    - check: {match: {status: OPENED, creator: "${host.id}", sideB: ["${runner.id}"], customData: {SessionSettings: "${blob}"}}}
      as: host
