# Each of these belongs to the games whose requirement it cites.
protocol: source-rcon
tests: client
mock: ${steady_game}
rules: ["${verdict_apart}"]
vars:
  request: {type: command, body: echo the reply}
cases:
  - id: large-packet
    title: "One packet ${what} is accepted"
    checks: ${checks}
    table:
      - {id: 12-kb, checks: SRCON-28, what: of 4096 characters of three bytes each, text: {$repeat: 東, times: 4096}}
      - {id: 4096-bytes, checks: SRCON-28, what: with a body of 4096 bytes, text: {$repeat: a, times: 4096}}
    mock: {long_output: "${text}"}
    steps:
      - do: warm-up
      - do: ask-long
      - do: still-in-step

  - id: id-zero
    title: Replies that carry id 0 are returned
    checks: SRCON-32
    steps:
      - do: login
      - do: ask
      - do: still-in-step

  - id: no-sentinel
    title: "A ${what} reply is returned although no sentinel is answered"
    checks: SRCON-34
    table: [{id: short, what: short, text: the reply}, {id: long, what: full, text: {$repeat: a, times: "${part_size}"}}]
    mock: {long_output: "${text}"}
    steps:
      - do: login
      - do: ask-long
      - do: still-in-step

  - id: unasked/before-the-reply
    title: "An unsolicited packet ${when} is kept out of it"
    checks: SRCON-31
    table:
      - {id: apart, when: a moment before a reply, count: 1, gap: "${pause}"}
      - {id: at-once, when: just before a reply, count: 1, gap: 0s}
      - {id: several, when: that comes three times before a reply, count: 3, gap: 0s}
    rules:
      - {received: "${request}", keep: true, reply: {$repeat: ["${unasked}"], times: "${count}"}}
      - {sending: {type: response, body: the reply}, delay: "${gap}"}
    steps:
      - do: warm-up
      - do: ask
      - do: still-in-step

  - id: unasked/after-the-reply
    title: An unsolicited packet in the same write as a reply is in neither that nor the next
    checks: SRCON-31
    rules: [{sending: {type: response, body: the reply}, keep: true, reply: "${unasked}"}]
    steps:
      - do: warm-up
      - do: ask
      - {do: still-in-step, checks: SRCON-31}

  - id: requests/whole
    title: Each request is one write
    checks: SRCON-33
    mock: {whole_reads: or_more}
    steps:
      - {do: login, checks: SRCON-33}
      - {do: ask, times: 20}

  - id: requests/one-at-a-time
    title: "Nothing follows ${what} before its reply"
    checks: SRCON-33
    table:
      - {id: command, what: a command, operation: {op: command, text: echo the reply}}
      - {id: overlapping, what: the first of two commands, operation: {op: commands, texts: [echo the reply, echo two]}}
    rules: [{sending: {type: response, body: the reply}, delay: 500ms}]
    steps:
      - do: login
      - call: ${operation}
      - expect: ${request}
      - {expect: silence, timer: 250ms, strict: true}
      - result: {}

  - id: requests/too-long
    title: A command that makes a request of 1461 bytes is not sent
    checks: SRCON-33
    steps:
      - do: warm-up
      - call: {op: command, text: {$join: ["echo ", {$repeat: a, times: 1442}]}}
      - {result: {ok: false}, within: "${patience}"}
      - do: ask-or-fail
