protocol: battleye
tests: server
retry: true
vars:
  announce: {type: command, text: "${message_command}"}
  announced: {type: message, text: {$contains: "${message_output}"}}
  drop_replies: {received: {type: reply}, drop: true}
cases:
  - id: messages/first
    title: The first message is well formed, and has sequence 0
    checks: [BE-13, BE-4]
    exclusive: true
    steps:
      - do: bare-login
      - do: first-message
      - {check: {sequence: 0}, checks: BE-13}

  - id: messages/own-counter
    title: A second client's messages start at 0 too
    checks: BE-13
    exclusive: true
    steps:
      - for_each: [one, two]
        steps: [{do: bare-login}, {do: first-message}, {check: {sequence: 0}}]

  - id: messages/rising
    title: Further messages have sequences 1 and 2
    checks: BE-13
    requires: ${has_message_command}
    disruptive: true
    rules: ["${drop_replies}"]
    steps:
      - do: login
      - send: ["${announce}", "${announce}", "${announce}"]
      - any_order: [{type: message, sequence: 1}, {type: message, sequence: 2}]

  - id: messages/wrap
    title: The message after 255 is 0
    checks: BE-32
    requires: ${has_message_command}
    disruptive: true
    exclusive: true
    rules: ["${drop_replies}"]
    steps:
      - do: login
      - {do: paced-announcement, times: 257}
      - expect: {type: message, sequence: 255}
      - expect: {type: message, sequence: 0}

  - id: messages/to-all
    title: A message reaches every client that is logged in
    checks: BE-16
    requires: ${has_message_command}
    disruptive: true
    exclusive: true
    rules: ["${drop_replies}"]
    steps:
      - for_each: [one, two, three]
        steps: [{do: login}]
      - {send: "${announce}", as: two}
      - for_each: [one, two, three]
        steps: [{expect: "${announced}"}]

  - id: messages/repeated-command
    title: A command that is sent again with its sequence does not run again
    checks: BE-17
    requires: ${has_message_command}
    disruptive: true
    exclusive: true
    rules: ["${drop_replies}"]
    steps:
      - do: login
      - send: {type: command, sequence: 0, text: "${message_command}"}
      - expect: {type: message, sequence: {$capture: first}, text: {$contains: "${message_output}"}}
      - send: {type: command, sequence: 0, text: "${message_command}"}
      - expect: silence
        for: ${settle}
        without: {type: message, sequence: {$not: "${first}"}, text: {$contains: "${message_output}"}}

  - id: slow/resent
    title: An unacknowledged message comes 4 more times in about 10 s
    checks: BE-14
    steps:
      - do: bare-login
      - do: first-message
      - {any_order: [&again {type: message, sequence: "${first}"}, *again, *again, *again], timer: 12s, within: "${settle}"}

  - id: slow/acknowledged
    title: "A message that is acknowledged ${when} does not come again"
    checks: BE-14
    table: [{id: at-once, when: at once, repeat: no-wait}, {id: late, when: after its first repeat, repeat: repeated}]
    steps:
      - do: bare-login
      - do: first-message
      - do: ${repeat}
      - send: {type: ack, sequence: "${first}"}
      - {expect: silence, timer: 5s, without: {type: message, sequence: "${first}"}}

  - id: slow/other-acknowledgement
    title: The acknowledgement of another sequence does not stop a message
    checks: BE-14
    disruptive: true
    steps:
      - do: bare-login
      - do: first-message
      - send: {type: ack, sequence: 200}
      - do: repeated

  - id: slow/never-acknowledged
    title: A client that acknowledges nothing is forgotten
    checks: BE-15
    steps:
      - do: bare-login
      - do: first-message
      - {expect: silence, timer: 15s}
      - do: runs-nothing

groups:
  paced-announcement:
    - send: ${announce}
    - wait: 5ms
  no-wait:
    - wait: 0s
  repeated:
    - {expect: {type: message, sequence: "${first}"}, timer: 10s}
