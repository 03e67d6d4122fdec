protocol: source-rcon
tests: client
profile: squad
mock: ${steady_game}
rules: ["${verdict_apart}"]
vars:
  two_parts: {$join: [{$repeat: a, times: "${part_size}"}, {$repeat: b, times: 100}]}
cases:
  - id: unasked/between-parts
    title: Chat between the parts of a reply is kept out of it
    checks: SRCON-31
    mock: {long_output: "${two_parts}"}
    rules: [{sending: {type: response, body: {$regex: ^aaa}}, keep: true, reply: "${unasked}"}]
    steps:
      - do: warm-up
      - {do: ask-long, with: {text: "${two_parts}"}}
      - do: still-in-step

  - id: unasked/before-a-refusal
    title: Chat before the verdict is not taken for a login
    checks: SRCON-31
    stops: true
    mock: {password: "${password.last_changed}"}
    rules: [{sending: {type: response}, keep: true, reply: "${unasked}"}]
    steps:
      - call: {op: login}
      - {result: {ok: false}, within: "${patience}"}

  - id: stray-bytes/split
    title: The stray bytes are skipped when they come a byte at a time
    checks: SRCON-31
    rules: [{sending: {type: stray}, split: 1, gap: 20ms}]
    steps:
      - do: login
      - {do: ask, times: 3}
