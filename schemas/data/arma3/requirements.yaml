- id: ARMA3-1
  level: MUST
  role: server
  text: An information request without a token gets the information or a challenge.
  basis: Valve, Server queries
- id: ARMA3-2
  level: MUST
  role: server
  text: A players or rules request with the token `ffffffff` gets a challenge.
  basis: Valve, Server queries
- id: ARMA3-3
  level: SHOULD
  role: server
  text: The token `00000000`, and `ffffffff` on an information request, count as no token.
  basis: observed in client libraries
- id: ARMA3-4
  level: MUST
  role: server
  text: A request with the token that the server gave gets the reply of its type.
  basis: Valve, Server queries
- id: ARMA3-5
  level: SHOULD
  role: server
  text: One token serves all three requests.
  basis: observed in client libraries
- id: ARMA3-6
  level: SHOULD
  role: server
  text: A wrong token gets a challenge, and no players or rules.
  basis: observed in source-query-proxy
- id: ARMA3-7
  level: SHOULD
  role: server
  text: A token is neither `00000000` nor `ffffffff`.
  basis: observed in client libraries
- id: ARMA3-8
  level: SHOULD
  role: server
  text: A short, unknown or meaningless datagram gets no data, and the server goes on answering.
  basis: observed in source-query-proxy
- id: ARMA3-9
  level: MUST
  role: server
  text: The information has its fields in order, exactly the optional ones that `edf` announces, and nothing after.
  basis: captures of Arma 3 servers
- id: ARMA3-10
  level: MUST
  profiles: [arma3]
  role: server
  text: The protocol is 17, the folder `Arma3` and the game id 107410.
  basis: captures of Arma 3 servers
- id: ARMA3-11
  level: SHOULD
  profiles: [arma3]
  role: server
  text: The name has at most 63 bytes, the mission 64, the map and folder 32, and the tags 128.
  basis: Arma 3 document, Main Table; captures of Arma 3 servers
- id: ARMA3-12
  level: MUST
  profiles: [arma3]
  role: server
  text: There are tags, separated by commas.
  basis: Arma 3 document, Example; captures of Arma 3 servers
- id: ARMA3-13
  level: SHOULD
  profiles: [arma3]
  role: server
  text: Each known tag has its form, at most once, and agrees with the other fields.
  basis: Arma 3 document, SetGameTags in detail
- id: ARMA3-14
  level: MUST
  role: server
  text: A reply holds as many players or rules as its count says, and nothing after.
  basis: captures of Arma 3 servers
- id: ARMA3-15
  level: MUST
  profiles: [arma3]
  role: server
  text: Pages are numbered from 1 to their total, each once, and all give that total.
  basis: captures of Arma 3 servers
- id: ARMA3-16
  level: MUST
  profiles: [arma3]
  role: server
  text: A page holds at most 127 bytes.
  basis: captures of Arma 3 servers
- id: ARMA3-17
  level: MUST
  profiles: [arma3]
  role: server
  text: Every `00`, `01` and `ff` in the pages is escaped.
  basis: captures of Arma 3 servers
- id: ARMA3-18
  level: MUST
  profiles: [arma3]
  role: server
  text: The pages hold a message of version 2 or 3, with a hash for each DLC flag, that ends after its last signature.
  basis: captures of Arma 3 servers
- id: ARMA3-19
  level: MAY
  role: server
  text: A datagram has at most 1,400 bytes. Arma itself sends larger ones.
  basis: Valve, Server queries
- id: ARMA3-20
  level: MUST
  role: server
  text: The parts of a split reply share an id and a total, are numbered from 0, and hold every byte.
  basis: Valve, Server queries
- id: ARMA3-21
  level: MUST
  role: server
  text: A compressed reply has bit 31 of its id set, and the right length and CRC-32.
  basis: a capture of Fortress Forever
- id: ARMA3-22
  level: MUST
  role: client
  text: A challenged request, for information too, is repeated with the token.
  basis: Valve, Server queries
- id: ARMA3-23
  level: MUST
  role: client
  text: A reply that comes without a challenge is accepted.
  basis: Valve, Server queries
- id: ARMA3-24
  level: MUST
  role: client
  text: Endless challenges end in an error.
  basis: observed in client libraries
