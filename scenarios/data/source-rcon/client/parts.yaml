protocol: source-rcon
tests: client
profile: [generic, srcds, minecraft, squad]
mock: ${steady_game}
rules: ["${verdict_apart}"]
vars:
  part: {type: response, body: {$len: {$gte: 50}}}
  a: {$repeat: a, times: "${part_size}"}
  b: {$repeat: b, times: "${part_size}"}
  c: {$repeat: c, times: 100}
  three_parts: {$join: ["${a}", "${b}", "${c}"]}
cases:
  - id: parts
    title: "A reply of ${what} is joined"
    checks: ${joins}
    table:
      - {id: paused, what: three packets with pauses, text: "${three_parts}", held: "${part}"}
      - {id: all-full, what: two full packets, text: {$join: ["${a}", "${b}"]}, held: "${part}"}
      - {id: many, what: twenty packets, text: {$join: [{$repeat: "${a}", times: 19}, "${c}"]}, held: {type: response, body: "${c}"}}
    mock: {long_output: "${text}"}
    rules: [{sending: "${held}", delay: "${pause}"}]
    steps: &joined
      - do: warm-up
      - do: ask-long
      - do: still-in-step

  - id: parts/one-write
    title: A reply of three packets in one write is joined
    checks: ${joins}
    mock: {long_output: "${three_parts}"}
    steps:
      - do: warm-up
      - {do: ask-long, with: {text: "${three_parts}"}}
      - do: still-in-step

  - id: parts/cut-in-size
    title: A reply is joined when each write ends inside the next packet's size
    checks: ${joins}
    mock: {long_output: "${three_parts}"}
    rules: [{sending: "${part}", split: [2], gap: "${pause}"}]
    steps:
      - do: warm-up
      - {do: ask-long, with: {text: "${three_parts}"}}
      - do: still-in-step

  - id: parts/interrupted
    title: "The parts before ${what} are not returned as the whole reply"
    checks: ${joins}
    stops: true
    table:
      - {id: close, what: a pause and a close, rule: {sending: {body: "${b}"}, connection: 1, delay: "${pause}", drop: true, then: close}}
      - {id: stall, what: a pause of 3 s, rule: {sending: {body: "${b}"}, delay: 3s}}
    mock: {long_output: "${three_parts}"}
    rules: ["${rule}"]
    steps:
      - do: warm-up
      - call: {op: command, text: long}
      - {result: {$one_of: [{ok: false}, {value: "${three_parts}"}]}, within: "${patience}"}
      - {do: ask-or-fail, checks: SRCON-26}

  - id: parts/left-over
    title: "Later parts ${how} are not taken for the next command's reply"
    checks: SRCON-26
    table: [{id: paused, how: after pauses, gap: "${pause}"}, {id: at-once, how: in the same write, gap: 0s}]
    mock: {long_output: "${three_parts}"}
    rules: [{sending: "${part}", delay: "${gap}"}]
    steps:
      - do: warm-up
      - call: {op: command, text: long}
      - {result: {}, within: "${patience}"}
      - do: ask-or-fail

  - id: parts/in-a-character
    title: A character that is cut between two packets is decoded
    checks: SRCON-27
    table: [{id: three-bytes, text: {$join: [aa, {$repeat: 東, times: 1500}]}}]
    mock: {long_output: "${text}", parts: bytes}
    rules: [{sending: "${part}", delay: "${pause}"}]
    steps: *joined
