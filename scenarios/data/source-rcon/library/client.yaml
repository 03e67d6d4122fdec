vars:
  usual_lead: ${lead}
  lead_pause: 0s
  joins: SRCON-25
  # The game without the quirks that depend on timing, which have cases of their own.
  steady_game: {lead: "${usual_lead}", whole_reads: "no", next_frame: "no", chatter_interval: 1h, long_command: long}
  verdict_apart: {sending: {type: verdict}, delay: "${lead_pause}"}
  text: the reply

groups:
  login:
    - call: {op: login}
    - {expect: {type: auth, password: "${password}"}, checks: SRCON-19}
    - {result: {ok: true}, checks: SRCON-20}

  ask:
    - call: {op: command, text: "echo ${text}"}
    - result: {ok: true, value: "${text}"}

  ask-long:
    - call: {op: command, text: long}
    - result: {ok: true, value: "${text}"}

  # An error is honest. Only a wrong text is not.
  ask-or-fail:
    - call: {op: command, text: "echo ${text}"}
    - {result: {$one_of: [{ok: false}, {ok: true, value: "${text}"}]}, within: "${patience}"}

  # So that a client that cannot run any command is not blamed for what the case is about.
  warm-up:
    - do: login
    - call: {op: command, text: echo a first reply}
    - {expect: {type: command, body: echo a first reply}, checks: SRCON-36}
    - {result: {ok: true, value: a first reply}, checks: SRCON-36}

  # What is left over from one reply shows only in the next.
  still-in-step:
    - {do: ask, with: {text: the next reply}, checks: SRCON-26}
