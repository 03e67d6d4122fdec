protocol: rcon
tests: server
cases:
  - id: login/good-key
    title: A good key is answered with a well-formed AUTH
    checks: [RCON-6, RCON-1, RCON-2, RCON-5, RCON-28]
    steps:
      - do: login

  - id: login/again
    title: "The key works again after the client ${what}"
    checks: RCON-6
    table:
      - {id: after-fin, what: has closed, how: fin}
      - {id: after-reset, what: has reset, how: reset}
    steps:
      - do: login
      - close: ${how}
      - wait: 300ms
      - connect: new
      - do: login

  - id: login/limited-key
    title: A key with fewer permissions logs in too
    checks: RCON-6
    requires: {limited_key: {$not: ""}}
    steps:
      - send: {type: auth, key: "${limited_key}"}
      - expect: {type: auth}

  - id: bad-key
    title: "ERR answers ${what}"
    checks: RCON-7
    disruptive: true
    table:
      - {id: other, what: an unrelated key, guess: zzqx-0000-zzqx}
      - {id: empty, what: an AUTH with no key, guess: ""}
      - {id: truncated, what: the key without its last character, guess: "${password.truncated}"}
      - {id: last-changed, what: the key with another last character, guess: "${password.last_changed}"}
      - {id: other-case, what: the key in the other letter case, guess: "${password.other_case}"}
      - {id: transposed, what: the key with two characters swapped, guess: "${password.transposed}"}
      - {id: suffix, what: the key with more after it, guess: "${password}x"}
      - {id: prefix, what: the key with more before it, guess: "x${password}"}
    steps:
      - send: {type: auth, key: "${guess}"}
      - expect: {type: err}
      - rules: [{received: {type: err}, drop: true}]
      - one_of:
          - {expect: close}
          - {expect: silence, for: "${settle}"}

  - id: bad-key/explained
    title: The ERR for a bad key says why
    checks: RCON-13
    disruptive: true
    steps:
      - send: {type: auth, key: zzqx-0000-zzqx}
      - {expect: {type: err}, checks: RCON-7}

  - id: no-login
    title: "A command does not run ${what}"
    checks: RCON-8
    disruptive: true
    requires: {command: {$not: ""}, output: {$not: ""}}
    table:
      - {id: before, what: before a login, first: []}
      - {id: after-bad-key, what: behind a bad key, first: [{type: auth, key: zzqx-0000-zzqx}]}
      - {id: after-ping, what: behind a PING and a PONG, first: [{type: ping}, {type: pong}]}
    steps:
      - {do: watch, as: admin}
      - {rules: [{received: {type: err}, drop: true}], as: stranger}
      - {send: {$join: ["${first}", [{type: cmd, text: "${command}"}]]}, as: stranger}
      - one_of:
          - {expect: silence, for: "${settle}", without: "${ran}", as: stranger}
          - {expect: close, as: stranger}
      - {do: saw-nothing-run, as: admin}

  - id: no-login/no-log
    title: A client that has not logged in hears nothing of the log
    checks: RCON-15
    requires: {command: {$not: ""}}
    steps:
      - {do: login, as: admin}
      - {connect: new, as: stranger}
      - {send: {type: cmd, text: "${command}"}, as: admin}
      - one_of:
          - {expect: silence, for: "${settle}", without: {type: log}, as: stranger}
          - {expect: close, as: stranger}

  - id: no-login/no-log-after-bad-key
    title: A client whose key was refused hears nothing of the log
    checks: RCON-15
    disruptive: true
    requires: {command: {$not: ""}}
    steps:
      - {do: login, as: admin}
      - {rules: [{received: {type: err}, drop: true}], as: stranger}
      - {send: {type: auth, key: zzqx-0000-zzqx}, as: stranger}
      - wait: 100ms
      - {send: {type: cmd, text: "${command}"}, as: admin}
      - one_of:
          - {expect: silence, for: "${settle}", without: {type: log}, as: stranger}
          - {expect: close, as: stranger}

  - id: no-login/malformed
    title: "ERR answers ${what} before a login too"
    checks: RCON-11
    disruptive: true
    table:
      - {id: prefix, what: a wrong prefix, raw: "XCON 1 AUTH ${password}"}
      - {id: no-type, what: a message with no type, raw: RCON 1}
    steps:
      - {send: {raw: "${raw}"}, invalid: true}
      - expect: {type: err}

  - id: other-version/login
    title: A good key in a message of version 2 does not log in
    checks: RCON-30
    disruptive: true
    steps:
      - {send: {type: auth, version: 2, key: "${password}"}, invalid: true}
      - one_of:
          - {expect: {type: err}}
          - {expect: close}
          - {expect: silence, for: "${settle}"}

  - id: other-version/command
    title: A command in a message of version 2 does not run
    checks: RCON-30
    disruptive: true
    requires: {command: {$not: ""}, output: {$not: ""}}
    steps:
      - do: watch
      - rules: [{received: {type: err}, drop: true}]
      - {send: {type: cmd, version: 2, text: "${command}"}, invalid: true}
      - one_of:
          - {expect: silence, for: "${settle}", without: "${ran}"}
          - {expect: close}
