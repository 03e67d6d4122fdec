- id: SRCON-1
  level: MUST
  text: "`size`, the id and the type are little-endian 32-bit numbers, and `size` is the body's bytes plus 10."
  basis: Valve's wiki
- id: SRCON-2
  level: MUST
  text: Each packet ends with two NULs, and its text holds none.
  basis: Valve's wiki
- id: SRCON-3
  level: MUST
  role: server
  text: A good password is answered with one empty packet of type 2 that carries the request's id.
  basis: Valve's wiki
- id: SRCON-4
  level: MUST
  role: server
  profiles: [generic, srcds, minecraft, factorio]
  text: A wrong password is answered with type 2 and id -1. The server may then close.
  basis: Valve's wiki
- id: SRCON-5
  level: MAY
  role: server
  profiles: [generic, ark, palworld]
  text: One packet of type 0 comes before the verdict.
  basis: Valve's wiki
- id: SRCON-6
  level: MUST
  role: server
  text: No command runs before a login. A refusal, an empty reply and a close all do.
  basis: Valve's post of 2004
- id: SRCON-7
  level: MUST
  role: server
  text: No command runs after a wrong password.
  basis: Valve's post of 2004
- id: SRCON-8
  level: MUST
  role: server
  text: Id 0 is accepted on a login and on commands.
  basis: Valve's post of 2004
- id: SRCON-9
  level: MUST
  role: server
  profiles: [generic, srcds, minecraft, factorio, squad]
  text: A command is answered with type 0, and its id is on every part.
  basis: Valve's wiki
- id: SRCON-10
  level: SHOULD
  role: server
  profiles: [generic, srcds, minecraft, factorio, squad]
  text: The largest id is echoed, and so are negative ones other than -1.
  basis: Valve's post of 2004
- id: SRCON-11
  level: SHOULD
  role: server
  profiles: [generic, srcds, minecraft, ark]
  text: A command without output gets at least one packet.
  basis: srcds, Minecraft and ARK
- id: SRCON-12
  level: MUST
  role: server
  text: One connection serves any number of commands.
  basis: Valve's wiki
- id: SRCON-13
  level: MUST
  role: server
  profiles: [generic, srcds, cs2, factorio, ark, palworld, squad]
  text: A request is read however it is split over writes.
  basis: follows from length framing on TCP
- id: SRCON-14
  level: MUST
  role: server
  profiles: [generic, srcds, cs2, factorio, ark, palworld, squad]
  text: Several requests in one write are all answered, in order.
  basis: Valve's wiki
- id: SRCON-15
  level: MUST
  role: server
  text: A long reply arrives complete and in order.
  basis: Valve's wiki
- id: SRCON-16
  level: MUST
  role: server
  profiles: [srcds, minecraft]
  text: "A packet of type 0 is answered after the pending reply: by srcds with an empty packet and a trailer, by Minecraft with `Unknown request 0`."
  basis: Valve's wiki; Minecraft's source
- id: SRCON-17
  level: SHOULD
  role: server
  text: After a packet with an impossible size or an unknown type, the server still takes a new connection.
  basis: good practice; no game was observed
- id: SRCON-18
  level: SHOULD
  role: server
  profiles: [generic, srcds, minecraft]
  text: An empty password is refused.
  basis: srcds and Minecraft
- id: SRCON-19
  level: MUST
  role: client
  text: The first packet is a login with the password, and no packet has id -1.
  basis: Valve's post of 2004
- id: SRCON-20
  level: MUST
  role: client
  text: Only type 2 is taken as the verdict, whether or not a packet of type 0 comes before it.
  basis: Valve's wiki
- id: SRCON-21
  level: MUST
  role: client
  text: Id -1, or a close before the verdict, is reported as a failed login.
  basis: Valve's wiki
- id: SRCON-22
  level: SHOULD
  role: client
  text: A refused password is not tried again unasked.
  basis: srcds, which bans for that
- id: SRCON-23
  level: MUST
  role: client
  text: A packet is read however it is split over writes.
  basis: follows from length framing on TCP
