- id: RTYPE-1
  level: MUST
  text: An event has exactly 25 + C bytes, and its block expands to N bytes whose only NUL is the last.
  basis: observed in MartinRamdane/R-Type
- id: RTYPE-2
  level: MUST
  text: All four checksums are right.
  basis: R-Type document, Event Handler; observed in MartinRamdane/R-Type
- id: RTYPE-3
  level: MUST
  text: A TCP header has its event's action and length, and a datagram holds one event of at most 1,024 bytes.
  basis: observed in MartinRamdane/R-Type
- id: RTYPE-4
  level: MUST
  text: Only codes of the action table are sent.
  basis: R-Type document, Event Handler
- id: RTYPE-5
  level: MUST
  text: Any valid LZ4 block and any TCP padding is accepted.
  basis: observed in MartinRamdane/R-Type
- id: RTYPE-6
  level: MUST
  text: TCP messages are all handled, in order, however they are split or joined.
  basis: observed in MartinRamdane/R-Type
- id: RTYPE-7
  level: MUST
  text: An event with any one checksum wrong has no effect.
  basis: R-Type document, Event Handler
- id: RTYPE-8
  level: SHOULD
  text: A valid event after a corrupt one is still handled.
  basis: observed in MartinRamdane/R-Type
- id: RTYPE-9
  level: SHOULD
  text: An unknown action code is survived, and has no effect.
  basis: observed in MartinRamdane/R-Type
- id: RTYPE-10
  level: SHOULD
  role: server
  text: Truncated events, impossible sizes and lengths, and arbitrary bytes are survived.
  basis: ordinary robustness
- id: RTYPE-11
  level: SHOULD
  role: server
  text: Body fields that are empty, not numbers or out of range are survived.
  basis: ordinary robustness
- id: RTYPE-12
  level: SHOULD
  role: server
  text: A TCP message whose two action codes differ has no effect.
  basis: ordinary robustness
- id: RTYPE-13
  level: SHOULD
  role: server
  text: JOIN to a full instance gets no JOINED.
  basis: ordinary robustness
- id: RTYPE-14
  level: SHOULD
  role: server
  text: A client that quits stops receiving, and one that disconnects stops being counted.
  basis: ordinary robustness
- id: RTYPE-15
  level: SHOULD
  role: server
  text: A client cannot move or remove another's player.
  basis: ordinary robustness
- id: RTYPE-16
  level: SHOULD
  role: server
  text: Instances can be emptied in any order, and CREATE works afterwards.
  basis: ordinary robustness
- id: RTYPE-17
  level: MUST
  profiles: [upstream-early, upstream]
  role: server
  text: CREATE with a known game gets JOINED with player 1 and a UDP port that is live.
  basis: observed in MartinRamdane/R-Type
- id: RTYPE-18
  level: MUST
  profiles: [upstream-early, upstream]
  role: server
  text: LIST gets one LIST of six fields for each instance that has players, with the right count and port.
  basis: R-Type document, TCP Requests; observed in MartinRamdane/R-Type
- id: RTYPE-19
  level: MUST
  profiles: [upstream-early, upstream]
  role: server
  text: JOIN gets JOINED with a new player and the same port. An unknown port gets no JOINED.
  basis: observed in MartinRamdane/R-Type
- id: RTYPE-20
  level: MUST
  profiles: [upstream-early, upstream]
  role: server
  text: An endpoint's first valid datagram gets JOINED with a title, a width and a height.
  basis: observed in MartinRamdane/R-Type
- id: RTYPE-21
  level: MUST
  profiles: [upstream-early, upstream]
  role: server
  text: READY gets a snapshot, and a new entity for the player.
  basis: observed in MartinRamdane/R-Type
- id: RTYPE-22
  level: MUST
  profiles: [upstream-early, upstream]
  role: server
  text: Every body on UDP has the fields of its kind.
  basis: observed in MartinRamdane/R-Type
- id: RTYPE-23
  level: MUST
  profiles: [upstream-early, upstream]
  role: server
  text: A move gives an `emove` in that direction. In rType, SPACE gives a projectile and FLIP an `eflip`.
  basis: R-Type document, UDP Requests; observed in MartinRamdane/R-Type
- id: RTYPE-24
  level: SHOULD
  profiles: [upstream-early, upstream]
  role: server
  text: CHECK with a count comes at least every second, and a client's CHECK gets an `ecreate` for each entity.
  basis: observed in MartinRamdane/R-Type
- id: RTYPE-25
  level: MUST
  profiles: [upstream-early, upstream]
  role: server
  text: QUIT lowers the listed count, and the last one removes the instance.
  basis: observed in MartinRamdane/R-Type
- id: RTYPE-26
  level: SHOULD
  profiles: [upstream-early, upstream]
  role: server
  text: CREATE with an unknown game gets no JOINED.
  basis: ordinary robustness
- id: RTYPE-27
  level: SHOULD
  profiles: [upstream-early, upstream]
  role: server
  text: A repeated READY adds no second player.
  basis: ordinary robustness
- id: RTYPE-28
  level: MUST
  profiles: [documented]
  role: server
  text: CONNECT gets OK `Connected` or KO `Connection refused`.
  basis: R-Type document, TCP Requests
- id: RTYPE-29
  level: MUST
  profiles: [documented]
  role: server
  text: CREATE gets OK with the port and id of a new instance, or KO `Can't create instance`.
  basis: R-Type document, TCP Requests
- id: RTYPE-30
  level: MUST
  profiles: [documented]
  role: server
  text: LIST gets one LIST that covers every instance.
  basis: R-Type document, TCP Requests
- id: RTYPE-31
  level: MUST
  profiles: [documented]
  role: server
  text: JOIN gets JOINED with the port and the player, for the creator too.
  basis: R-Type document, TCP Requests
- id: RTYPE-32
  level: MUST
  profiles: [documented]
  role: server
  text: READY gets an empty START.
  basis: R-Type document, UDP Requests
- id: RTYPE-33
  level: MUST
  profiles: [documented]
  role: server
  text: The game is sent as SPRITE, DEAD, SOUND and TEXT, each with its fields.
  basis: R-Type document, UDP Requests
- id: RTYPE-34
  level: SHOULD
  profiles: [documented]
  role: server
  text: A move, or the KEY for it, changes the position in that player's SPRITE. LEFT lowers x, RIGHT raises it, and UP and DOWN change y.
  basis: R-Type document, UDP Requests
- id: RTYPE-35
  level: MUST
  profiles: [upstream-early, upstream]
  role: client
  text: It takes a seat, sends READY once to that port, gives inputs as `pN`, and quits over TCP with the host and port.
  basis: observed in MartinRamdane/R-Type
- id: RTYPE-36
  level: SHOULD
  profiles: [upstream-early, upstream]
  role: client
  text: It sends CHECK when it holds fewer entities than announced, and answers PING with PONG.
  basis: observed in MartinRamdane/R-Type
- id: RTYPE-37
  level: MUST
  profiles: [documented]
  role: client
  text: JOIN comes before READY, and READY and every input carry the player's id.
  basis: R-Type document, TCP Requests and UDP Requests
- id: RTYPE-38
  level: SHOULD
  profiles: [upstream-early, upstream]
  role: server
  text: Positions, scales, speeds and sizes have six decimals.
  basis: observed in MartinRamdane/R-Type
- id: RTYPE-39
  level: MAY
  profiles: [documented]
  role: server
  text: Where the document is silent, bodies have the syntax that the mock uses.
  basis: an open point of the document
