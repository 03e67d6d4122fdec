protocol: source-rcon
tests: client
# Minecraft fills every part but the last, and sends no trailer.
profile: [generic, srcds, squad]
mock: ${steady_game}
rules: ["${verdict_apart}"]
vars:
  a: {$join: [{$repeat: a, times: 3999}, "\n"]}
  b: {$join: [{$repeat: b, times: 3999}, "\n"]}
  by_line: {$join: ["${a}", "${b}", {$repeat: c, times: 100}]}
  small: {$join: [{$repeat: a, times: 20}, {$repeat: b, times: 10}]}
cases:
  - id: parts/short/paused
    title: Parts that are cut between lines, and so not full, are joined
    checks: ${joins}
    mock: {long_output: "${by_line}", parts: lines}
    rules: [{sending: {type: response, body: {$len: {$gte: 50}}}, delay: "${pause}"}]
    steps:
      - do: warm-up
      - {do: ask-long, with: {text: "${by_line}"}}
      - do: still-in-step

  - id: parts/short/one-write
    title: Two small parts in one write are joined
    checks: ${joins}
    mock: {long_output: "${small}", parts: bytes, part_size: 20}
    steps:
      - do: warm-up
      - {do: ask-long, with: {text: "${small}"}}
      - do: still-in-step
