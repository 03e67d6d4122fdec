protocol: source-rcon
tests: server
# Palworld is known to get this wrong.
profile: [generic, srcds, minecraft, cs2, factorio, ark, squad]
rules: ["${drop_chatter}"]
cases:
  - id: size-in-bytes
    title: Whatever becomes of text beyond ASCII, `size` counts bytes
    checks: SRCON-1
    requires: ${has_echo_command}
    disruptive: true
    steps:
      - do: login
      - send: {type: command, id: 3, body: "${echo_command} Grüße東京"}
      - one_of: [{expect: {type: response}}, {expect: close}, {expect: silence, for: "${settle}"}]
