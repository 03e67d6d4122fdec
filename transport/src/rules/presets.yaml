# The rules of each preset, for an endpoint that is a stream and for one that is UDP.
slow:
  stream: &slow [{event: write, latency: 200ms, jitter: 50ms}]
  udp: *slow
lossy:
  # TCP loses nothing, and stalls until it has sent the segment again.
  stream:
    - {event: write, chance: 0.1, latency: 250ms, jitter: 250ms}
    - {event: write, latency: 20ms, jitter: 20ms}
  udp:
    - {event: write, lose: 0.1, duplicate: 0.02, reorder: 0.05, latency: 20ms, jitter: 20ms}
    - {received: {}, chance: 0.1, drop: true}
fragmented:
  stream: [{event: write, split: random, gap: 5ms}]
drip:
  stream: [{event: write, split: 1, gap: 20ms}]
joined:
  stream: [{event: write, join: 100ms}]
corrupt:
  stream: &corrupt [{event: write, corrupt: 0.1}]
  udp: *corrupt
flaky:
  stream: [{received: {}, chance: 0.1, then: reset}]
  udp: [{received: {}, chance: 0.3, drop: true}]
