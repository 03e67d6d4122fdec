protocol: source-rcon
tests: client
profile: minecraft
mock: ${steady_game}
vars:
  two_parts: {$join: [{$repeat: é, times: 4096}, b]}
cases:
  - id: parts/wide
    title: A full part of two-byte characters is joined with a last part of one byte
    checks: SRCON-25
    mock: {long_output: "${two_parts}"}
    steps:
      - do: warm-up
      - {do: ask-long, with: {text: "${two_parts}"}}
      - do: still-in-step
