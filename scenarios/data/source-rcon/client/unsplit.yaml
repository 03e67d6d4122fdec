protocol: source-rcon
tests: client
profile: [cs2, factorio]
mock: ${steady_game}
cases:
  - id: large-packet
    title: "One packet with a body of ${bytes} bytes is accepted"
    checks: SRCON-28
    table: [{id: 20-kb, bytes: 20000}, {id: 200-kb, bytes: 200000}]
    mock: {long_output: {$repeat: a, times: "${bytes}"}}
    steps:
      - do: warm-up
      - {do: ask-long, with: {text: {$repeat: a, times: "${bytes}"}}}
      - do: still-in-step
