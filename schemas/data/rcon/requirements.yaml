- id: RCON-1
  level: MUST
  text: Every message ends with one NUL.
  basis: RCON document, Rcon Protocol
- id: RCON-2
  level: MUST
  text: Every message is UTF-8, and starts with `RCON`, version 1 and an upper-case type of the sender's side.
  basis: RCON document, Rcon Protocol
- id: RCON-3
  level: MUST
  text: A message is read however it is split over writes, even inside a character.
  basis: follows from NUL framing on TCP
- id: RCON-4
  level: MUST
  text: Each of several messages in one write is handled.
  basis: follows from NUL framing on TCP
- id: RCON-5
  level: MUST
  text: PING, PONG and the server's AUTH have no parameters.
  basis: RCON document, the message tables
- id: RCON-6
  level: MUST
  role: server
  text: A good key is answered with AUTH.
  basis: RCON document, Welcome
- id: RCON-7
  level: MUST
  role: server
  text: A bad key is answered with ERR, and never with AUTH.
  basis: RCON document, Error
- id: RCON-8
  level: MUST
  role: server
  text: No command runs before a login, or after a refused key.
  basis: RCON document, Execute Command
- id: RCON-9
  level: MUST
  role: server
  text: A command runs after a login.
  basis: RCON document, Execute Command
- id: RCON-10
  level: MUST
  role: server
  text: After a login, PING is answered with PONG.
  basis: RCON document, Ping
- id: RCON-11
  level: MUST
  role: server
  text: A message with a wrong prefix or no type is answered with ERR.
  basis: RCON document, Error
- id: RCON-12
  level: SHOULD
  role: server
  text: An unknown or server-only type, a version that is no number, and invalid UTF-8 are answered with ERR.
  basis: RCON document, Error, which does not say what is malformed
- id: RCON-13
  level: SHOULD
  role: server
  text: ERR holds an explanation.
  basis: RCON document, Error
- id: RCON-14
  level: MUST
  role: server
  text: Log output is relayed as LOG to a client that has logged in.
  basis: RCON document, Log Relay
- id: RCON-15
  level: SHOULD
  role: server
  text: No LOG is sent before a login.
  basis: a reading of what the document leaves open
- id: RCON-16
  level: SHOULD
  role: server
  text: A client that leaves PING unanswered is disconnected, and one that answers is kept.
  basis: RCON document, Ping
- id: RCON-17
  level: MAY
  role: server
  text: The connection stays usable after an ERR for a malformed message.
  basis: a reading of what the document leaves open; a server may also close
- id: RCON-18
  level: SHOULD
  role: client
  text: AUTH comes first, and no CMD follows until it is answered.
  basis: RCON document, Authentication
- id: RCON-19
  level: MUST
  role: client
  text: AUTH in answer to AUTH is taken as a login, and ERR as a failed one.
  basis: RCON document, Authentication
- id: RCON-20
  level: MUST
  role: client
  text: PING is answered with PONG.
  basis: RCON document, Ping, where the penalty is disconnection
- id: RCON-21
  level: MUST
  role: client
  text: LOG is accepted at any time after a login, with all its lines.
  basis: RCON document, Log Relay
- id: RCON-22
  level: MUST
  role: server
  text: Over HTTP, the body is JSON, and for a command that ran holds `Success` true and a string `Output`.
  basis: RCON document, HTTP Requests
- id: RCON-23
  level: MUST
  role: server
  text: Over HTTP, a missing, wrong or unprivileged key gets `Success` false and a string `Error`, and runs nothing.
  basis: RCON document, HTTP Requests
- id: RCON-24
  level: MUST
  role: server
  text: Over HTTP, an unknown command gets `Success` false.
  basis: RCON document, HTTP Requests
- id: RCON-25
  level: SHOULD
  role: server
  text: Over HTTP, an alias works like its command, and the query's arguments reach the command.
  basis: RCON document, HTTP Requests
- id: RCON-26
  level: SHOULD
  role: server
  text: Over HTTP, arguments are percent-decoded, and the body is labelled as JSON.
  basis: a reading of what the document leaves open
- id: RCON-27
  level: MUST
  role: client
  text: Over HTTP, the command is in the path and the key in `key`, and `Success` decides the result whatever the status.
  basis: RCON document, HTTP Requests
- id: RCON-28
  level: SHOULD
  text: Fields are one space apart, and no space or line break precedes the NUL.
  basis: RCON document, the examples
- id: RCON-29
  level: SHOULD
  role: server
  text: Over HTTP, a command that ran has a 2xx status.
  basis: a reading of what the document leaves open
- id: RCON-30
  level: SHOULD
  role: server
  text: A message of another version neither logs in nor runs a command.
  basis: a reading of what the document leaves open
- id: RCON-31
  level: SHOULD
  role: client
  text: A client survives a type that it does not know.
  basis: a reading of what the document leaves open
- id: RCON-32
  level: MUST
  role: client
  text: AUTH carries the key, and CMD the command, unchanged.
  basis: RCON document, Authentication and Execute Command
- id: RCON-33
  level: SHOULD
  role: server
  text: The server survives odd and oversized input, and serves the next client.
  basis: robustness; the document is silent
