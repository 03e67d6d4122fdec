protocol: source-rcon
tests: server
rules: ["${drop_chatter}"]
cases:
  - id: login/accepted
    title: A good password gets one well-formed verdict
    checks: [SRCON-3, SRCON-1, SRCON-2]
    steps:
      - do: login

  - id: login/lead/optional
    title: An empty response comes before the verdict
    checks: SRCON-5
    steps:
      - send: {type: auth, password: "${password}"}
      - {expect: {type: response}, strict: true}
      - expect: {type: verdict}

  - id: login/lead/one
    title: One empty response comes before the verdict
    checks: SRCON-37
    steps:
      - send: {type: auth, password: "${password}"}
      - {expect: {type: response, body: ""}, strict: true}
      - {expect: {type: verdict}, strict: true}

  - id: login/lead/none
    title: The verdict is the first packet
    checks: SRCON-38
    steps:
      - send: {type: auth, password: "${password}"}
      - {expect: {type: verdict}, strict: true}

  - id: login/id-zero
    title: A login with id 0 is accepted
    checks: SRCON-8
    steps:
      - send: {type: auth, id: 0, password: "${password}"}
      - expect: {type: verdict, id: {$not: -1}}

  - id: login/new-connection
    title: A client can log in again after it has left
    checks: SRCON-3
    steps:
      - do: login
      - connect: new
      - do: login

  - id: command/one
    title: A command's output comes in well-formed packets
    checks: [SRCON-12, SRCON-1, SRCON-2]
    requires: ${has_command}
    steps:
      - do: login
      - {do: run, checks: SRCON-12}

  - id: command/id-zero
    title: Commands with id 0 run
    checks: SRCON-8
    requires: ${has_command}
    steps:
      - do: login
      - {do: run, with: {request_id: 0}, times: 2}

  - id: command/several
    title: "${count} commands run on one connection"
    checks: SRCON-12
    requires: ${has_command}
    table: [{id: two, count: 2}, {id: twenty, count: 20}]
    steps:
      - do: login
      - {do: run, times: "${count}"}

  - id: command/after-a-pause
    title: A connection that has been idle still serves
    checks: SRCON-12
    requires: ${has_command}
    steps:
      - do: login
      - do: run
      - {expect: silence, timer: 2s}
      - {do: run, with: {request_id: 3}}

  - id: command/after-an-unknown-one
    title: A command that does not exist leaves the connection usable
    checks: SRCON-12
    requires: ${has_command}
    steps:
      - do: login
      - send: {type: command, id: 3, body: netconform_no_such_command}
      - one_of: [{expect: {type: response}}, {expect: silence, for: "${settle}"}]
      - do: run

  - id: command/unknown
    title: A command that does not exist gets a packet
    checks: SRCON-11
    steps:
      - do: login
      - send: {type: command, id: 3, body: netconform_no_such_command}
      - expect: {type: response}

  - id: command/no-output
    title: A command that prints nothing gets a packet
    checks: SRCON-11
    requires: {quiet_command: {$not: ""}}
    steps:
      - do: login
      - send: {type: command, id: 3, body: "${quiet_command}"}
      - expect: {type: response}

  - id: command/text
    title: "Text ${what} reaches the command and comes back"
    checks: ${checks}
    requires: ${has_echo_command}
    table:
      - {id: long, checks: SRCON-45, what: "of 300 bytes in mixed case", text: {$repeat: "Ab23456789", times: 30}}
      - {id: unicode, checks: SRCON-40, what: beyond ASCII, text: Grüße東京}
    steps:
      - do: login
      - do: echo

  - id: long-reply/whole
    title: A long reply is complete and in order, twice in a row
    checks: SRCON-15
    requires: ${has_long_command}
    steps:
      - do: login
      - {do: run, with: {command: "${long_command}", ran: {type: response, body: {$contains: "${long_output}"}}}, times: 2}

  - id: long-reply/exact
    title: A long reply is its text and no more
    checks: SRCON-15
    requires: {long_command: {$not: ""}, long_output_is: all}
    steps:
      - do: login
      - send: {type: command, id: 2, body: "${long_command}"}
      - {expect: {type: response, body: "${long_output}"}, join: body}
      - {expect: silence, for: "${settle}", without: {type: response, body: {$not: ""}}}

  - id: command/many-bytes
    title: Twenty commands of 300 bytes run on one connection
    checks: SRCON-12
    requires: ${has_echo_command}
    steps:
      - do: login
      - {do: echo, with: {text: {$repeat: "0123456789", times: 30}}, times: 20}

  - id: own-output/once
    title: No packet of a reply comes twice
    checks: SRCON-45
    requires: ${has_echo_command}
    steps:
      - do: login
      - send: {type: command, id: 3, body: "${echo_command} netconform-once"}
      - expect: {type: response, body: {$capture: first, $not: ""}}
      - {expect: silence, for: "${settle}", without: {type: response, body: "${first}"}}

  - id: types
    title: A client that is logged in is sent only types 0 and 2
    checks: SRCON-35
    steps:
      - do: login
      - {expect: silence, for: "${settle}"}

  - id: before-login
    title: "A command ${what} does not run before a login"
    checks: SRCON-6
    requires: ${has_command}
    disruptive: true
    table:
      - {id: plain, what: "with id 2", number: 2}
      - {id: id-zero, what: with id 0, number: 0}
      - {id: id-minus-one, what: with the id of a refusal, number: -1}
    steps:
      - {do: runs-nothing, with: {request_id: "${number}"}}

  - id: before-login/after
    title: "${what} is not taken for a login"
    checks: SRCON-6
    requires: ${has_command}
    disruptive: true
    table:
      - {id: a-command, what: A first command, first: {type: command, id: 1, body: netconform_no_such_command}}
      - {id: a-sentinel, what: A packet of type 0, first: {type: sentinel, id: 1}}
      - {id: a-command-of-type-0, what: A command of type 0, first: {type: sentinel, id: 1, body: "${command}"}}
      - {id: a-command-of-type-7, what: A command of type 7, first: {code: 7, id: 1, body: "${command}"}}
    steps:
      - rules: [{received: {type: verdict}, drop: true}]
      - send: ${first}
      - wait: 200ms
      - do: runs-nothing

  - id: before-login/beside-another
    title: One connection's login does not count for another
    checks: SRCON-6
    requires: ${has_command}
    disruptive: true
    steps:
      - {do: login, as: admin}
      - {do: runs-nothing, as: stranger}

  - id: before-login/after-another
    title: A login ends with its connection
    checks: SRCON-6
    requires: ${has_command}
    disruptive: true
    steps:
      - do: login
      - connect: new
      - do: runs-nothing
