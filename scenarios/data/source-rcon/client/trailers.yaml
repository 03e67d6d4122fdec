protocol: source-rcon
tests: client
profile: [generic, srcds]
mock: ${steady_game}
rules: ["${verdict_apart}"]
vars:
  # Long enough that a client that sends a sentinel only after a full packet sends one.
  text: {$repeat: a, times: "${part_size}"}
cases:
  - id: trailer
    title: "A trailer ${what} is kept out of replies"
    checks: SRCON-26
    table:
      - {id: eight-bytes, what: as library servers write it, form: long, late: "no"}
      - {id: late, what: that comes after the next reply, form: srcds, late: "yes"}
    mock: {long_output: "${text}", trailer: "${form}", next_frame: "${late}", frame: "${pause}"}
    steps:
      - do: warm-up
      - do: ask-long
      - do: still-in-step
      - wait: ${pause}
      - {do: ask, with: {text: the reply}}
