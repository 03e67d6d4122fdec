protocol: arcus
tests: client
profile: v2
cases:
  - id: reply/in-time
    title: The hello gets exactly the reply, within a second
    checks: ARCUS-14
    steps:
      - send: {type: hello}
      - expect: {type: hello_reply}
        within: 1s

  - id: reply/not-before-hello
    title: The agent sends nothing before the hello
    checks: ARCUS-14
    steps:
      - {expect: silence, timer: 400ms, strict: true}
      - do: handshake

  - id: split/hello
    title: "The hello is read when cut ${what}"
    checks: ARCUS-28
    table:
      - {id: once, what: inside the magic, at: [2], gap: 200ms}
      - {id: every-byte, what: after every byte, at: 1, gap: 30ms}
    steps:
      - send: {type: hello}
        split: ${at}
        gap: ${gap}
      - expect: {type: hello_reply}

  - id: bad-hello
    title: "A hello with ${what} closes the connection"
    checks: ${checks}
    disruptive: true
    table:
      - {id: magic, checks: ARCUS-15, what: the magic in capitals, message: {type: hello, magic: ARC}}
      - {id: magic-end, checks: ARCUS-15, what: no NUL after the magic, message: {type: hello, magic: arcs}}
      - {id: newer, checks: ARCUS-15, what: a newer version, message: {type: hello, version: 2}}
      - {id: older, checks: ARCUS-15, what: version 0, message: {type: hello, version: 0}}
    steps:
      - send: ${message}
        invalid: true
      - expect: close
        strict: true

  - id: unfinished/no-hello
    title: A game that never greets is left
    checks: ARCUS-17
    steps:
      - {expect: close, timer: 10s, within: 1s}

  - id: unfinished/half-hello
    title: A game that sends half a hello is left
    checks: ARCUS-17
    disruptive: true
    steps:
      - send: {hex: "61 72 63"}
      - {expect: close, timer: 10s, within: 1s}

  - id: accepts
    title: "The agent accepts ${what}"
    checks: ARCUS-27
    table:
      - {id: live-state, what: a live state, message: {type: live_state, payload: "${state}"}}
      - id: live-state-extra-keys
        what: a live state with the game's own keys first
        message: {type: live_state, payload: {round: 2, ranked: true, players: 3, maxPlayers: 16, name: a, map: b, mode: c, version: d}}
      - id: live-state-empty
        what: a live state of zeros and empty strings
        message: {type: live_state, payload: {players: 0, maxPlayers: 0, name: "", map: "", mode: "", version: ""}}
      - id: live-state-largest
        what: a live state with the largest integers
        message: {type: live_state, payload: {players: 2147483647, maxPlayers: 2147483647, name: a, map: b, mode: c, version: d}}
      - {id: status-starting, what: status 3, message: {type: instance_status, payload: {status: 3}}}
      - {id: status-online, what: status 4, message: {type: instance_status, payload: {status: 4}}}
      - {id: status-allocated, what: status 5, message: {type: instance_status, payload: {status: 5}}}
    steps:
      - do: handshake
      - send: ${message}
      - do: accepted

  - id: bad-value
    title: "The agent closes on, or ignores, ${what}"
    checks: ARCUS-30
    disruptive: true
    table:
      - id: no-version
        what: a live state with no version
        message: {type: live_state, payload: {players: 3, maxPlayers: 16, name: a, map: b, mode: c}}
      - {id: status-text, what: a status that is text, message: {type: instance_status, payload: {status: online}}}
      - {id: status-over-int32, what: a status beyond 32 bits, message: {type: instance_status, payload: {status: 2147483648}}}
    steps:
      - do: handshake
      - send: ${message}
        invalid: true
      - do: shrugs

  - id: scalar-root
    title: "The agent survives `${type}` whose payload is a number"
    checks: ARCUS-37
    disruptive: true
    table:
      - {id: live-state, type: live_state}
      - {id: status, type: instance_status}
    steps:
      - do: handshake
      - send: {type: "${type}", payload: 5}
        invalid: true
      - do: shrugs

  - id: lenient/out-of-range
    title: The agent accepts more players than slots, and an unknown status
    checks: ARCUS-46
    disruptive: true
    steps:
      - do: handshake
      - send:
          - {type: live_state, payload: {players: 99, maxPlayers: -1, name: a, map: b, mode: c, version: d}}
          - {type: instance_status, payload: {status: 99}}
        invalid: true
      - do: accepted

  - id: reconnect
    title: "The agent comes back after the game ${what}"
    checks: ARCUS-35
    table:
      - {id: after-fin, what: closes, how: fin}
      - {id: after-reset, what: resets, how: reset}
    steps:
      - do: handshake
      - {expect: silence, timer: 300ms, checks: ARCUS-25}
      - close: ${how}
      - do: new-session

  - id: reconnect/before-hello
    title: The agent comes back after a game that left before its hello
    checks: ARCUS-35
    steps:
      - close: reset
      - do: new-session

  - id: reconnect/after-half-header
    title: Half a header from the last connection is forgotten
    checks: ARCUS-35
    disruptive: true
    steps:
      - do: bare-handshake
      - send: {hex: "00 41 00 00 00"}
      - wait: 300ms
      - close: reset
      - do: new-session
      - send: {type: health}
      - do: accepted
