protocol: source-rcon
tests: client
mock: ${steady_game}
rules: ["${verdict_apart}"]
cases:
  - id: command/text
    title: "A command ${what} is sent unchanged and once, and its reply returned"
    checks: SRCON-36
    table:
      - {id: plain, what: of a few words, text: A Reply}
      - {id: punctuation, what: with quotes and runs of spaces, text: 'say "a;  b" 100% \n'}
      - {id: long, what: of over 255 bytes, text: {$repeat: "0123456789", times: 40}}
    steps:
      - do: login
      - call: {op: command, text: "echo ${text}"}
      - expect: {type: command, body: "echo ${text}"}
      - result: {ok: true, value: "${text}"}
      - do: still-in-step
      - {expect: silence, for: 1ms, without: {type: command, body: "echo ${text}"}}

  - id: command/size-in-bytes
    title: A command beyond ASCII is refused, or its `size` counts bytes
    checks: SRCON-1
    mock: {commands: [{name: echo, output: "{arguments}"}, {name: say, output: said}]}
    steps:
      - do: warm-up
      - call: {op: command, text: say Grüße 東京}
      - one_of:
          - [{result: {ok: true, value: said}}, {expect: {type: command, body: say Grüße 東京}}]
          - [{result: {ok: false}}, {expect: silence, for: 1ms, without: {type: command, body: {$regex: ^say}}}]

  - id: command/many
    title: Fifty commands each get their own reply
    checks: SRCON-26
    steps:
      - do: warm-up
      - {do: two, times: 25}

  - id: command/overlapping
    title: Commands that are under way together each get their own reply
    checks: SRCON-26
    steps:
      - do: warm-up
      - call: {op: commands, texts: [echo one, echo two, echo the reply]}
      - result: {ok: true, value: [one, two, the reply]}
      - do: still-in-step

  - id: reply/lines
    title: A reply of several lines keeps its line ends, tabs and inner spaces
    checks: SRCON-36
    mock: {long_output: "name:  Alex\n\nping:\t12\r\nend"}
    steps:
      - do: warm-up
      - {do: ask-long, with: {text: "name:  Alex\n\nping:\t12\r\nend"}}
      - do: still-in-step

  - id: reply/empty
    title: An empty reply is returned as empty
    checks: SRCON-29
    steps:
      - do: warm-up
      - call: {op: command, text: noop}
      - result: {ok: true, value: {$one_of: ["", {$regex: "^Server received, But no response!!"}]}}
      - do: still-in-step

  - id: reply/one-packet
    title: "A reply of one packet ${what} is returned"
    checks: ${checks}
    table:
      - {id: full, checks: SRCON-29, what: that is just full, text: {$repeat: a, times: "${part_size}"}}
      - {id: size-256, checks: SRCON-36, what: "whose size starts like Squad's stray bytes", text: {$repeat: a, times: 246}}
      - {id: unicode, checks: SRCON-27, what: beyond ASCII, text: Grüße 東京 🎮}
    mock: {long_output: "${text}"}
    steps:
      - do: warm-up
      - do: ask-long
      - do: still-in-step

  - id: reply/late
    title: A reply that comes after 3 s is not taken for the next command's
    checks: SRCON-26
    rules: [{sending: {type: response, body: the reply}, delay: 3s}]
    steps:
      - do: warm-up
      - do: ask-or-fail
      - {do: ask-or-fail, with: {text: the next reply}}

  - id: split/verdict
    title: "A verdict is read when it is cut ${where}"
    checks: SRCON-23
    table:
      - {id: in-size, where: inside its size, at: [2]}
      - {id: before-type, where: before its type, at: [8]}
      - {id: between-nuls, where: between its NULs, at: [13]}
    rules: [{sending: {type: verdict}, delay: "${lead_pause}", split: "${at}", gap: "${pause}"}]
    steps:
      - {do: login, checks: SRCON-23}
      - {do: ask, checks: SRCON-36}
      - do: still-in-step

  - id: split/reply
    title: "A reply is read when it is cut ${where}"
    checks: SRCON-23
    table:
      - {id: in-size, where: inside its size, at: [2], gap: "${pause}"}
      - {id: after-size, where: after its size, at: [4], gap: "${pause}"}
      - {id: in-id, where: inside its id, at: [6], gap: "${pause}"}
      - {id: after-header, where: before its body, at: [12], gap: "${pause}"}
      - {id: in-body, where: inside its body, at: [16], gap: "${pause}"}
      - {id: before-nuls, where: before its NULs, at: [21], gap: "${pause}"}
      - {id: between-nuls, where: between its NULs, at: [22], gap: "${pause}"}
      - {id: every-byte, where: after every byte, at: 1, gap: 10ms}
    rules: [{sending: {type: response, body: the reply}, split: "${at}", gap: "${gap}"}]
    steps:
      - do: warm-up
      - do: ask
      - do: still-in-step

  - id: split/reply/in-a-character
    title: A reply is read when two writes each hold half of a character
    checks: SRCON-27
    mock: {long_output: 🎮 on}
    rules: [{sending: {type: response, body: 🎮 on}, split: [14], gap: "${pause}"}]
    steps:
      - do: warm-up
      - {do: ask-long, with: {text: 🎮 on}}
      - do: still-in-step

  - id: close
    title: "${what} is not taken for a reply"
    checks: SRCON-30
    stops: true
    table: &closes
      - {id: no-reply, what: A close, cut: 23, how: close}
      - {id: reset, what: A reset, cut: 23, how: reset}
      - {id: in-size, what: A close inside `size`, cut: 21, how: close}
      - {id: after-header, what: A close before the body, cut: 11, how: close}
      - {id: in-body, what: A close inside the body, cut: 7, how: close}
    rules: &closing
      - received: {type: command, body: echo the reply, id: {$capture: asked}}
        connection: 1
        reply: {type: response, id: "${asked}", body: the reply, cut: "${cut}"}
        invalid: true
        then: ${how}
    steps:
      - do: warm-up
      - do: ask-or-fail
      - {do: ask-or-fail, with: {text: the next reply}, checks: SRCON-26}

  - id: close/promptly
    title: "${what} is reported at once"
    checks: SRCON-43
    stops: true
    table: *closes
    rules: *closing
    steps:
      - do: warm-up
      - call: {op: command, text: echo the reply}
      - {result: {}, within: "${promptly}"}

groups:
  two:
    - do: ask
    - do: still-in-step
