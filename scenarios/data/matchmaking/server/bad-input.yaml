protocol: matchmaking
tests: server
disruptive: true
vars:
  match_path: /api/v1/match/${game}
  nowhere: /api/v1/match/00000000-0000-4000-8000-000000000000
  settings: {customData: {SessionSettings: "${blob}"}}
  joining: {category: "${build}", rank: 1, side: B, latencies: [], additionalUserIds: [], checkOnly: false, gameMode: Default, region: EU, countA: 1, countB: 5}
  statuses: [401]
cases:
  - id: no-identity
    title: "${what} gets 401 without a session"
    checks: MM-23
    table:
      - {id: queue, what: A join, request: {method: POST, path: /api/v1/queue, json: "${joining}"}}
      - {id: get, what: GET of a match, request: {path: "${match_path}"}}
      - {id: register, what: Register, request: {method: POST, path: "${match_path}/register", json: "${settings}"}}
      - {id: close, what: Close, request: {method: PUT, path: "${match_path}/Close"}}
      - {id: kill, what: Kill, request: {method: PUT, path: "${match_path}/Kill"}}
      - {id: quit, what: Quit, request: {method: PUT, path: "${match_path}/Quit"}}
      - {id: delete, what: DELETE, request: {method: DELETE, path: "${match_path}/user/${host.id}"}}
      # A server need not have these two routes, or is told so by another case.
      - {id: queue-info, what: "`queue/info`", request: {path: /api/v1/queue/info}, statuses: [401, 404, 405]}
      - {id: upload, what: An upload, request: {method: "${upload_method}", path: "${file_route}/v1/${unique}/arena", body_hex: "00"}, statuses: [401, 404, 405]}
      - {id: unknown-session, what: A join with a made-up cookie, request: {method: POST, path: /api/v1/queue, json: "${joining}", headers: {cookie: "bhvrSession=${unique}"}}}
      - {id: id-as-session, what: GET with a user's id as its cookie, request: {path: "${match_path}", headers: {cookie: "bhvrSession=${host.id}"}}}
    steps:
      - {do: open-match, as: host}
      - {do: as-the-game, as: stranger}
      - {send: "${request}", as: stranger}
      - {expect: {status: {$one_of: "${statuses}"}}, as: stranger}

  - id: no-5xx
    title: "${what} gets no 5xx, and leaves the match alive"
    checks: MM-24
    table:
      - {id: no-user-agent, what: A request with no User-Agent, request: {path: /api/v1/config/MATCH_MAKING_REGIONS/raw, headers: {user-agent: null}}}
      - {id: queue-bad-json, what: Malformed JSON in the queue, request: {method: POST, path: /api/v1/queue, text: '{"side":', headers: {content-type: application/json}}}
      - {id: queue-array, what: An array in the queue, request: {method: POST, path: /api/v1/queue, json: []}}
      - {id: queue-no-body, what: A queue request with no body, request: {method: POST, path: /api/v1/queue}}
      - {id: queue-by-get, what: GET of the queue, request: {path: /api/v1/queue}}
      - {id: register-bad-json, what: Malformed JSON in register, request: {method: POST, path: "${match_path}/register", text: "{", headers: {content-type: application/json}}}
      - {id: register-unknown, what: Register of an unknown match, request: {method: POST, path: "${nowhere}/register", json: "${settings}"}}
      - {id: get-unknown, what: GET of an unknown match, request: {path: "${nowhere}"}}
      - {id: close-unknown, what: Close of an unknown match, request: {method: PUT, path: "${nowhere}/Close"}}
      - {id: kill-unknown, what: Kill of an unknown match, request: {method: PUT, path: "${nowhere}/Kill"}}
      - {id: quit-unknown, what: Quit of an unknown match, request: {method: PUT, path: "${nowhere}/Quit"}}
      - {id: delete-unknown, what: DELETE of an unknown user, request: {method: DELETE, path: "${match_path}/user/nobody"}}
      - {id: odd-id, what: A match id of quotes and escapes, request: {path: "/api/v1/match/%27%22%3C%00%ff"}}
      - {id: absent-file, what: GET of an absent file, request: {path: "${file_route}/v1/${unique}/absent"}}
      - {id: dotted-file, what: GET of a file with dots for its path, request: {path: "${file_route}/%2e%2e/%2e%2e/${unique}"}}
    steps:
      - for_each: host
        steps:
          - do: open-match
          - {send: "${request}", invalid: true}
          - expect: {status: {$lt: 500}}
          - do: fetch
          - check: {match: {status: OPENED}}
