describes: described-battleye
doc: BattlEye RCon's datagrams. The built-in `battleye` also joins the parts of a reply, and follows the sequence.
endian: le

udp:
  - {id: magic_hex, contents: BE}
  - {id: crc, type: u4, checksum: crc32, of: rest}
  - {id: separator, contents: [0xff]}
  - {id: code, type: u1}

messages:
  login:
    from: client
    when: {code: 0}
    seq: [{id: password, type: str, size: eos, encoding: any, schema: &unended {pattern: '(^|[^\x00])$'}}]
    repeatable: true
  login_result:
    from: server
    when: {code: 0}
    seq: [{id: success, type: bool}]
  command:
    from: client
    when: {code: 1}
    seq:
      - &sequence {id: sequence, type: u1}
      - &text {id: text, type: str, size: eos, encoding: any, schema: *unended}
  reply_part:
    from: server
    when: {code: 1, mark: 0}
    seq:
      - *sequence
      - {id: mark, type: u1}
      - {id: count, type: u1, default: 2}
      - {id: index, type: u1, below: count}
      - *text
    unsolicited: true
  reply: {from: server, when: {code: 1}, seq: [*sequence, *text]}
  message: {from: server, when: {code: 2}, seq: [*sequence, *text], unsolicited: true}
  ack: {from: client, when: {code: 2}, seq: [*sequence], unsolicited: true}
