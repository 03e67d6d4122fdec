protocol: battleye
tests: client
# Reforger's replies are empty.
profile: arma
mock: {log_commands: "yes", repeats: run, resend_interval: 1h, long_command: long, long_output: "${four_parts}", part_size: 20}
vars:
  four_parts: "the first part here, the second one next, a third one after it, the end."
  three_parts: another reply that needs three parts, and is no longer
  reply: {type: reply, text: the reply}
groups:
  ask-long:
    - call: {op: command, text: long}
    - result: {ok: true, value: "${text}"}
  fails:
    - call: {op: command, text: "${line}"}
    - {result: {ok: false}, within: "${patience}"}
cases:
  - id: parts
    title: "A reply is joined when its parts come ${how}"
    checks: BE-24
    table:
      - {id: in-order, how: in order, first: 0s, second: 0s, twice: 9}
      - {id: reversed, how: in reverse, first: 200ms, second: 100ms, twice: 9}
      - {id: middle-last, how: with the middle one last, first: 0s, second: 100ms, twice: 9}
      - {id: repeated, how: with the first one twice, first: 0s, second: 0s, twice: 0}
      - {id: last-repeated, how: with the last one twice, first: 0s, second: 0s, twice: 3}
    rules:
      - {sending: {type: reply_part, index: "${twice}"}, duplicate: true}
      - {sending: {type: reply_part, index: 0}, delay: "${first}"}
      - {sending: {type: reply_part, index: 1}, delay: "${second}"}
    steps:
      - do: warm-up
      - {do: ask-long, with: {text: "${four_parts}"}, times: 2}
      - do: still-in-step

  - id: parts/text
    title: "A reply of ${what} is joined"
    checks: ${checks}
    table:
      - {id: many, checks: BE-24, what: 130 parts, text: {$repeat: "0123456789abcdefghijklmnopqrstuvwxyzABCD", times: 65}, size: 20}
      - {id: large, checks: BE-24, what: parts of 1024 bytes, text: {$repeat: "0123456789abc", times: 400}, size: 1024}
      - {id: spaces, checks: BE-24, what: parts that begin and end with spaces, text: {$join: [a, {$repeat: " ", times: 50}, b]}, size: 20}
      - {id: in-a-character, checks: BE-30, what: parts that are cut inside a character, text: {$repeat: 東, times: 20}, size: 20}
    mock: {long_output: "${text}", part_size: "${size}"}
    steps:
      - do: warm-up
      - do: ask-long
      - do: still-in-step

  - id: parts/missing
    title: "A reply whose ${which} part never comes is not returned"
    checks: BE-25
    table: [{id: first, which: first, index: 0}, {id: middle, which: middle, index: 1}, {id: last, which: last, index: 3}]
    rules: [{sending: {type: reply_part, count: 4, index: "${index}"}, lose: true}]
    steps:
      - do: warm-up
      - {do: fails, with: {line: long}}
      - call: {op: command, text: "echo ${three_parts}"}
      - {result: {$one_of: [{ok: false}, {value: "${three_parts}"}]}, within: "${patience}", checks: BE-24}

  - id: parts/overlapping
    title: The parts of two replies that come mixed are each joined to their own
    checks: BE-24
    rules: [{sending: {type: reply_part, count: 4, index: 1}, delay: 200ms}]
    steps:
      - do: warm-up
      - call: {op: commands, texts: [long, "echo ${three_parts}"]}
      - result: {ok: true, value: ["${four_parts}", "${three_parts}"]}
      - do: still-in-step

  - id: parts/after-the-wrap
    title: A reply holds no part of the one that had its sequence 256 commands before
    checks: BE-24
    steps:
      - do: warm-up
      - {do: ask-long, with: {text: "${four_parts}"}}
      - {do: ask, times: 255, checks: BE-33}
      - {do: ask, with: {text: "${three_parts}"}}
      - do: still-in-step

  - id: bad-header/part
    title: A part with a wrong checksum is ignored, and the good one after it used
    checks: BE-3
    rules:
      - sending: {type: reply_part, index: 1, sequence: {$capture: sequence}}
        keep: true
        reply: {type: reply_part, sequence: "${sequence}", count: 4, index: 2, text: forged, crc: flipped}
        invalid: true
      - {sending: {type: reply_part, index: 2}, delay: 100ms}
    steps:
      - do: warm-up
      - {do: ask-long, with: {text: "${four_parts}"}}
      - do: still-in-step

  - id: parts/missing/another-twice
    title: A repeated part does not stand in for a missing one
    checks: BE-25
    rules: [{sending: {type: reply_part, index: 1}, lose: true}, {sending: {type: reply_part, index: 2}, duplicate: true}]
    steps:
      - do: warm-up
      - {do: fails, with: {line: long}}
      - {do: next-or-fail, checks: BE-23}

  - id: reply/unicode
    title: A reply beyond ASCII is returned
    checks: BE-30
    mock: {long_output: Grüße 東京}
    steps:
      - do: warm-up
      - {do: ask-long, with: {text: Grüße 東京}}
      - do: still-in-step

  - id: reply/twice
    title: A reply that comes twice is returned once
    checks: BE-24
    rules: [{sending: "${reply}", duplicate: true}]
    steps:
      - do: warm-up
      - do: ask
      - do: still-in-step

  - id: reply/overlapping
    title: Replies that come in another order than their commands are matched by sequence
    checks: BE-23
    rules: [{sending: "${reply}", delay: 200ms}]
    steps:
      - do: warm-up
      - call: {op: commands, texts: [echo the reply, echo two, echo three]}
      - result: {ok: true, value: [the reply, two, three]}
      - do: still-in-step

  - id: bad-header/cut-in-two
    title: A reply that is cut into two datagrams without part headers is not returned
    checks: BE-3
    rules:
      - sending: {type: reply, text: the reply, sequence: {$capture: sequence}}
        reply: [{type: reply, sequence: "${sequence}", text: the, crc: flipped}, {hex: 207265706c79}]
        invalid: true
    steps:
      - do: warm-up
      - {do: fails, with: {line: echo the reply}}
      - do: next-or-fail

  - id: lost/reply
    title: A command whose reply is lost is reported, or sent again and its answer accepted
    checks: BE-28
    rules: [{sending: "${reply}", times: 1, lose: true}, {sending: {type: message, text: {$contains: echo the reply}}, times: 1, lose: true}]
    steps:
      - do: warm-up
      - call: {op: command, text: echo the reply}
      - expect: {type: command, text: echo the reply}
      - do: accepts-or-reports
      - do: next-or-fail

  - id: messages/wrap/delivered
    title: Messages are delivered after their sequence has wrapped
    checks: BE-31
    steps:
      - do: login
      - call: {op: log}
      - result: {ok: true}
      - {do: ask-and-listen, times: 300}
