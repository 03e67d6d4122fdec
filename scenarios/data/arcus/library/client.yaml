# For cases that test the agent. The groups can be used from any scenario; the variables are for the built-in ones.
vars:
  # A frame that the subject takes pairs in, and one that only the subject may send.
  pairs_type: reverse_metadata
  own_frame: {type: metadata, payload: {data: []}}
  pairs: [{key: map, value: harbor}, {key: mode, value: ctf}, {key: type, value: public}]
  state: {players: 3, maxPlayers: 16, name: Example, map: harbor, mode: ctf, version: 1.0.0}

groups:
  # Profile documented.
  login:
    - expect: {type: initialization}
      checks: ARCUS-1
    - send: {type: acknowledged}

  # Profile v2.
  bare-handshake:
    - send: {type: hello}
    # Whatever comes first is judged as the reply, and the finding names the field that is wrong.
    - expect: {}
      checks: ARCUS-14

  handshake:
    - do: bare-handshake
    - rules: [{every: 5s, reply: {type: health}}]

  new-session:
    - accept: new
      timer: 30s
      within: 1s
    - do: handshake

  # Ignores what was sent, or closes. Either way it must come back, which an agent that has hung does not.
  shrugs:
    - one_of:
        - [{expect: silence, for: "${settle}"}, {close: reset}]
        - {expect: close}
    - do: new-session

  # Nothing is acknowledged, so the connection must stay open. A hung agent does that too, but does not come back.
  accepted:
    - {expect: silence, for: "${settle}"}
    - close: reset
    - {do: new-session, checks: ARCUS-35}
