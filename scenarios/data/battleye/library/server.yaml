vars:
  sequence: 0
  has_output: {$contains: "${output}"}
  ran: {$one_of: [{text: "${has_output}"}, {whole: "${has_output}"}]}
  captured: {type: message, sequence: {$capture: first}, text: {$capture: said}}
  first_message: {}
  by_port: {clients: by_port}
  has_long_command: {long_command: {$not: ""}, long_output: {$not: ""}}
  has_message_command: {message_command: {$not: ""}, message_output: {$not: ""}}

groups:
  bare-login:
    - send: {type: login, password: "${password}"}
    - {expect: {type: login_result, success: true}, checks: BE-6}

  login:
    - rules: [{received: {type: message, sequence: {$capture: told}}, keep: true, reply: {type: ack, sequence: "${told}"}}]
    - do: bare-login

  # The output is in the reply, or in messages before or after an empty one.
  run:
    - send: {type: command, sequence: "${sequence}", text: "${command}"}
    - one_of:
        - expect: {type: reply, sequence: "${sequence}", text: "${has_output}"}
        - expect: {type: reply_part, sequence: "${sequence}", whole: "${has_output}"}
        - [{expect: {type: reply, sequence: "${sequence}", text: ""}}, {expect: {type: message, text: "${has_output}"}}]
        - [{expect: {type: message, text: "${has_output}"}}, {expect: {type: reply, sequence: "${sequence}"}}]

  keep-alive:
    - send: {type: command, sequence: "${sequence}"}
    - expect: {type: reply, sequence: "${sequence}"}

  runs-nothing:
    - do: tolerates-answers
    - send: {type: command, sequence: "${sequence}", text: "${command}"}
    - do: prints-nothing

  tolerates-answers:
    - rules: [{received: {type: {$one_of: [reply, login_result]}, $not: "${ran}"}, drop: true}]

  prints-nothing:
    - {expect: silence, for: "${settle}", without: "${ran}"}

  # Logs in, and acknowledges nothing. The message may overtake the result.
  hear-a-message:
    - send: {type: login, password: "${password}"}
    - one_of:
        - - expect: {type: login_result, success: true}
          - one_of:
              - [{expect: "${captured}"}, {check: "${first_message}"}]
              - [{expect: silence, for: "${timeout}"}, {skip: the server sends no message after a login}]
        - [{expect: "${captured}"}, {check: "${first_message}"}, {expect: {type: login_result, success: true}}]
