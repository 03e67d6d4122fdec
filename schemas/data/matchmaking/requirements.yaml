- id: MM-1
  level: MUST
  role: server
  text: The regions are an array of strings.
  basis: matchmaking document, regions
- id: MM-2
  level: MUST
  role: server
  text: A join is answered with QUEUED, `ETA` -10000 and `position` 0.
  basis: matchmaking document, queue
- id: MM-3
  level: MUST
  role: server
  text: A queued player's poll is answered with QUEUED or MATCHED.
  basis: matchmaking document, queue
- id: MM-4
  level: MUST
  role: server
  text: A match has every key, with its type and its constant value.
  basis: matchmaking document, queue
- id: MM-5
  level: MUST
  role: server
  text: "`gameMode` is the MD5 of `MatchConfiguration`, then `-Default`."
  basis: matchmaking document, queue
- id: MM-6
  level: MUST
  role: server
  text: All members get the same `EncryptionKey`, 32 bytes in base64.
  basis: matchmaking document, queue
- id: MM-7
  level: MUST
  role: server
  text: All members, the caller included, are in `Players` and in their side.
  basis: matchmaking document, queue
- id: MM-8
  level: MUST
  role: server
  text: A hunter gets a CREATED match, with that hunter as `creator`.
  basis: matchmaking document, queue
- id: MM-9
  level: MUST
  role: server
  text: A match has its host's `category`.
  basis: matchmaking document, queue
- id: MM-10
  level: MUST
  role: server
  text: Register is answered with the OPENED match, and its blob reaches runners and GET unchanged.
  basis: matchmaking document, register
- id: MM-11
  level: MUST
  role: server
  text: A runner waits until a host has registered, and categories never mix.
  basis: observed in DeathGarden_API_Rebirth
- id: MM-12
  level: MUST
  role: server
  text: Register, Close and Kill from anyone but the creator, and DELETE from an outsider, are refused and change nothing.
  basis: matchmaking document, which names the host
- id: MM-13
  level: MUST
  role: server
  text: Nobody is seated after Close, Kill is answered with KILLED, and an ended match never revives.
  basis: matchmaking document, Close and Kill
- id: MM-14
  level: MUST
  role: server
  text: No side exceeds its count, under concurrent polls too.
  basis: matchmaking document, queue
- id: MM-15
  level: MUST
  role: server
  text: A player has at most one seat, in one live match.
  basis: matches go wrong without it
- id: MM-16
  level: MUST
  role: server
  text: A runner is seated while any compatible OPENED match has room.
  basis: matches go wrong without it
- id: MM-17
  level: MUST
  role: server
  text: A runner who quits or is deleted is dropped, and the seat is offered again while the match is OPENED.
  basis: matchmaking document, Quit and DELETE
- id: MM-18
  level: MUST
  role: server
  text: A registered match lives while its host fetches it every 5 s.
  basis: matchmaking document, GET of a match
- id: MM-19
  level: MUST
  role: server
  text: An uploaded file reaches other members byte for byte.
  basis: matchmaking document, files
- id: MM-20
  level: MUST
  role: server
  text: Files are served on the profile's route and methods.
  basis: matchmaking document, files
- id: MM-21
  level: MUST
  role: server
  text: "`match/create` opens a private match."
  basis: matchmaking document, create
- id: MM-22
  level: MUST
  role: server
  text: A private match seats all its listed players and nobody else, in whatever order they poll.
  basis: matchmaking document, create
- id: MM-23
  level: MUST
  role: server
  text: A login gives a session, and a missing or unknown one gets 401 wherever one is needed.
  basis: observed in DeathGarden_API_Rebirth
- id: MM-24
  level: MUST
  role: server
  text: Bad input or an unknown id never gets a 5xx.
  basis: matches go wrong without it
- id: MM-25
  level: MUST
  role: server
  text: Concurrent logins and polls are served without spurious errors.
  basis: matches go wrong without it
- id: MM-26
  level: SHOULD
  role: server
  text: The creator can kill a match in any live state.
  basis: a reading of what the document leaves open
- id: MM-27
  level: SHOULD
  role: server
  text: "`matchData` and GET give the same status: CREATED until register, and CLOSED after Close."
  basis: matchmaking document, the examples
- id: MM-28
  level: SHOULD
  role: server
  text: "`creationDateTime` does not change."
  basis: matchmaking document, queue
- id: MM-29
  level: SHOULD
  role: server
  text: Every QUEUED has the true sizes, and `stable`.
  basis: matchmaking document, queue
- id: MM-30
  level: SHOULD
  role: server
  text: A seated player who polls again gets MATCHED again.
  basis: source of Deathgarden_Rebirth-Rewrite
- id: MM-31
  level: SHOULD
  role: server
  text: A party is seated whole, or not at all.
  basis: source of Deathgarden_Rebirth-Rewrite
- id: MM-32
  level: SHOULD
  role: server
  text: A queue request whose `side` is not A or B is refused.
  basis: matchmaking document, queue
- id: MM-33
  level: SHOULD
  role: server
  text: Files are served as `application/octet-stream`, and different paths are different files.
  basis: matchmaking document, files
- id: MM-34
  level: SHOULD
  role: server
  text: Within 60 s, a silent queued player is dropped, an unregistered match ends, and a silent host gets no runners.
  basis: observed in DeathGarden_API_Rebirth
- id: MM-35
  level: SHOULD
  role: server
  text: An OPENED match ends when its creator quits or queues again.
  basis: observed in DeathGarden_API_Rebirth
- id: MM-36
  level: MAY
  role: server
  text: Each match has an `EncryptionKey` of its own.
  basis: observed in DeathGarden_API_Rebirth, where it has not
- id: MM-37
  level: MUST
  role: client
  text: The client joins once, then sends the same request with `checkOnly` true until it is matched.
  basis: matchmaking document, queue
- id: MM-38
  level: MUST
  role: client
  text: The client registers and uploads the file if, and only if, it is the `creator`.
  basis: matchmaking document, register and files
- id: MM-39
  level: SHOULD
  role: client
  text: The client fetches its match every 5 s; a host closes at the countdown and kills on leaving, and a runner quits.
  basis: matchmaking document, GET of a match, Close, Kill and Quit
- id: MM-40
  level: MUST
  profiles: [rebirth]
  role: client
  text: The client sends its session's cookie and the game's User-Agent.
  basis: observed in DeathGarden_API_Rebirth
