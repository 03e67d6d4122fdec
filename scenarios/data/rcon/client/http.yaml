protocol: rcon
tests: client
via: http
cases:
  - id: http/request
    title: "A call ${what} has the command in its path and the key in `key`"
    checks: RCON-27
    table:
      - {id: plain, what: without arguments, line: status, name: status, query: {key: "${password}"}}
      - {id: arguments, what: with arguments, line: teleport -from=a -to=b, name: teleport, query: {key: "${password}", from: a, to: b}}
      - {id: escaped, what: with punctuation in an argument, line: "say -text=a&b=ü%", name: say, query: {key: "${password}", text: "a&b=ü%"}}
    steps:
      - call: {op: command, text: "${line}"}
      - expect: {type: call, command: "${name}", query: "${query}"}
      - send: {json: {Success: true, Output: done}}

  - id: http/result
    title: "${what}"
    checks: RCON-27
    table:
      - id: output
        what: The output of a command that ran is its result
        response: {json: {Success: true, Output: "two\nlines ü"}}
        outcome: {ok: true, value: "two\nlines ü"}
      - id: extra-members
        what: Further members do not matter
        response: {json: {Took: 3, Success: true, Output: "", Error: ""}}
        outcome: {ok: true, value: ""}
      - id: refused
        what: "`Success` false with status 200 is a failure"
        response: {status: 200, json: {Success: false, Error: Bad Key}}
        outcome: {ok: false}
      - id: refused-403
        what: "`Success` false with status 403 is a failure"
        response: {status: 403, json: {Success: false, Error: Bad Key}}
        outcome: {ok: false}
    steps:
      - call: {op: command, text: status}
      - expect: {type: call}
      - send: ${response}
      - result: ${outcome}
      - call: {op: command, text: status}
      - expect: {type: call}
      - send: {json: {Success: true, Output: the second reply}}
      - result: {ok: true, value: the second reply}
