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
- {id: chunked, rules: [{sending: {method: POST}, patch: {headers: {transfer-encoding: chunked}}}]}
- {id: extra-key, rules: [{sending: {type: {$one_of: [join, poll]}}, patch: {json: {platform: steam}}}]}
