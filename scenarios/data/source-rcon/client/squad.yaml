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

  - id: stray-bytes/split
    title: The stray bytes are skipped when they come in two writes
    checks: SRCON-31
    rules: [{sending: {type: stray}, split: [3], gap: "${pause}"}]
    steps:
      - do: login
      - {do: ask, times: 3}
