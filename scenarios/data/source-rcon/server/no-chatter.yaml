protocol: source-rcon
tests: server
# These are known to send nothing of type 0 unasked.
profile: [generic, srcds, minecraft, squad]
rules: ["${drop_chatter}"]
cases:
  - id: login/lead/at-most-one
    title: No more than one packet comes before the verdict
    checks: SRCON-3
    steps:
      - send: {type: auth, password: "${password}"}
      - one_of: [{expect: {type: verdict}}, [{expect: {type: response}}, {expect: {type: verdict}, strict: true}]]

  - id: ids/every-part
    title: Every part of a long reply carries the command's id
    checks: SRCON-9
    requires: ${has_long_command}
    steps:
      - do: login
      - send: {type: command, id: 7, body: "${long_command}"}
      - {expect: {type: response, id: 7}, strict: true}
      - {expect: silence, for: "${settle}", without: {id: {$not: 7}}}
