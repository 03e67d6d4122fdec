protocol: source-rcon
tests: server
# Palworld does not echo ids, and whether CS2 and ARK do is not known.
profile: [generic, srcds, minecraft, factorio, squad]
rules: ["${drop_chatter}"]
groups:
  echoes:
    - send: {type: command, id: "${number}", body: "${command}"}
    - do: hears
  hears:
    - {expect: {type: response, id: "${number}", body: {$contains: "${output}"}}, join: body}
cases:
  - id: ids/login
    title: "The verdict carries the id ${number}"
    checks: ${checks}
    table:
      - {id: small, checks: SRCON-3, number: 7}
      - {id: four-bytes, checks: SRCON-3, number: 16909060}
      - {id: zero, checks: SRCON-8, number: 0}
      - {id: largest, checks: SRCON-10, number: 2147483647}
      - {id: negative, checks: SRCON-10, number: -5}
    steps:
      - send: {type: auth, id: "${number}", password: "${password}"}
      - expect: {type: verdict, id: "${number}"}

  - id: ids/command
    title: "A reply carries the id ${number}"
    checks: ${checks}
    requires: ${has_command}
    table:
      - {id: small, checks: SRCON-9, number: 7}
      - {id: the-logins, checks: SRCON-9, number: 1}
      - {id: high-bit-of-a-byte, checks: SRCON-9, number: 200}
      - {id: four-bytes, checks: SRCON-9, number: 16909060}
      - {id: zero, checks: SRCON-8, number: 0}
      - {id: largest, checks: SRCON-10, number: 2147483647}
      - {id: negative, checks: SRCON-10, number: -5}
      - {id: smallest, checks: SRCON-10, number: -2147483648}
    steps:
      - do: login
      - do: echoes

  - id: ids/any-order
    title: Ids may fall and repeat
    checks: SRCON-9
    requires: ${has_command}
    steps:
      - do: login
      - {do: echoes, with: {number: 90}}
      - {do: echoes, with: {number: 30}, times: 2}

  - id: ids/own-connection
    title: A reply goes to the connection that asked, and not to the one that logged in last
    checks: SRCON-9
    requires: ${has_command}
    disruptive: true
    steps:
      - {do: login, as: first}
      - {send: {type: auth, password: "${password}"}, as: second}
      # A server may take one client at a time, or drop the older.
      - {one_of: [{expect: {type: verdict}}, {expect: close}, {expect: silence, for: "${settle}"}], as: second}
      - {send: {type: command, id: 7, body: "${command}"}, invalid: true, as: first}
      - {one_of: [{expect: {type: response, id: 7}}, {expect: close}], as: first}

  - id: own-output/after
    title: "The reply to ${what} holds nothing of the longer one before it"
    checks: SRCON-45
    table:
      - {id: a-short-one, what: a short command, line: "${echo_command} x", needs: "${has_echo_command}"}
      - {id: a-quiet-one, what: a quiet command, line: "${quiet_command}", needs: {echo_command: {$not: ""}, quiet_command: {$not: ""}}}
    requires: ${needs}
    steps:
      - do: login
      - {do: echo, with: {text: some-more-text-and-then-netconform-stale}}
      - send: {type: command, id: 3, body: "${line}"}
      - {expect: silence, for: "${settle}", without: {id: 3, body: {$contains: netconform-stale}}}

  - id: joined/in-order
    title: Three commands in one write are answered in order
    checks: SRCON-14
    requires: ${has_command}
    disruptive: true
    steps:
      - do: login
      - send:
          - {type: command, id: 7, body: "${command}"}
          - {type: command, id: 5, body: "${command}"}
          - {type: command, id: 6, body: "${command}"}
      - {do: hears, with: {number: 7}}
      - {do: hears, with: {number: 5}}
      - {do: hears, with: {number: 6}}

  - id: joined/behind-a-long-reply
    title: A short reply does not overtake or interrupt a long one
    checks: SRCON-14
    requires: {command: {$not: ""}, output: {$not: ""}, long_command: {$not: ""}}
    disruptive: true
    steps:
      - do: login
      - send: [{type: command, id: 7, body: "${long_command}"}, {type: command, id: 8, body: "${command}"}]
      - expect: {type: response, id: 7}
      - {do: hears, with: {number: 8}}
      - {expect: silence, for: "${settle}", without: {type: response, id: 7}}
