protocol: battleye
tests: client
mock: ${forgiving_game}
vars:
  greeting: {type: message, sequence: 0}
  one: {type: message, sequence: 1, text: one}
  two: {type: message, sequence: 2, text: two}
groups:
  ask-anyhow:
    - call: {op: command, text: echo the reply}
    - {result: {}, within: "${patience}"}
  told:
    - call: {op: log}
    - result: {ok: true, value: "${text}"}
cases:
  - id: acknowledges/each
    title: The first two messages are acknowledged with their sequences
    checks: BE-26
    steps:
      - do: warm-up
      - {do: still-in-step, checks: BE-23}
      - any_order: [{type: ack, sequence: 0}, {type: ack, sequence: 1}]

  - id: acknowledges/repeats
    title: A message that comes twice is acknowledged twice
    checks: BE-26
    rules: [{sending: {type: message, sequence: 1}, duplicate: true}]
    steps:
      - do: warm-up
      - {do: ask-anyhow, times: 2}
      - any_order: [{type: ack, sequence: 1}, {type: ack, sequence: 1}]

  - id: acknowledges/not-a-damaged-one
    title: A message with a wrong checksum is not acknowledged
    checks: BE-3
    rules: [{sending: "${greeting}", keep: true, reply: {type: message, sequence: 77, text: forged, crc: flipped}, invalid: true}]
    steps:
      - do: login
      - {do: ask-anyhow, times: 2}
      - {expect: silence, for: "${settle}", without: {type: ack, sequence: 77}}

  - id: acknowledges/any-text
    title: "A message ${what} is acknowledged"
    checks: ${checks}
    table:
      - {id: empty, checks: BE-26, what: without text, line: ""}
      - {id: unicode, checks: BE-30, what: with a name beyond ASCII, line: Player Jürgen 東 connected}
    rules: [{sending: {type: message, sequence: 1}, patch: {text: "${line}"}}]
    steps:
      - do: login
      - {do: ask-anyhow, times: 2}
      - expect: {type: ack, sequence: 1}
      - do: still-in-step

  - id: messages/overtaken
    title: A message that another has overtaken is still delivered
    checks: BE-31
    rules: [{sending: "${greeting}", delay: 200ms, keep: true, reply: ["${two}", "${one}"]}]
    steps:
      - do: login
      - {do: told, with: {text: {$regex: "(?i)logged in"}}}
      - call: {op: log}
      - one_of:
          - [{result: {value: two}}, {do: told, with: {text: one}}]
          - [{result: {value: one}}, {do: told, with: {text: two}}]

  - id: acknowledges/while-idle
    title: A message is acknowledged within 10 s when no command is under way
    checks: BE-26
    rules: [{received: {type: command, text: echo a first reply}, every: 1s, reply: {type: message, sequence: 100, text: a line}}]
    steps:
      - do: warm-up
      - {expect: {type: ack, sequence: 100}, timer: 10s, within: "${settle}"}
      - {do: still-in-step, checks: BE-23}

  - id: acknowledges/wrap
    title: Messages 255 and then 0 are acknowledged
    checks: BE-26
    steps:
      - do: login
      - {do: ask, times: 258, checks: BE-33}
      - expect: {type: ack, sequence: 255}
      - expect: {type: ack, sequence: 0}

  - id: messages/twice/replies
    title: A message that comes twice does not disturb the next reply
    checks: BE-23
    rules: [{sending: {type: message, text: {$contains: echo the reply}}, duplicate: true}]
    steps:
      - do: warm-up
      - do: ask
      - do: still-in-step

  - id: messages/delivered
    title: "Each message is delivered once when ${how}"
    checks: ${checks}
    table:
      - {id: plain, checks: BE-31, how: all is well, messages: ["${one}", "${two}"]}
      - {id: repeated, checks: BE-31, how: one comes twice, messages: ["${one}", "${one}", "${two}"]}
      - {id: earlier-repeated, checks: BE-31, how: an earlier one comes again, messages: ["${one}", "${greeting}", "${two}"]}
      - {id: bad-checksum, checks: BE-3, how: one has a wrong checksum, messages: [{type: message, sequence: 1, text: forged, crc: flipped}, "${one}", "${two}"]}
    rules: [{sending: "${greeting}", delay: 200ms, keep: true, reply: "${messages}", invalid: true}]
    steps:
      - do: login
      - {do: told, with: {text: {$regex: "(?i)logged in"}}}
      - {do: told, with: {text: one}}
      - {do: told, with: {text: two}}