- id: SRCON-24
  level: MUST
  role: client
  profiles: [generic, srcds, squad]
  text: No packet is lost when several arrive in one write.
  basis: follows from length framing on TCP
- id: SRCON-25
  level: MUST
  role: client
  profiles: [srcds, minecraft, squad]
  text: A reply of several packets is joined, even with pauses between them. The parts of srcds may be short.
  basis: Valve's wiki
- id: SRCON-26
  level: MUST
  role: client
  text: A command's reply never holds another command's output, a trailer or a verdict.
  basis: Valve's wiki
- id: SRCON-27
  level: SHOULD
  role: client
  profiles: [generic, srcds, minecraft, cs2, factorio, squad]
  text: Bytes are joined before they are decoded as UTF-8.
  basis: rconx 0.3.0, which cuts inside characters
- id: SRCON-28
  level: MUST
  role: client
  profiles: [minecraft, cs2, factorio]
  text: A `size` over 4096 is accepted.
  basis: Minecraft's source; users' reports of CS2 and Factorio
- id: SRCON-29
  level: MUST
  role: client
  text: An empty reply is returned as empty, and one that exactly fills its packets is finished.
  basis: srcds and Minecraft
- id: SRCON-30
  level: MUST
  role: client
  text: A close in place of a reply, or inside a packet, is reported as an error.
  basis: follows from length framing on TCP
- id: SRCON-31
  level: MUST
  role: client
  profiles: [ark, squad]
  text: Unsolicited packets, and Squad's 7 stray bytes, are kept out of replies.
  basis: clients of ARK and Squad
- id: SRCON-32
  level: MUST
  role: client
  profiles: [palworld]
  text: A reply with id 0 is accepted.
  basis: users' reports of early 2024
- id: SRCON-33
  level: MUST
  role: client
  profiles: [minecraft]
  text: Each request is one write of at most 1460 bytes, and waits for a reply to the one before.
  basis: Minecraft's source
- id: SRCON-34
  level: MUST
  role: client
  profiles: [factorio, ark]
  text: Finding the end of a reply does not depend on a sentinel.
  basis: clients of Factorio and ARK, and their users' reports
- id: SRCON-35
  level: MUST
  role: server
  profiles: [generic, srcds, minecraft]
  text: The server sends only types 0 and 2.
  basis: Valve's wiki
- id: SRCON-36
  level: MUST
  role: client
  text: After a login, a command is sent unchanged and once, and its reply of one packet is returned.
  basis: Valve's wiki
- id: SRCON-37
  level: MUST
  role: server
  profiles: [srcds, squad]
  text: One empty packet of type 0 comes before the verdict.
  basis: Valve's wiki; Squad's clients
- id: SRCON-38
  level: MUST
  role: server
  profiles: [minecraft, cs2, factorio]
  text: Nothing comes before the verdict.
  basis: Minecraft's source; clients of CS2 and Factorio
- id: SRCON-39
  level: SHOULD
  role: server
  profiles: [srcds, minecraft]
  text: A wrong password ends an earlier login on that connection.
  basis: srcds and Minecraft
- id: SRCON-40
  level: SHOULD
  role: server
  profiles: [srcds, minecraft]
  text: Text beyond ASCII passes as UTF-8.
  basis: Minecraft's source; rconx 0.3.0
- id: SRCON-41
  level: MUST
  role: server
  profiles: [squad]
  text: An empty command is answered with two empty packets and 7 stray bytes.
  basis: Squad's clients
- id: SRCON-42
  level: SHOULD
  role: client
  profiles: [generic]
  text: A reply of several packets is joined.
  basis: Valve's wiki, for games that split replies
- id: SRCON-43
  level: SHOULD
  role: client
  text: A refusal or a close is reported at once, and not by a timeout.
  basis: good practice
- id: SRCON-44
  level: SHOULD
  role: client
  profiles: [ark]
  text: A login that is never answered is given up.
  basis: users' reports that ARK may not answer a wrong password
- id: SRCON-45
  level: MUST
  role: server
  text: A reply holds the output of its own command, unchanged and once, and nothing of an earlier one.
  basis: Valve's wiki
