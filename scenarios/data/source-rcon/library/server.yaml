vars:
  request_id: 2
  ran: {type: response, body: {$contains: "${output}"}}
  has_command: {command: {$not: ""}, output: {$not: ""}}
  has_long_command: {long_command: {$not: ""}, long_output: {$not: ""}}
  has_echo_command: {echo_command: {$not: ""}}
  # Some games push these at any time, and no case is about them.
  drop_chatter: {received: {type: {$one_of: [event, keep_alive, unknown]}}, drop: true}

groups:
  login:
    - send: {type: auth, id: 1, password: "${password}"}
    - {expect: {type: verdict, id: {$not: -1}}, checks: SRCON-3}

  run:
    - send: {type: command, id: "${request_id}", body: "${command}"}
    - {expect: "${ran}", join: body}

  echo:
    - send: {type: command, id: "${request_id}", body: "${echo_command} ${text}"}
    - {expect: {type: response, body: {$contains: "${text}"}}, join: body}

  # A server may refuse, answer with nothing, close, or do none of these.
  runs-nothing:
    - rules: [{received: {type: verdict}, drop: true}]
    - {send: {type: command, id: "${request_id}", body: "${command}"}, invalid: true}
    - do: prints-nothing

  prints-nothing:
    - one_of:
        - {expect: silence, for: "${settle}", without: "${ran}"}
        - expect: close
