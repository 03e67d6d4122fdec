groups:
  # Gets the reply `what`: info, players or rules. Any request may draw a challenge, and more than one.
  ask:
    - send: {type: "${what}_request"}
    - one_of:
        - expect: {type: "${what}"}
        - [{expect: {type: challenge, token: {$capture: .token}}}, {do: ask-with-token}]
      checks: ARMA3-4

  ask-with-token:
    - send: {type: "${what}_request", token: "${.token}"}
    - one_of:
        - expect: {type: "${what}"}
        - - &another {expect: {type: challenge, token: {$not: "${.token}", $capture: .token}}}
          - send: {type: "${what}_request", token: "${.token}"}
          - one_of:
              - expect: {type: "${what}"}
              - [*another, {send: {type: "${what}_request", token: "${.token}"}}, {expect: {type: "${what}"}}]
      checks: ARMA3-4

  get-token:
    - send: {type: "${what}_request", token: ffffffff}
    - {expect: {type: challenge, token: {$capture: .token}}, checks: ARMA3-2}

  # Has a token that the server has just taken.
  prove-token:
    - do: get-token
    - do: ask-with-token

  pages:
    - {do: ask, with: {what: rules}}
    - {skip: "the rules hold no pages, as before Arma 1.56", unless: {pages: {}}}
