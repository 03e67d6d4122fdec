describes: described-source-rcon
doc: Source RCON's packets. The built-in `source-rcon` adds what depends on earlier packets, and the games' quirks.
endian: le
max_size: 16777216

tcp:
  client:
    - {id: size, type: s4, counts: rest, show: true, valid: {max: 1456}}
    - {id: id, type: s4, default: 1, schema: {not: {const: -1}}}
    - &code {id: code, type: s4, show: true}
    - {type: message}
    - &end {id: end_hex, contents: [0, 0]}
  server:
    - {id: size, type: s4, counts: rest, show: true}
    - {id: id, type: s4, default: 1}
    - *code
    - {type: message}
    - *end

messages:
  auth:
    from: client
    when: {code: 3}
    seq: [{id: password, type: str, size: eos, encoding: any}]
  command: {from: client, when: {code: 2}, seq: &text [{id: body, type: str, size: eos, encoding: any}]}
  sentinel: {from: client, when: {code: 0}, seq: *text}
  verdict: {from: server, when: {code: 2}, seq: *text}
  trailer:
    from: server
    when: {code: 0, body_hex: ["00010000", "0000000100000000"]}
    seq: [{id: body_hex, size: eos}]
    unsolicited: true
  keep_alive:
    from: server
    when: {code: 0, body: Keep Alive}
    seq: [{id: body, type: str, size: eos, show: true}]
    unsolicited: true
  response: {from: server, when: {code: 0}, seq: *text}
  event: {from: server, when: {code: 1}, seq: *text, unsolicited: true}
