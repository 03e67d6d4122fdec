protocol: minecraft.yaml
rules:
  - received: {type: handshake, intent: {$not: status}}
    then: close
  - received: {type: status_request}
    reply:
      type: status_response
      json:
        version: {name: 1.21.1, protocol: 767}
        players:
          max: 20
          online: 2
          sample:
            - {name: Alex, id: 00000000-0000-4000-8000-000000000001}
            - {name: Sam, id: 00000000-0000-4000-8000-000000000002}
        description: {text: "A mock server, café included"}
  - received: {type: ping, payload: {$capture: payload}}
    reply: {type: pong, payload: "${payload}"}
    then: close
