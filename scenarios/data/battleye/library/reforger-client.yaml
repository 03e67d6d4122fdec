# A client may return the empty reply, or gather the messages that follow it.
vars:
  the_reply: {$one_of: ["", {$contains: the reply}]}
  next_reply: {$one_of: ["", {$contains: the next reply}]}

groups:
  hears:
    - result: {ok: true, value: {$one_of: ["", {$contains: "${text}"}]}}
