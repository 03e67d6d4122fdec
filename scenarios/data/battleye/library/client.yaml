vars:
  # A message follows each reply and a sequence may repeat, so that only the cases about those fail for them.
  forgiving_game: {log_commands: "yes", repeats: run, resend_interval: 1h, long_command: long}
  text: the reply
  the_reply: the reply
  next_reply: the next reply
  request: {type: command, text: echo the reply, sequence: {$capture: sequence}}

groups:
  login:
    - call: {op: login}
    - {expect: {type: login, password: "${password}"}, checks: BE-19}
    - {result: {ok: true}, checks: BE-19}

  ask:
    - call: {op: command, text: "echo ${text}"}
    - do: hears

  hears:
    - result: {ok: true, value: "${text}"}

  # So that a client that cannot run any command is not blamed for what the case is about.
  warm-up:
    - do: login
    - {do: ask, with: {text: a first reply}, checks: BE-33}

  # What is left over from one reply shows only in the next.
  still-in-step:
    - {do: ask, with: {text: the next reply}}

  # After a failure, a client may have given up its login.
  next-or-fail:
    - call: {op: command, text: echo the next reply}
    - result: {$one_of: [{ok: false}, {value: "${next_reply}"}]}
      within: ${patience}

  # An error is honest only if the client did not ask again, since that was answered.
  accepts-or-reports:
    - one_of:
        - {result: {ok: true, value: "${the_reply}"}, within: "${patience}"}
        - - {result: {ok: false}, within: "${patience}"}
          - {expect: silence, for: 1ms, without: {type: command, text: echo the reply}}

  ask-and-listen:
    - {do: ask, checks: BE-33}
    - call: {op: log}
    - result: {ok: true, value: {$contains: echo the reply}}
