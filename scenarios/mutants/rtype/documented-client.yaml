- {id: ready-without-an-id, breaks: RTYPE-37, rules: [{via: udp, sending: {type: ready}, patch: {player: null, body: ""}}]}
- {id: inputs-as-player-0, breaks: RTYPE-37, rules: [{via: udp, sending: {type: {$not: ready}}, patch: {player: 0}}]}

- {id: keys-for-moves, rules: [{via: udp, sending: {type: up}, patch: {type: key, key: up}}]}
