- id: BE-1
  level: MUST
  text: Each datagram is `BE`, a checksum, `ff`, and one packet of a defined type with exactly its fields.
  basis: BattlEye's specification
- id: BE-2
  level: MUST
  text: The checksum is the zlib CRC-32 of all from the `ff` on, stored little-endian.
  basis: rcon 2.4.9 and berconpy 3.1.4
- id: BE-3
  level: SHOULD
  text: A datagram with a bad checksum or header is ignored.
  basis: BattlEye's specification
- id: BE-4
  level: MUST
  text: No NUL follows a text.
  basis: BattlEye's specification
- id: BE-5
  level: SHOULD
  text: A datagram that is short, or of an unknown type, does no harm.
  basis: good practice; no game was observed
- id: BE-6
  level: MUST
  role: server
  text: The right password is answered with `00 01`.
  basis: BattlEye's specification
- id: BE-7
  level: MUST
  role: server
  text: A wrong password is answered with `00 00`.
  basis: BattlEye's specification
- id: BE-8
  level: MUST
  role: server
  text: No command runs before a login, or after a refusal.
  basis: BattlEye's specification
- id: BE-9
  level: MUST
  role: server
  text: Every command is answered with its sequence, even when it prints nothing.
  basis: BattlEye's specification
- id: BE-10
  level: MUST
  role: server
  text: A keep-alive is answered like a command, and a client that sends either every 45 s stays logged in.
  basis: BattlEye's specification
- id: BE-11
  level: MUST
  role: server
  profiles: [arma]
  text: All parts of a reply have its sequence and one count, and each index below that count.
  basis: BattlEye's specification
- id: BE-12
  level: MUST
  role: server
  text: The command sequence may go from 255 to 0.
  basis: BattlEye's specification; berconpy 3.1.4
- id: BE-13
  level: MUST
  role: server
  text: A client's messages are numbered from 0, rising by one.
  basis: BattlEye's specification
- id: BE-14
  level: MUST
  role: server
  text: A message is sent 5 times in about 10 s until it is acknowledged, and then no more.
  basis: BattlEye's specification
- id: BE-15
  level: SHOULD
  role: server
  text: A client is forgotten if it acknowledges nothing, or sends no command for over 45 s.
  basis: BattlEye's specification
- id: BE-16
  level: MUST
  role: server
  text: Each message goes to all clients that are logged in, and to no other.
  basis: BattlEye's specification
- id: BE-17
  level: SHOULD
  role: server
  text: A command that is sent again with the same sequence runs once.
  basis: good practice; no game was observed
- id: BE-18
  level: MAY
  role: server
  profiles: [reforger]
  text: A reply is empty, and the output follows as messages.
  basis: users' reports of Reforger
- id: BE-19
  level: MUST
  role: client
  text: The client logs in first, and reports `00 00` as a refusal without waiting for more.
  basis: BattlEye's specification
- id: BE-20
  level: SHOULD
  role: client
  text: A login that is never answered is given up.
  basis: BattlEye's specification
- id: BE-21
  level: MUST
  role: client
  text: A login and a command finish without any server message.
  basis: BattlEye's specification
- id: BE-22
  level: MUST
  role: client
  text: The command sequence starts at 0, advances with each new command, and goes from 255 to 0.
  basis: BattlEye's specification
- id: BE-23
  level: MUST
  role: client
  text: Replies are matched by sequence, and messages are kept out of them.
  basis: BattlEye's specification
- id: BE-24
  level: MUST
  role: client
  profiles: [arma]
  text: Parts are joined by index without their headers, and repeated parts and replies are ignored.
  basis: BattlEye's specification
- id: BE-25
  level: MUST
  role: client
  profiles: [arma]
  text: A reply with a part missing is not returned as complete.
  basis: BattlEye's specification
- id: BE-26
  level: MUST
  role: client
  text: Every message is acknowledged with its sequence, each time that it comes.
  basis: BattlEye's specification
- id: BE-27
  level: MUST
  role: client
  text: An idle client keeps its login with a command at least every 45 s, or logs in again.
  basis: BattlEye's specification
- id: BE-28
  level: SHOULD
  role: client
  text: A lost command is reported or sent again, and then its answer is accepted.
  basis: BattlEye's specification
- id: BE-29
  level: MUST
  role: client
  text: An empty reply is returned as empty.
  basis: BattlEye's specification
- id: BE-30
  level: SHOULD
  role: client
  profiles: [arma]
  text: Text beyond ASCII is accepted, and parts are joined before they are decoded.
  basis: berconpy 3.1.4
- id: BE-31
  level: SHOULD
  role: client
  text: Each message is delivered once.
  basis: BattlEye's specification
- id: BE-32
  level: SHOULD
  role: server
  text: The message sequence goes from 255 to 0.
  basis: follows from its one byte
- id: BE-33
  level: MUST
  role: client
  text: After a login, a command is sent unchanged and its reply is returned.
  basis: BattlEye's specification
