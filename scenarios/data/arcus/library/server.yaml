# For cases that test the game. The groups can be used from any scenario; the variables are for the built-in ones.
vars:
  # A frame that the subject takes pairs in, and one that only the subject may send.
  pairs_type: metadata
  own_frame: {type: instance_status, payload: {status: 4}}
  pairs: [{key: map, value: harbor}, {key: mode, value: ctf}, {key: type, value: public}]

groups:
  # Profile documented.
  login:
    - send: {type: initialization, payload: {password: "${password}"}}
    - expect: {type: acknowledged}
      checks: ARCUS-2

  # A declined command is still an answer.
  answered:
    - expect: {type: {$one_of: [acknowledged, unknown_opcode]}}

  # A further request, whose response a stray second one to the last request would displace.
  in-step:
    - send: {type: info_request}
    - expect: {type: {$one_of: [info_response, unknown_opcode]}}
      checks: ARCUS-7

  # Profile v2.
  greeting:
    - expect: {type: hello}
      checks: ARCUS-13

  bare-handshake:
    - do: greeting
    - send: {type: hello_reply}

  handshake:
    - do: bare-handshake
    - rules: [{every: 5s, reply: {type: health}}]

  new-session:
    # A game that polls its sockets needs a tick to notice that the last connection has gone.
    - wait: 300ms
    - connect: new
    - do: handshake

  # Ignores what was sent, or closes. The harness then checks that the game still serves.
  shrugs:
    - one_of:
        - {expect: silence, for: "${settle}"}
        - {expect: close}

  # Nothing is acknowledged, so the connection must stay open. The harness then checks for a hang.
  accepted:
    - {expect: silence, for: "${settle}"}
