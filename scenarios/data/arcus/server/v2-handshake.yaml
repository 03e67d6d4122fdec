protocol: arcus
tests: server
profile: v2
cases:
  - id: state/first-connection
    title: The first agent is told the live state
    checks: ARCUS-19
    fresh: true
    steps:
      - do: handshake
      - expect: {type: live_state}

  - id: hello/in-time
    title: The hello comes unprompted within a second
    checks: ARCUS-13
    steps:
      - connect: new
      - expect: {type: hello}
        within: 1s

  - id: hello/then-nothing
    title: No frame follows the hello before the reply
    checks: ARCUS-16
    steps:
      - connect: new
      - do: greeting
      - one_of:
          - {expect: silence, timer: 700ms, strict: true}
          - {expect: close}

  - id: hello/loopback-only
    title: The game cannot be reached from other machines
    checks: ARCUS-41
    steps:
      - expect: loopback_only

  - id: status/after-handshake
    title: The agent is told the instance status
    checks: ARCUS-18
    steps:
      - do: handshake
      - expect: {type: instance_status}

  - id: status/after-reconnect
    title: A second agent is told the instance status too
    checks: ARCUS-18
    steps:
      - do: handshake
      - expect: {type: instance_status}
      - do: new-session
      - expect: {type: instance_status}

  - id: state/after-reconnect
    title: A second agent is told the live state too
    checks: ARCUS-39
    steps:
      - do: handshake
      - expect: silence
        for: ${settle}
        checks: ARCUS-25
      - do: new-session
      - expect: {type: live_state}

  - id: health/every-30s
    title: Something is sent at least every 30 seconds
    checks: ARCUS-23
    steps:
      - do: handshake
      - {expect: silence, timer: 45s, max_gap: 31s}

  - id: split/reply
    title: "The hello reply is read when cut ${what}"
    checks: ARCUS-28
    table:
      - {id: once, what: after its opcode, at: [2], gap: 200ms}
      - {id: every-byte, what: after every byte, at: 1, gap: 15ms}
    steps:
      - do: greeting
      - send: {type: hello_reply}
        split: ${at}
        gap: ${gap}
      - do: established

  - id: joined/reply-and-frames
    title: Frames are read from the same write as the hello reply
    checks: ARCUS-28
    steps:
      - do: greeting
      - send: [{type: hello_reply}, {type: host_information, payload: {id: 1, serverId: 1, serverName: a}}, {type: health}]
      - do: established

  - id: bad-reply
    title: "A hello reply with ${what} closes the connection"
    checks: ARCUS-16
    disruptive: true
    table:
      - {id: opcode, what: another opcode, message: {type: health, id: 0}}
      - {id: flags, what: flags, message: {type: hello_reply, flags: 1}}
      - {id: reserved, what: reserved bytes, message: {type: hello_reply, reserved: 1}}
      - {id: id, what: an id, message: {type: hello_reply, id: 1}}
      - {id: payload, what: a payload, message: {type: hello_reply, payload: {}}}
      - {id: other-dialect, what: the bytes of the documented dialect, message: {hex: "01 01 20 00 00000000 01 01 20 00 00000000"}}
    steps:
      - do: greeting
      - send: ${message}
        invalid: true
      - expect: close
        strict: true

  - id: unfinished/no-reply
    title: A connection that never replies is closed
    checks: ARCUS-17
    steps:
      - do: greeting
      - {expect: close, timer: 10s, within: 1s}

  - id: unfinished/half-reply
    title: A connection that sends half a reply is closed
    checks: ARCUS-17
    disruptive: true
    steps:
      - do: greeting
      - send: {hex: "00 04 00 00 00 00"}
      - {expect: close, timer: 10s, within: 1s}

  - id: reconnect
    title: "A new handshake succeeds after the agent ${what}"
    checks: ARCUS-33
    table:
      - {id: after-fin, what: closes, how: fin}
      - {id: after-reset, what: resets, how: reset}
    steps:
      - do: handshake
      - {expect: silence, timer: 300ms, checks: ARCUS-25}
      - close: ${how}
      - do: recovers

  - id: reconnect/after-no-reply
    title: A new handshake succeeds after an agent left before replying
    checks: ARCUS-33
    steps:
      - do: greeting
      - close: fin
      - do: recovers

  - id: reconnect/after-half-header
    title: Half a header from the last connection is forgotten
    checks: ARCUS-33
    disruptive: true
    steps:
      - do: bare-handshake
      - {expect: silence, timer: 300ms, checks: ARCUS-25}
      - send: {hex: "00 40 00 00 00"}
      - wait: 300ms
      - close: reset
      - do: recovers

  - id: reconnect/after-bad-frame
    title: A new handshake succeeds after a frame that the game may close on
    checks: ARCUS-33
    disruptive: true
    steps:
      - do: handshake
      - send: {opcode: 0x99}
        invalid: true
      - do: shrugs
      - do: recovers

  - id: reconnect/ten-times
    title: Ten handshakes in a row succeed
    checks: ARCUS-33
    steps:
      - {do: new-session, times: 9, checks: ARCUS-33}
      - do: recovers

  - id: evict/by-agent
    title: A second agent is served, and the first is closed
    checks: ARCUS-34
    steps:
      - {do: handshake, as: old}
      - {expect: silence, timer: 300ms, as: old, checks: ARCUS-25}
      - {do: handshake, as: new, checks: ARCUS-34}
      - {expect: close, as: old}
      - {expect: silence, for: "${settle}", as: new}

  - id: evict/during-handshake
    title: A connection that has not replied yet does not keep out the agent
    checks: ARCUS-34
    steps:
      - {do: greeting, as: old}
      - {do: handshake, as: new, checks: ARCUS-34}
      - {expect: close, as: old}
      - {expect: silence, for: "${settle}", as: new}

groups:
  # Nothing confirms a handshake, but one that failed is closed once its second is up.
  established:
    - {expect: silence, timer: 1s, for: "${settle}"}

  recovers:
    - {do: new-session, checks: ARCUS-33}
    - do: established
