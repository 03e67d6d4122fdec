protocol: matchmaking
tests: server
disruptive: true
vars:
  configuration: /Game/Configuration/MatchConfig/MatchConfig_Demo.MatchConfig_Demo
cases:
  - id: private/create
    title: "`match/create` opens a match with the host and the configuration that it names"
    checks: MM-21
    steps:
      - {for_each: [host, {guest: 2}], steps: [{do: login}]}
      - {do: by-create, as: host}
      - {check: {match: {creator: "${host.id}", props: {MatchConfiguration: "${configuration}"}}}, as: host}

  - id: private/host-first
    title: The listed runners are seated after the host has registered
    checks: MM-22
    steps:
      - do: private-match
      - {do: host-enters, as: host}
      - {for_each: [guest2, guest1], steps: [{do: join}, {do: is-let-in}]}
      - {do: fetch, as: host}
      - {check: {match: {sideB: {$len: 2}}}, as: host}

  - id: private/runner-first
    title: A listed runner who polls before the host waits, and is then seated
    checks: MM-22
    steps:
      - do: private-match
      - {do: join, as: guest1}
      - {do: stays-queued, as: guest1, checks: [MM-3, MM-22]}
      - {do: host-enters, as: host}
      - {do: is-let-in, as: guest1}

  - id: private/outsider
    title: A runner who is not listed is not seated
    checks: MM-22
    steps:
      - do: private-match
      - {do: host-enters, as: host}
      - {do: wait-outside, as: outsider}

  - id: private/beside-a-public-match
    title: A listed runner goes to the private match, not to an older public one
    checks: MM-22
    steps:
      - {do: open-match, as: public}
      - do: private-match
      - {do: host-enters, as: host}
      - {for_each: guest1, steps: [{do: join}, {do: is-let-in}]}

groups:
  private-match:
    - {for_each: [host, {guest: 2}], steps: [{do: login}]}
    - {do: "by-${private_matches}", as: host}

  by-create:
    - send:
        method: ${create_method}
        path: /api/v1/match/create
        json:
          category: ${build}
          region: EU
          playersA: ["${host.id}"]
          playersB: ["${guest1.id}", "${guest2.id}"]
          props: {MatchConfiguration: "${configuration}"}
          latencies: []
    - {expect: {type: match, match: {matchId: {$capture: .match}}}, checks: MM-21}
    - do: end-it-later

  by-invite:
    - send:
        method: POST
        path: /api/matchmaking/register_private_match
        json: {cloudID: "${host.id}", gameMode: "${configuration}", hunters: 1, runners: 2}
    - expect: {type: private_match, match: {matchId: {$capture: .match}}}
    - do: end-it-later
    - for_each: {guest: 2}
      steps:
        - send: {method: POST, path: /api/matchmaking/join_private_match, json: {cloudID: "${.id}", matchID: "${game}"}}
        - expect: ${ok}

  host-enters:
    - {do: join, with: {team: A}}
    - {do: await-match, with: {team: A}}
    - check: {match: {creator: "${.id}", props: {MatchConfiguration: "${configuration}"}}}
    - do: register

  is-let-in:
    - do: await-match
    - check: {match: {matchId: "${game}"}}
