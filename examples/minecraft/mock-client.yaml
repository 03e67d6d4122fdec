protocol: minecraft.yaml
role: client
rules:
  - event: open
    reply: [{type: handshake, intent: status}, {type: status_request}]
  - received: {type: status_response}
    reply: {type: ping, payload: 42}
  - received: {type: pong}
    then: close
