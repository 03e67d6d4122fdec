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
      - {do: hear-a-message, with: {first_message: {sequence: 0}}, checks: BE-13}

  - id: messages/own-counter
    title: A second client's messages start at 0 too
    checks: BE-13
    requires: ${by_port}
    exclusive: true
    steps:
      - {do: login, as: one}
      - {do: hear-a-message, with: {first_message: {sequence: 0}}, as: two}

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
    requires: &two_and_messages {clients: by_port, message_command: {$not: ""}, message_output: {$not: ""}}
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

  - id: messages/command-answered
    title: A command whose only output is a message gets a reply too
    checks: BE-9
    requires: ${has_message_command}
    disruptive: true
    steps:
      - do: login
      - send: ${announce}
      - expect: {type: reply, sequence: 0}

  - id: messages/not-to-the-refused
    title: A client whose password was refused gets no message
    checks: BE-16
    requires: *two_and_messages
    strikes: 1
    rules: ["${drop_replies}"]
    steps:
      - {send: {type: login, password: not-the-password}, as: stranger}
      - {expect: {type: login_result}, as: stranger, checks: BE-7}
      - do: login
      - send: ${announce}
      - expect: ${announced}
      - {expect: silence, for: "${settle}", without: {type: message}, as: stranger}

  - id: slow/two-resent
    title: Two messages that are unacknowledged at once both come again
    checks: BE-14
    requires: ${has_message_command}
    disruptive: true
    exclusive: true
    rules: ["${drop_replies}"]
    steps:
      - do: hear-a-message
      - send: ${announce}
      - one_of:
          - - expect: {type: message, sequence: {$capture: second}, text: {$contains: "${message_output}"}}
            - {any_order: [{type: message, sequence: "${first}"}, {type: message, sequence: "${second}"}], timer: 10s}
          - [{expect: silence, for: "${settle}"}, {skip: the server sends one message at a time}]

  - id: slow/patient
    title: A client that takes 4 s to acknowledge is still logged in
    checks: BE-14
    steps:
      - do: hear-a-message
      - wait: 4s
      - send: {type: ack, sequence: "${first}"}
      - do: run

  - id: slow/bad-acknowledgement
    title: An acknowledgement with a wrong checksum does not stop a message
    checks: BE-3
    disruptive: true
    steps:
      - do: hear-a-message
      - {send: {type: ack, sequence: "${first}", crc: flipped}, invalid: true}
      - do: repeated

  - id: slow/resent
    title: An unacknowledged message comes 4 more times in about 10 s
    checks: BE-14
    steps:
      - do: hear-a-message
      - {any_order: [&again {type: message, sequence: "${first}", text: "${said}"}, *again, *again, *again], timer: 12s, within: "${settle}"}

  - id: slow/acknowledged
    title: "A message that is acknowledged ${when} does not come again"
    checks: BE-14
    table: [{id: at-once, when: at once, repeat: no-wait}, {id: late, when: after its first repeat, repeat: repeated}]
    steps:
      - do: hear-a-message
      - do: ${repeat}
      - send: {type: ack, sequence: "${first}"}
      - {expect: silence, timer: 5s, without: {type: message, sequence: "${first}"}}

  - id: slow/other-acknowledgement
    title: The acknowledgement of another sequence does not stop a message
    checks: BE-14
    disruptive: true
    steps:
      - do: hear-a-message
      - send: {type: ack, sequence: 200}
      - do: repeated

  - id: slow/never-acknowledged
    title: A client that acknowledges nothing is forgotten
    checks: BE-15
    steps:
      - do: hear-a-message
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
