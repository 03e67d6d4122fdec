protocol: minecraft.yaml
tests: client
groups:
  # A client whose request goes unanswered may well give up with an error, so each case plays to the end.
  serve:
    - {expect: {type: handshake, intent: status}, checks: MC-8}
    - one_of:
        - - expect: {type: status_request}
          - {send: {type: status_response}, split: "${piece}", gap: 1ms}
          - one_of:
              - &pong
                - expect: {type: ping, payload: {$capture: payload}}
                - {send: {type: pong, payload: "${payload}"}, split: "${piece}", gap: 1ms}
              - expect: close
        - *pong
cases:
  - id: exchange
    title: The client opens with a handshake, asks, and then pings or leaves
    checks: [MC-1, MC-8, MC-9]
    steps:
      - {do: serve, with: {piece: 1000}}

  - id: split
    title: The client reads replies that come a byte at a time
    checks: MC-7
    steps:
      - {do: serve, with: {piece: 1}}
