protocol: rtype
tests: server
profile: documented
disruptive: true
retry: true
groups:
  host-and-another:
    - do: host
    - send: {type: create}
    - {expect: {type: {$one_of: [created, ko]}}, checks: RTYPE-29}
  another-and-host:
    - {do: host, as: another}
    - do: host
cases:
  - id: connect
    title: "CONNECT with ${what} gets OK `Connected` or KO `Connection refused`"
    checks: RTYPE-28
    disruptive: "${odd}"
    table:
      - {id: plain, what: a name, name: netconform, odd: false}
      - {id: utf8, what: a name that is not ASCII, name: pilote-é, odd: false}
      - {id: spaces, what: a name of two words, name: red leader, odd: false}
      - {id: empty, what: no name, name: "", odd: true}
    steps:
      - send: {type: connect, body: "${name}"}
      - expect: {$one_of: [{type: ok}, {type: ko, text: Connection refused}]}

  - id: connect/two-clients
    title: A second client is answered while the first is connected
    checks: RTYPE-28
    disruptive: false
    steps:
      - {do: greet, as: first}
      - {send: {type: connect, name: netconform-second}, as: second}
      - {expect: {type: {$one_of: [ok, ko]}}, as: second}

  - id: block
    title: "A block ${what} is read"
    checks: RTYPE-5
    disruptive: false
    table:
      - {id: literals, what: that is not compressed, message: {type: connect, name: netconform-aaaaaaaaaaaaaaaa, compress: false}}
      - {id: overlapping-match, what: whose match overlaps its own output, message: {type: connect, block: 1f610100 00 50 6262626200, size: 25}}
    steps:
      - send: "${message}"
      - expect: {type: {$one_of: [ok, ko]}}

  - id: create/reply
    title: CREATE gets OK with a port and an id, or KO with the document's words
    checks: RTYPE-29
    steps:
      - do: greet
      - send: {type: create}
      - expect: {$one_of: [{type: created}, {type: ko, text: Can't create instance}]}

  - id: create/distinct
    title: A second instance has another port and another id
    checks: RTYPE-29
    steps:
      - {do: host, as: first}
      - {do: greet, as: second}
      - {send: {type: create}, as: second}
      - expect: {$one_of: [{type: created, port: {$not: "${first.port}"}, id: {$not: "${instance}"}}, {type: ko}]}
        as: second

  - id: list/once
    title: LIST gets exactly one LIST
    checks: RTYPE-30
    disruptive: false
    steps:
      - do: greet
      - send: {type: list_request}
      - expect: {type: listing}
      - {expect: silence, for: "${settle}"}

  - id: list/covers
    title: "LIST covers an instance ${what}"
    checks: RTYPE-30
    table:
      - {id: empty, what: that nobody has joined, how: create}
      - {id: joined, what: in which a client sits, how: host}
      - {id: older, what: that is not the newest, how: host-and-another}
      - {id: newer, what: that is not the first, how: another-and-host}
    steps:
      - {do: "${how}", as: maker}
      - {do: greet, as: asker}
      - {send: {type: list_request}, as: asker}
      # The document gives the list no syntax, so in any other than JSON the id need only be there.
      - expect:
          type: listing
          $one_of:
            - instances: {$contains: {instanceId: {$one_of: ["${instance}", {$contains: "${instance}"}]}}}
            - {instances: {$one_of: [{$absent: true}, {$not: {$type: array}}]}, body: {$contains: "${instance}"}}
        as: asker

  - id: list/syntax
    title: The list is a JSON array, which counts the players
    checks: RTYPE-39
    steps:
      - do: host
      - send: {type: list_request}
      - expect: {type: listing, instances: {$contains: {instanceId: "${instance}", nbPlayers: 1, maxPlayers: {$gte: 1}}}}

  - id: join/creator
    title: The creator's JOIN gets JOINED with the port first
    checks: RTYPE-31
    steps:
      - do: host

  - id: join/second
    title: A second client joins the instance, as another player
    checks: RTYPE-31
    steps:
      - {do: host, as: host}
      - {do: join, as: guest}
      - {check: {player: {$not: "${host.player}"}}, as: guest}

  - id: join/older
    title: JOIN to an instance that is not the newest gets a seat in that one
    checks: RTYPE-31
    steps:
      - {do: host, as: older}
      - {do: host, as: newer}
      - {do: join, with: {port: "${older.port}"}, as: guest}
      - {do: ready, checks: RTYPE-31, as: guest}

  - id: join/own-id
    title: JOINED repeats the id that the client picked
    checks: RTYPE-39
    steps:
      - {do: host, with: {player: 7}}
      - check: {player: 7}

  - id: join/full
    title: A fifth player gets no JOINED
    checks: RTYPE-13
    requires: {seats: four}
    steps:
      - {do: host, as: first}
      - {do: join, as: second}
      - {do: join, with: {guest: 3}, as: third}
      - {do: join, with: {guest: 4}, as: fourth}
      - do: greet
      - do: allow-refusals
      - send: {type: join, port: "${port}", player: 5}
      - {expect: silence, for: "${settle}"}

  - id: leave/disconnect
    title: A client that has disconnected is no longer counted
    checks: RTYPE-14
    steps:
      - {do: host, as: host}
      - {do: greet, as: guest}
      - {send: {type: join, port: "${port}", player: 2}, as: guest}
      - {expect: {type: joined}, checks: RTYPE-31, as: guest}
      - {close: fin, as: guest}
      - wait: "${settle}"
      - {send: {type: list_request}, as: host}
      - {expect: {type: listing}, checks: RTYPE-30, as: host}
      - {skip: the list is not JSON, unless: {instances: {$type: array}}, as: host}
      - {check: {instances: {$contains: {instanceId: "${instance}", nbPlayers: 1}}}, as: host}

  - id: ready/start
    title: READY gets an empty START
    checks: RTYPE-32
    steps:
      - do: host
      - do: ready

  - id: ready/second-player
    title: A player that is ready later gets its own START
    checks: RTYPE-32
    steps:
      - {do: host, as: host}
      - {do: join, as: guest}
      - parallel: [{do: ready, as: host}, [{wait: 100ms}, {do: ready, as: guest}]]

  - id: game/sprites
    title: A SPRITE follows START
    checks: RTYPE-33
    steps:
      - do: host
      - do: ready
      - {expect: {type: sprite}, timer: 3s, via: udp}

  - id: game/bodies
    title: Five seconds of play, with a shot, have only well-formed events
    checks: RTYPE-33
    steps:
      - do: host
      - do: ready
      - {send: {type: space, player: "${.player}"}, via: udp}
      - {expect: silence, timer: 5s, via: udp}

  - id: move
    title: "`${id}` changes the player's position"
    checks: RTYPE-34
    table:
      # The document does not say which way y grows.
      - {id: up, x: {$type: number}, y: {$not: "${.y}"}}
      - {id: down, x: {$type: number}, y: {$not: "${.y}"}}
      - {id: left, x: {$lt: "${.x}"}, y: {$type: number}}
      - {id: right, x: {$gt: "${.x}"}, y: {$type: number}}
    steps:
      - do: host
      - do: play
      - {send: {type: "${id}", player: "${.player}"}, via: udp}
      - {expect: {type: sprite, id: "${.ship}", x: "${x}", y: "${y}"}, via: udp}

  - id: move/key
    title: "KEY `right` does what RIGHT does"
    checks: RTYPE-39
    steps:
      - do: host
      - do: play
      - {send: {type: key, key: right, player: "${.player}"}, via: udp}
      - {expect: {type: sprite, id: "${.ship}", x: {$gt: "${.x}"}}, via: udp}

  - id: move/seen-by-others
    title: A move reaches the other player too
    checks: RTYPE-34
    steps:
      - do: two-players
      - {do: climbs, as: host}
      - {expect: {type: sprite, id: "${host.ship}", y: "${host.y}"}, via: udp, as: guest}
