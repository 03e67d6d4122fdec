# An agent chooses its own requests, so these cases answer whatever comes and judge each packet as it arrives.
protocol: arcus
tests: client
profile: documented

# How the game responds, unless a row says otherwise.
vars:
  response: {type: info_response, payload: "${state}"}
  split: 100000

groups:
  answer-commands:
    - rules:
        - received: {type: {$one_of: [soft_stop, metadata, custom_command, allocated]}}
          reply: {type: acknowledged}
        - received: {opcode: {$not: 0x20}}
          reply: {type: unknown_opcode}

  serve:
    - do: answer-commands
    - rules: [{received: {type: info_request}, reply: "${response}"}]
    - send: {type: acknowledged}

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
    title: "The agent carries on when ${what}"
    checks: ${checks}
    table:
      - {id: plain, checks: ARCUS-51, what: the game answers plainly}
      - {id: declined, checks: ARCUS-51, what: the game declines a request, response: {type: unknown_opcode}}
      - {id: flags, checks: ARCUS-51, what: a response carries flags, response: {type: info_response, flags: 1, payload: "${state}"}}
      - id: extra-keys
        checks: ARCUS-51
        what: the information has keys of the game's own
        response: {type: info_response, payload: {teams: [red], players: 3, maxPlayers: 16, name: a, map: b, mode: c, version: d}}
      - id: unicode
        checks: ARCUS-51
        what: the information has more bytes than characters
        response: {type: info_response, payload: {players: 3, maxPlayers: 16, name: "Grüße, 東京 🎮", map: b, mode: c, version: d}}
      - id: empty-strings
        checks: ARCUS-51
        what: the information is zeros and empty strings
        response: {type: info_response, payload: {players: 0, maxPlayers: 0, name: "", map: "", mode: "", version: ""}}
      - id: long
        checks: ARCUS-12
        what: the information is longer than one read
        response: {type: info_response, payload: {players: 3, maxPlayers: 16, name: {$repeat: x, times: 70000}, map: b, mode: c, version: d}}
      - {id: split-header, checks: ARCUS-12, what: responses are cut inside the header, split: [3]}
      - {id: split-payload, checks: ARCUS-12, what: a response is cut after the header and inside the payload, split: [8, 20]}
      - {id: split-every-byte, checks: ARCUS-12, what: responses come a byte at a time, split: 1}
    steps:
      - expect: {type: initialization}
        checks: ARCUS-1
      - do: answer-commands
      - {send: {type: acknowledged}, split: "${split}"}
      - one_of:
          - [{expect: silence, timer: 11s}, {skip: the agent asked for no information within 11 s}]
          - [{expect: close, timer: 11s}, {expect: exit}, {skip: the agent ended without asking for information}]
          - - {expect: {type: info_request}, timer: 11s}
            - rules: [{received: {type: info_request}, reply: "${response}"}]
            - {send: "${response}", split: "${split}"}
            # An agent that has done its work may end, but not with an error, and not to try again.
            - one_of:
                - {expect: silence, for: "${settle}"}
                - [{expect: close}, {expect: exit}]
