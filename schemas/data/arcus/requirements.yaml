- id: ARCUS-1
  level: MUST
  profiles: [documented]
  role: client
  text: The agent's first packet is `initialization`, with the password as a string.
  basis: Arcus document, Initialization
- id: ARCUS-2
  level: MUST
  profiles: [documented]
  role: server
  text: The game acknowledges the right password.
  basis: Arcus document, Initialization
- id: ARCUS-3
  level: MUST
  profiles: [documented]
  role: server
  text: On a wrong password the game closes the connection and acknowledges nothing.
  basis: Arcus document, Initialization
- id: ARCUS-4
  level: MUST
  profiles: [documented]
  text: A packet is an 8-byte header with version 1, an opcode of the sender's side and the payload's exact length, then JSON or nothing.
  basis: i3D.net's other Arcus pages
- id: ARCUS-5
  level: MUST
  profiles: [documented]
  role: client
  text: Requests carry flags 0x01.
  basis: i3D.net's other Arcus pages
- id: ARCUS-6
  level: MUST
  profiles: [documented]
  role: client
  text: "`soft_stop`, `metadata` and `custom_command` payloads fit their schemas."
  basis: Arcus document, the schemas
- id: ARCUS-7
  level: MUST
  profiles: [documented]
  role: server
  text: After `initialization`, each request gets exactly one response, in order.
  basis: i3D.net's other Arcus pages
- id: ARCUS-8
  level: MUST
  profiles: [documented]
  role: server
  text: The game answers `soft_stop`, `metadata`, `custom_command` and `allocated` with `acknowledged` or `unknown_opcode`.
  basis: Arcus document, Acknowledged and Unknown Opcode
- id: ARCUS-9
  level: MUST
  profiles: [documented]
  role: server
  text: The game answers `info_request` with an `info_response` that holds the six typed keys, and never with `acknowledged`.
  basis: Arcus document, Server Information Request
- id: ARCUS-10
  level: MUST
  profiles: [documented]
  role: server
  text: The game answers an undefined opcode with `unknown_opcode`.
  basis: Arcus document, Unknown Opcode
- id: ARCUS-11
  level: SHOULD
  profiles: [documented]
  role: server
  text: The game serves no request before a good `initialization`.
  basis: the purpose of the password; the document is silent
- id: ARCUS-12
  level: SHOULD
  profiles: [documented]
  text: Packets are read correctly however TCP splits or joins them.
  basis: TCP keeps no message boundaries; the document is silent
- id: ARCUS-13
  level: MUST
  profiles: [v2]
  role: server
  text: The game sends exactly the 6-byte hello, unprompted, within 1 s of a connection.
  basis: observed in the ONE Game Hosting SDK
- id: ARCUS-14
  level: MUST
  profiles: [v2]
  role: client
  text: The agent sends nothing before the hello, then exactly the 12-byte reply within 1 s.
  basis: observed in the ONE Game Hosting SDK
- id: ARCUS-15
  level: MUST
  profiles: [v2]
  role: client
  text: The agent closes on a hello with a wrong magic or an unsupported version.
  basis: i3D.net's Arcus v2 pages; observed in the ONE Game Hosting SDK
- id: ARCUS-16
  level: SHOULD
  profiles: [v2]
  role: server
  text: The game sends no frame before the hello reply, and closes on any other reply.
  basis: observed in the ONE Game Hosting SDK
- id: ARCUS-17
  level: SHOULD
  profiles: [v2]
  text: A handshake that the peer leaves unfinished is closed.
  basis: observed in the ONE Game Hosting SDK, which allows 1 s
- id: ARCUS-18
  level: SHOULD
  profiles: [v2]
  role: server
  text: The game sends `instance_status` after every handshake.
  basis: observed in the ONE Game Hosting SDK
- id: ARCUS-19
  level: SHOULD
  profiles: [v2]
  role: server
  text: The game sends `live_state` after its first handshake.
  basis: observed in the ONE Game Hosting SDK
- id: ARCUS-20
  level: MUST
  profiles: [v2]
  text: A frame has flags 0, reserved 0, a big-endian id and an exact big-endian length of at most 131060, then JSON or nothing.
  basis: observed in the ONE Game Hosting SDK
- id: ARCUS-21
  level: MUST
  profiles: [v2]
  text: Each side sends only its own opcodes, with the keys and types of their schemas.
  basis: observed in the ONE Game Hosting SDK
- id: ARCUS-22
  level: SHOULD
  profiles: [v2]
  text: Ids are positive after the handshake, `data` items are pairs of strings, and `status` is 3, 4 or 5.
  basis: i3D.net's Arcus v2 pages; source of the ONE Game Hosting SDK
- id: ARCUS-23
  level: MUST
  profiles: [v2]
  role: server
  text: The game is never silent for more than 30 s.
  basis: i3D.net's Arcus v2 pages
- id: ARCUS-24
  level: SHOULD
  profiles: [v2]
  text: Neither side is silent for 20 s, and `health` has no payload.
  basis: observed in the ONE Game Hosting SDK
- id: ARCUS-25
  level: MUST
  profiles: [v2]
  text: The connection stays open while the peer sends only `health`, every 5 s.
  basis: observed in the ONE Game Hosting SDK
