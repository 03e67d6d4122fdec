# An agent chooses its own requests, so these cases answer whatever comes and judge each packet as it arrives.
protocol: arcus
tests: client
profile: documented

# How the game responds, unless a row says otherwise.
vars:
  answer: acknowledged
  flags: 0
  split: 100000

groups:
  serve:
    - rules:
        - received: {type: info_request}
          reply: {type: info_response, flags: "${flags}", payload: "${state}"}
          split: ${split}
        - received: {type: {$one_of: [soft_stop, metadata, custom_command, allocated]}}
          reply: {type: "${answer}", flags: "${flags}"}
          split: ${split}
        - received: {}
          reply: {type: unknown_opcode, flags: "${flags}"}
    - send: {type: acknowledged, flags: "${flags}"}
      split: ${split}

cases:
  - id: login/first-packet
    title: The first packet is an initialization with the password
    checks: [ARCUS-1, ARCUS-4, ARCUS-5, ARCUS-48]
    steps:
      - expect: {type: initialization, payload: {password: "${password}"}}
        checks: ARCUS-1
      - do: serve
      - one_of:
          - {expect: silence, for: "${settle}"}
          - {expect: close}

  - id: login/turned-away
    title: The agent does not crash when the game closes on its password
    checks: ARCUS-51
    stops: true
    steps:
      - expect: {type: initialization}
        checks: ARCUS-1
      - rules: [{received: {}, drop: true}]
      - close: half
      - one_of:
          - {expect: silence, for: "${settle}"}
          - {expect: close}

  - id: requests/valid
    title: Every request of a session has the right header and payload
    checks: [ARCUS-4, ARCUS-5, ARCUS-6]
    steps:
      - expect: {type: initialization}
        checks: ARCUS-1
      - do: serve
      - one_of:
          - {expect: silence, timer: 11s}
          - {expect: close}

  - id: responses
    title: "The agent stays connected when ${what}"
    checks: ${checks}
    table:
      - {id: plain, checks: ARCUS-51, what: the game answers plainly}
      - {id: declined, checks: ARCUS-51, what: the game declines its commands, answer: unknown_opcode}
      - {id: flags, checks: ARCUS-51, what: responses carry flags, flags: 1}
      - id: extra-keys
        checks: ARCUS-51
        what: the information has keys of the game's own
        state: {round: 2, teams: [red, blue], players: 3, maxPlayers: 16, name: a, map: b, mode: c, version: d}
      - id: unicode
        checks: ARCUS-51
        what: the information has more bytes than characters
        state: {players: 3, maxPlayers: 16, name: "Grüße, 東京 🎮", map: b, mode: c, version: d}
      - id: empty-strings
        checks: ARCUS-51
        what: the information is zeros and empty strings
        state: {players: 0, maxPlayers: 0, name: "", map: "", mode: "", version: ""}
      - id: long
        checks: ARCUS-12
        what: the information is longer than one read
        state: {players: 3, maxPlayers: 16, name: {$repeat: x, times: 70000}, map: b, mode: c, version: d}
      - {id: split-header, checks: ARCUS-12, what: responses are cut inside the header, split: [3]}
      - {id: split-payload, checks: ARCUS-12, what: responses are cut after the header, split: [8, 20]}
      - {id: split-every-byte, checks: ARCUS-12, what: responses come a byte at a time, split: 1}
    steps:
      - expect: {type: initialization}
        checks: ARCUS-1
      - do: serve
      - expect: silence
        timer: 6s
