protocol: matchmaking
tests: client
profile: rebirth
cases:
  - id: identity
    title: "The queue's requests carry ${what}"
    checks: MM-40
    mock: {}
    table:
      - {id: cookie, what: the session's cookie, headers: {cookie: {$contains: bhvrSession=}}}
      - {id: user-agent, what: the game's User-Agent, headers: {user-agent: {$regex: '^TheExit/\+\+UE4\+Release-4\.2[01]-CL-0'}}}
    steps:
      - {do: join, with: {team: B}, checks: MM-40}
      - check: {headers: "${headers}"}
      - {expect: {type: poll, headers: "${headers}"}, timer: 10s}