- id: ARMA3-25
  level: MUST
  role: client
  text: A datagram of 3,295 bytes is read whole.
  basis: captures of Arma 3 servers
- id: ARMA3-26
  level: MUST
  role: client
  text: Names that are empty or not UTF-8, an empty map, negative scores and repeated indexes are accepted.
  basis: captures of Arma 3 servers
- id: ARMA3-27
  level: MUST
  role: client
  text: Counts and ports are read without a sign, and the app id is taken from the game id.
  basis: captures of Arma 3 servers
- id: ARMA3-28
  level: MUST
  profiles: [arma3]
  role: client
  text: Tags are accepted in any order, with some missing, and with negative numbers.
  basis: captures of Arma 3 servers
- id: ARMA3-29
  level: MUST
  profiles: [arma3]
  role: client
  text: Pages are read as bytes, and unescaped in one pass.
  basis: captures of Arma 3 servers
- id: ARMA3-30
  level: MUST
  profiles: [arma3]
  role: client
  text: There is a DLC hash for each set flag, and a mod's id has the length in the low half of its info byte.
  basis: captures of Arma 3 servers
- id: ARMA3-31
  level: SHOULD
  role: client
  text: The parts of a split reply are joined by id and number, in whatever order and however often they come.
  basis: Valve, Server queries
- id: ARMA3-32
  level: SHOULD
  role: client
  text: Bit 31 of the id alone means bzip2, whose length and CRC-32 are checked.
  basis: Valve, Server queries
- id: ARMA3-33
  level: SHOULD
  role: client
  text: A reply that is cut short, or lacks a part or a page, gives an error and no data.
  basis: observed in client libraries
- id: ARMA3-34
  level: MUST
  role: master
  text: A list starts with `ff ff ff ff 66 0a`, and holds whole entries with big-endian ports.
  basis: Valve, Master Server Query Protocol
- id: ARMA3-35
  level: MUST
  role: master
  text: A page continues after the cursor, and the list ends with the zero entry.
  basis: Valve, Master Server Query Protocol
- id: ARMA3-36
  level: SHOULD
  role: master
  text: The region and the filters select the servers.
  basis: Valve, Master Server Query Protocol
- id: ARMA3-37
  level: MUST
  role: client
  text: A list is paged on one socket from the last entry received, up to the zero entry, which is no server.
  basis: Valve, Master Server Query Protocol
- id: ARMA3-38
  level: MUST
  text: A datagram has the header, a type of its sender's side, and that type's fields.
  basis: Valve, Server queries
- id: ARMA3-39
  level: SHOULD
  profiles: [arma3]
  role: server
  text: The 16-bit app id is 0, and `edf` is `b1`.
  basis: captures of Arma 3 servers
- id: ARMA3-40
  level: SHOULD
  profiles: [arma3]
  role: server
  text: A comma follows the last tag too.
  basis: captures of Arma 3 servers
- id: ARMA3-41
  level: SHOULD
  profiles: [arma3]
  role: server
  text: Every page but the last is full.
  basis: captures of Arma 3 servers
- id: ARMA3-42
  level: SHOULD
  role: client
  text: A second challenge is followed too.
  basis: Valve, Server queries
- id: ARMA3-43
  level: SHOULD
  profiles: [arma3]
  role: client
  text: A tag with an unknown letter is kept.
  basis: captures of Arma 3 servers
- id: ARMA3-44
  level: SHOULD
  profiles: [arma3]
  role: client
  text: Pages are sorted and joined before they are unescaped.
  basis: captures of Arma 3 servers
- id: ARMA3-45
  level: SHOULD
  profiles: [arma3]
  role: client
  text: Version 2 and unknown flags are accepted.
  basis: captures of Arma 3 servers
- id: ARMA3-46
  level: MUST
  role: client
  text: What is reported is what the reply holds.
  basis: Valve, Server queries
- id: ARMA3-47
  level: SHOULD
  role: client
  text: The rules that are reported are the reply's, and no others.
  basis: Valve, Server queries
- id: ARMA3-48
  level: MUST
  role: client
  text: A list request carries the region and the filter that were asked for.
  basis: Valve, Master Server Query Protocol
- id: ARMA3-49
  level: SHOULD
  role: server
  text: The server type, environment, visibility and VAC have listed values, and a player's duration is a number.
  basis: Valve, Server queries
