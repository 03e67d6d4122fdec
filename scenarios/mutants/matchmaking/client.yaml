- {id: no-region, breaks: MM-37, rules: [{sending: {type: join}, patch: {json: {region: null}}}]}
- {id: joins-again-and-again, breaks: MM-37, rules: [{sending: {type: poll}, connection: 3, patch: {json: {checkOnly: false}}}]}
- {id: polls-differ, breaks: MM-37, rules: [{sending: {type: poll}, patch: {json: {rank: 2}}}]}
- {id: never-registers, breaks: MM-38, rules: [{sending: {type: register}, patch: {method: GET, path: /api/v1/match/x, json: null}}]}
- id: always-registers
  breaks: MM-38
  rules:
    - sending: {type: download}
      patch: {method: POST, path: /api/v1/match/x/register, json: {customData: {SessionSettings: AAAA}}}
- id: never-looks-after-its-match
  breaks: MM-39
  rules: [{sending: {type: {$one_of: [get_match, close, kill, quit]}}, patch: {path: /api/v1/config/MATCH_MAKING_REGIONS/raw}}]
- {id: no-session, breaks: MM-37, rules: [{sending: {type: join}, patch: {headers: {cookie: null}}}]}
- {id: registers-another-match, breaks: MM-38, rules: [{sending: {type: register}, patch: {path: /api/v1/match/x/register}}]}
- {id: fetches-another-match, breaks: MM-39, rules: [{sending: {type: get_match}, patch: {path: /api/v1/match/x}}]}
- {id: closes-another-match, breaks: MM-39, rules: [{sending: {type: close}, patch: {path: /api/v1/match/x/Close}}]}
- {id: quits-with-get, breaks: MM-39, rules: [{sending: {type: quit}, patch: {method: GET}}]}
- id: removes-another-player
  breaks: MM-39
  rules: [{sending: {type: quit, params: {match: {$capture: id}}}, patch: {method: DELETE, path: "/api/v1/match/${id}/user/other"}}]
- id: quits-and-kills
  breaks: MM-39
  rules: [{sending: {type: quit, headers: {$capture: own}, params: {match: {$capture: id}}}, keep: true, reply: {method: PUT, path: "/api/v1/match/${id}/Kill", headers: "${own}"}}]
- {id: chunked, rules: [{sending: {method: POST}, patch: {headers: {transfer-encoding: chunked}}}]}
- {id: extra-key, rules: [{sending: {type: {$one_of: [join, poll]}}, patch: {json: {platform: steam}}}]}
