# Valve published this answer, and Minecraft gives it. No other game is known to.
protocol: source-rcon
tests: client
profile: [generic, minecraft]
mock: ${steady_game}
rules: ["${verdict_apart}"]
cases:
  - id: reply/refused
    title: Id -1 in answer to a command is not returned as its reply
    checks: SRCON-26
    stops: true
    rules: [{received: {type: command, body: echo the reply}, connection: 1, reply: {type: verdict, id: -1}, then: close}]
    steps:
      - do: warm-up
      - do: ask-or-fail
      - {do: ask-or-fail, with: {text: the next reply}}
