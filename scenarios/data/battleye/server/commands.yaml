protocol: battleye
tests: server
retry: true
cases:
  - id: login/accepted
    title: The right password gets a well-formed `00 01`
    checks: [BE-6, BE-1, BE-2]
    steps:
      - do: login

  - id: login/two-clients
    title: Two clients are logged in at once, each with its own sequence
    checks: BE-9
    requires: ${by_port}
    steps:
      - for_each: [one, two]
        steps: [{do: login}]
      - for_each: [one, two]
        steps: [{do: run}, {do: run, with: {sequence: 1}}]

  - id: command/one
    title: A command's output comes in well-formed datagrams
    checks: [BE-9, BE-1, BE-2, BE-4]
    steps:
      - do: login
      - {do: run, checks: BE-9}

  - id: command/no-output
    title: A command that prints nothing is answered
    checks: BE-9
    requires: {quiet_command: {$not: ""}}
    steps:
      - do: login
      - send: {type: command, sequence: 0, text: "${quiet_command}"}
      - expect: {type: reply, sequence: 0}

  - id: command/several
    title: Each reply carries its own command's sequence
    checks: BE-9
    steps:
      - do: login
      - do: run
      - {do: run, with: {sequence: 1}}
      - {do: run, with: {sequence: 2}}

  - id: command/unknown
    title: A command that does not exist is answered too
    checks: BE-9
    steps:
      - do: login
      - send: {type: command, sequence: 0, text: netconform_no_such_command}
      - expect: {type: {$one_of: [reply, reply_part]}, sequence: 0}
      - {do: run, with: {sequence: 1}}

  - id: command/overlapping
    title: Three commands that are sent together are all answered
    checks: BE-9
    steps:
      - do: login
      - send: [{type: command, text: "${command}"}, {type: command, text: "${command}"}, {type: command, text: "${command}"}]
      - any_order:
          - {type: {$one_of: [reply, reply_part]}, sequence: 0}
          - {type: {$one_of: [reply, reply_part]}, sequence: 1}
          - {type: {$one_of: [reply, reply_part]}, sequence: 2}

  - id: command/output-as-messages
    title: The reply is empty, and the output follows as messages
    checks: BE-18
    steps:
      - do: login
      - send: {type: command, sequence: 0, text: "${command}"}
      - any_order: [{type: reply, sequence: 0, text: ""}, {type: message, text: "${has_output}"}]

  - id: keep-alive/answered
    title: A keep-alive gets a reply with its sequence
    checks: BE-10
    steps:
      - do: login
      - do: keep-alive
      - {do: keep-alive, with: {sequence: 1}}

  - id: keep-alive/between-commands
    title: A keep-alive takes a sequence like any command
    checks: BE-10
    steps:
      - do: login
      - {do: run, checks: BE-9}
      - {do: keep-alive, with: {sequence: 1}}
      - {do: run, with: {sequence: 2}}

  - id: parts
    title: "The parts of a long reply make up ${what}, twice in a row"
    checks: BE-11
    table:
      - {id: whole, what: a text with the given piece, whole: {$contains: "${long_output}"}, needs: "${has_long_command}"}
      - {id: exact, what: exactly its text, whole: "${long_output}", needs: {long_command: {$not: ""}, long_output_is: all}}
    requires: ${needs}
    steps:
      - do: login
      - do: in-parts
      - {do: in-parts, with: {sequence: 1}}

  - id: wrap
    title: Commands 255, 0 and 1 run, and get no reply that was stored 256 commands before
    checks: BE-12
    disruptive: true
    steps:
      - do: login
      - send: {type: command, sequence: 0, text: netconform_no_such_command}
      - {expect: {type: {$one_of: [reply, reply_part]}, sequence: 0}, checks: BE-9}
      - {do: next-keep-alive, times: 254, checks: BE-10}
      - {do: run, with: {sequence: 255}}
      - do: run
      - {do: run, with: {sequence: 1}}

  - id: slow/kept-alive
    title: A client whose only traffic is a keep-alive after 40 s is still logged in after 55 s
    checks: BE-10
    steps:
      - do: login
      - wait: 40s
      - do: keep-alive
      - wait: 15s
      - {do: run, with: {sequence: 1}}

  - id: slow/busy
    title: A client whose only traffic is a command after 30 s is still logged in after 55 s
    checks: BE-10
    steps:
      - do: login
      - wait: 30s
      - do: run
      - wait: 25s
      - {do: run, with: {sequence: 1}}

  - id: slow/idle
    title: A client that sends nothing but acknowledgements for 55 s is forgotten
    checks: BE-15
    steps:
      - do: login
      - rules: [{every: 20s, reply: {type: ack, sequence: 0}}]
      - {expect: silence, timer: 55s}
      - do: runs-nothing

groups:
  in-parts:
    - send: {type: command, sequence: "${sequence}", text: "${long_command}"}
    - one_of:
        - expect: {type: reply_part, sequence: "${sequence}", whole: "${whole}"}
        - - expect: {type: reply, sequence: "${sequence}", text: "${whole}"}
          - skip: the reply to `long_command` came in one datagram
  next-keep-alive:
    - send: {type: command}
    - expect: {type: reply}
