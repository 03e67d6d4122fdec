protocol: arcus
tests: [server, client]
profile: v2
cases:
  - id: health/keeps-alive
    title: Health frames alone keep the connection open
    checks: ARCUS-25
    steps:
      - do: handshake
      - {expect: silence, timer: 35s}

  - id: health/every-20s
    title: Something is sent at least every 20 seconds
    checks: ARCUS-24
    steps:
      - do: handshake
      - {expect: silence, timer: 35s, max_gap: 20s}

  - id: health/silent-peer
    title: A silent peer is dropped, after 20 seconds and before 31
    checks: ARCUS-26
    steps:
      - do: bare-handshake
      - send: {type: health}
      - {expect: silence, timer: 19s}
      - {expect: close, timer: 12s, within: 1s}

  - id: health/any-frame-counts
    title: Any frame restarts the count toward the drop
    checks: ARCUS-26
    disruptive: true
    steps:
      - do: bare-handshake
      - rules: [{every: 5s, reply: {type: "${pairs_type}", payload: {data: "${pairs}"}}}]
      - {expect: silence, timer: 33s}

  - id: fin/closes-too
    title: A FIN from the peer is answered with a close
    checks: ARCUS-40
    steps:
      - do: bare-handshake
      - {expect: silence, timer: 300ms, checks: ARCUS-25}
      - close: half
      - {expect: close, within: 2s}