- id: ARCUS-26
  level: SHOULD
  profiles: [v2]
  text: A silent peer is dropped after between 20 and 31 s.
  basis: observed in the ONE Game Hosting SDK (20 s); i3D.net's Arcus v2 pages (31 s)
- id: ARCUS-27
  level: MUST
  profiles: [v2]
  text: Every valid frame of the peer is accepted, with unknown keys, any positive id and up to 131060 bytes, and none is acknowledged.
  basis: observed in the ONE Game Hosting SDK
- id: ARCUS-28
  level: MUST
  profiles: [v2]
  text: A split handshake, header or payload is reassembled, and several frames are read from one segment.
  basis: observed in the ONE Game Hosting SDK
- id: ARCUS-29
  level: SHOULD
  profiles: [v2]
  text: Non-zero flags, an undefined opcode or a length over 131060 closes the connection.
  basis: observed in the ONE Game Hosting SDK
- id: ARCUS-30
  level: SHOULD
  profiles: [v2]
  text: Malformed JSON closes the connection; a missing or mistyped key closes it or is ignored.
  basis: observed in the ONE Game Hosting SDK
- id: ARCUS-31
  level: SHOULD
  profiles: [v2]
  text: The connection survives 100 valid frames in one write.
  basis: robustness; no page states it
- id: ARCUS-32
  level: SHOULD
  profiles: [v2]
  text: Non-zero reserved bytes and opcodes of the wrong direction are ignored.
  basis: observed in the ONE Game Hosting SDK
- id: ARCUS-33
  level: MUST
  profiles: [v2]
  role: server
  text: The game completes a new handshake after any close.
  basis: observed in the ONE Game Hosting SDK
- id: ARCUS-34
  level: SHOULD
  profiles: [v2]
  role: server
  text: A new connection replaces the old one, which the game closes.
  basis: observed in the ONE Game Hosting SDK
- id: ARCUS-35
  level: MUST
  profiles: [v2]
  role: client
  text: The agent reconnects within 30 s of losing the connection.
  basis: i3D.net's Arcus v2 pages
- id: ARCUS-36
  level: SHOULD
  profiles: [v2]
  text: An incomplete payload stops neither health frames nor recovery once that peer closes.
  basis: robustness; no page states it
- id: ARCUS-37
  level: SHOULD
  profiles: [v2]
  text: A JSON root that is not an object is survived.
  basis: robustness; no page states it
- id: ARCUS-38
  level: SHOULD
  profiles: [v2]
  text: A payload nested tens of thousands deep is survived.
  basis: robustness; no page states it
- id: ARCUS-39
  level: SHOULD
  profiles: [v2]
  role: server
  text: The game sends its current `live_state` after every handshake.
  basis: source of the ONE Game Hosting SDK
- id: ARCUS-40
  level: SHOULD
  profiles: [v2]
  text: Each side closes within 2 s of the peer's FIN.
  basis: robustness; no page states it
- id: ARCUS-41
  level: SHOULD
  profiles: [v2]
  role: server
  text: The game listens on loopback only, since v2 has no password.
  basis: i3D.net's Arcus v2 pages
- id: ARCUS-42
  level: MUST
  profiles: [v2]
  role: server
  text: The game accepts a `soft_stop` with `timeout` 0, which means no deadline.
  basis: i3D.net's Arcus v2 pages
- id: ARCUS-43
  level: SHOULD
  profiles: [v2]
  role: server
  text: The game exits within a positive `timeout` of a `soft_stop`.
  basis: i3D.net's Arcus v2 pages
- id: ARCUS-44
  level: SHOULD
  profiles: [v2]
  role: server
  text: The game survives pairs with unexpected keys or values.
  basis: robustness; no page states it
- id: ARCUS-45
  level: MAY
  profiles: [v2]
  role: server
  text: A game that is online reports status 5 after `allocated`.
  basis: source of the ONE Game Hosting SDK
- id: ARCUS-46
  level: MAY
  profiles: [v2]
  text: A BOM, a trailing NUL, invalid UTF-8, id 0 and out-of-range values are accepted.
  basis: observed in the ONE Game Hosting SDK
- id: ARCUS-47
  level: MAY
  profiles: [v2]
  text: A frame sent in response carries the id of the frame that caused it.
  basis: i3D.net's Arcus v2 pages
- id: ARCUS-48
  level: SHOULD
  profiles: [documented]
  text: Strings hold no line break.
  basis: Arcus document, whose string pattern excludes one, perhaps by accident
- id: ARCUS-49
  level: SHOULD
  profiles: [documented]
  role: server
  text: The game implements `info_request` and does not decline it.
  basis: Arcus document, which calls the six values mandatory but lets any opcode be declined
- id: ARCUS-50
  level: SHOULD
  profiles: [documented]
  role: server
  text: The game survives a malformed packet and serves the next connection.
  basis: robustness; no page states it
- id: ARCUS-51
  level: SHOULD
  profiles: [documented]
  role: client
  text: The agent accepts every legal response, `unknown_opcode` included.
  basis: Arcus document, Unknown Opcode and the schemas
- id: ARCUS-52
  level: SHOULD
  profiles: [v2]
  text: A payload is plain UTF-8, with no BOM and no terminator.
  basis: observed in the ONE Game Hosting SDK, which sends neither but accepts both
