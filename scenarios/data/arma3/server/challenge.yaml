protocol: arma3
tests: server
cases:
  - id: info/first
    title: The plain information request gets the information or a challenge
    checks: [ARMA3-1, ARMA3-38]
    steps:
      - send: {type: info_request}
      - expect: {type: {$one_of: [info, challenge]}}

  - id: challenge
    title: "A ${what} request without a token gets a challenge, and no data"
    checks: ARMA3-2
    table: [{id: players, what: players}, {id: rules, what: rules}]
    steps:
      - do: get-token
      - {expect: silence, for: "${settle}"}

  - id: challenge/usable
    title: The token is none that clients take for a missing one
    checks: ARMA3-7
    steps:
      - {do: get-token, with: {what: rules}}

  - id: no-token
    title: "The ${what} request with the token ${token} is answered as one without"
    checks: ARMA3-3
    table:
      - {id: players-zero, what: players, token: "00000000", answer: challenge}
      - {id: rules-zero, what: rules, token: "00000000", answer: challenge}
      - {id: info-zero, what: info, token: "00000000", answer: {$one_of: [info, challenge]}}
      - {id: info-ones, what: info, token: ffffffff, answer: {$one_of: [info, challenge]}}
    steps:
      - send: {type: "${what}_request", token: "${token}"}
      - expect: {type: "${answer}"}

  - id: token
    title: "The ${what} request gets its reply, with a token if the server asks for one"
    checks: ARMA3-4
    table: &each [{id: info, what: info}, {id: players, what: players}, {id: rules, what: rules}]
    steps:
      - do: ask

  - id: token/again
    title: "The ${what} can be asked for three times on one socket"
    checks: ARMA3-4
    table: *each
    steps:
      - {do: ask, times: 3}

  - id: token/after-a-wrong-one
    title: The challenge to a wrong token gives one that works
    checks: ARMA3-4
    steps:
      - send: {type: players_request, token: 0badc0de}
      - one_of:
          - [{expect: {type: challenge, token: {$capture: .token}}}, {do: ask-with-token, with: {what: players}}]
          - [{expect: {type: players}}, {skip: the server takes any token}]
          - [{expect: silence, for: "${timeout}"}, {skip: the server ignores a wrong token}]

  - id: token/two-sockets
    title: Two sockets that are challenged in turn each get their own reply
    checks: ARMA3-4
    steps:
      - {do: get-token, with: {what: players}, as: first}
      - {do: get-token, with: {what: rules}, as: second}
      - {do: ask-with-token, with: {what: players}, as: first}
      - {do: ask-with-token, with: {what: rules}, as: second}

  - id: token/crowd
    title: Sixteen sockets that ask at once are all answered
    checks: ARMA3-4
    disruptive: true
    exclusive: true
    steps:
      - for_each: {browser: 16}
        at_once: true
        steps: [{do: ask, with: {what: info}}]

  - id: shared-token
    title: "The token from a ${from} request serves for ${to}"
    checks: ARMA3-5
    table:
      - {id: players-for-rules, from: players, to: rules}
      - {id: rules-for-players, from: rules, to: players}
      - {id: players-for-info, from: players, to: info}
    steps:
      - {do: prove-token, with: {what: "${from}"}}
      - send: {type: "${to}_request", token: "${.token}"}
      - expect: {type: "${to}"}

  - id: shared-token/from-info
    title: The token from an information request serves for players and rules
    checks: ARMA3-5
    steps:
      - send: {type: info_request}
      - one_of:
          - [{expect: {type: info}}, {skip: the server does not challenge an information request}]
          - - expect: {type: challenge, token: {$capture: .token}}
            - {do: ask-with-token, with: {what: info}}
            - send: [{type: players_request, token: "${.token}"}, {type: rules_request, token: "${.token}"}]
            - any_order: [{type: players}, {type: rules}]

  - id: wrong-token
    title: "A ${what} request with a wrong token gets a challenge, and no data"
    checks: ARMA3-6
    table: [{id: players, what: players}, {id: rules, what: rules}]
    steps:
      - send: {type: "${what}_request", token: 0badc0de}
      - expect: {type: challenge}
      - {expect: silence, for: "${settle}"}

  - id: wrong-token/after-a-challenge
    title: A socket that has been challenged still needs the right token
    checks: ARMA3-6
    steps:
      - {do: get-token, with: {what: players}}
      - send: {type: players_request, token: 0badc0de}
      - expect: {type: challenge}

  - id: wrong-token/after-the-right-one
    title: A socket that has given the right token once still needs it
    checks: ARMA3-6
    steps:
      - {do: prove-token, with: {what: players}}
      - send: {type: rules_request, token: 0badc0de}
      - expect: {type: challenge}

  - id: junk
    title: "${what} gets no data, and the server goes on"
    checks: ARMA3-8
    disruptive: true
    exclusive: true
    table:
      - {id: empty, what: An empty datagram, bytes: ""}
      - {id: one-byte, what: One byte, bytes: ff}
      - {id: header-only, what: A header without a type, bytes: ffffffff}
      - {id: unknown-type, what: An unknown type, bytes: ffffffff7a00000000}
      - {id: players-without-token, what: A players request of 5 bytes, bytes: ffffffff55}
      - {id: rules-half-token, what: A rules request with half a token, bytes: ffffffff56ffff}
      - {id: wrong-header, what: A request with a wrong header, bytes: ffffff0055ffffffff}
      - {id: a-reply, what: A server's own reply, bytes: ffffffff4400}
      - {id: a-part, what: The first of 255 parts, bytes: feffffff01000000ff00e004ffffffff55}
      - {id: text, what: Plain text, bytes: 474554202f20485454502f312e310d0a0d0a}
      - {id: large, what: A datagram of 8 KiB, bytes: {$repeat: a5, times: 8192}}
    steps:
      - rules: [{received: {type: challenge}, drop: true}]
      - send: {hex: "${bytes}"}
      - {expect: silence, for: "${settle}"}
      - {do: ask, with: {what: info}, as: next, checks: ARMA3-8}
