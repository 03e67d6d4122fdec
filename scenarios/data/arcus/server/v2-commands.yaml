protocol: arcus
tests: server
profile: v2
cases:
  - id: accepts
    title: "The game accepts ${what}"
    checks: ARCUS-27
    table:
      - id: host-information
        what: host information
        message: {type: host_information, payload: {id: 101, serverId: 202, serverName: host-a}}
      - {id: host-information-empty, what: host information with no payload, message: {type: host_information}}
      - id: instance-information
        what: instance information
        message: {type: instance_information, payload: {fleetId: fleet-1, hostId: 101, isVirtual: false}}
      - {id: instance-information-empty, what: "instance information that is `{}`", message: {type: instance_information, payload: {}}}
      - id: host-information-all-types
        what: host information with values of every JSON type
        message: {type: host_information, payload: {id: 1, load: 0.5, rack: null, up: true, ips: [{v: 4}], big: 4294967296}}
    steps:
      - do: handshake
      - send: ${message}
      - do: accepted

  - id: accepts/custom-command
    title: The game accepts a custom command
    checks: ARCUS-27
    disruptive: true
    steps:
      - do: handshake
      - send: {type: custom_command, payload: {data: [{key: command, value: announce}, {key: argument, value: "1"}]}}
      - do: accepted

  - id: allocated/status
    title: An online game reports status 5 once it is allocated
    checks: ARCUS-45
    disruptive: true
    fresh: true
    steps:
      - do: handshake
      - expect: {type: instance_status, payload: {status: 4}}
      - send: {type: allocated, payload: {data: [{key: players, value: "2"}, {key: duration, value: "1"}]}}
      - expect: {type: instance_status, payload: {status: 5}}

  - id: accepts/allocated
    title: The game accepts an allocation, and a second one
    checks: ARCUS-27
    disruptive: true
    steps:
      - do: handshake
      - do: allocate
        times: 2

  - id: odd-pairs
    title: "The game survives ${what}"
    checks: ARCUS-44
    disruptive: true
    table:
      - {id: not-a-number, what: an allocation whose `players` is not a number, type: allocated, data: [{key: players, value: many}, {key: duration, value: "1"}]}
      - {id: unknown-keys, what: an allocation with keys that it does not know, type: allocated, data: [{key: region, value: eu}, {key: "", value: ""}]}
      - {id: no-pairs, what: an allocation with no pairs, type: allocated, data: []}
      - {id: not-pairs, what: metadata whose items are not pairs, type: metadata, data: [1, text, null, {key: 5}]}
      - {id: unknown-command, what: a custom command that it does not know, type: custom_command, data: [{key: command, value: "?"}, {key: argument, value: x}]}
    steps:
      - do: handshake
      - send: {type: "${type}", payload: {data: "${data}"}}
        invalid: true
      - do: shrugs

  - id: bad-value
    title: "The game closes on, or ignores, ${what}"
    checks: ARCUS-30
    # A game that wrongly obeys one of these stops, which fails the case.
    disruptive: true
    table:
      - {id: timeout-missing, what: a soft stop with no timeout, payload: {reason: patch}}
      - {id: timeout-text, what: a soft stop whose timeout is text, payload: {timeout: "86400"}}
      - {id: timeout-over-int32, what: a soft stop whose timeout is beyond 32 bits, payload: {timeout: 2147483648}}
    steps:
      - do: handshake
      - send: {type: soft_stop, payload: "${payload}"}
        invalid: true
      - do: shrugs

  - id: scalar-root
    title: "The game survives `${type}` whose payload is a number"
    checks: ARCUS-37
    disruptive: true
    table:
      - {id: soft-stop, type: soft_stop}
      - {id: allocated, type: allocated}
      - {id: custom-command, type: custom_command}
      - {id: host-information, type: host_information}
    steps:
      - do: handshake
      - send: {type: "${type}", payload: 5}
        invalid: true
      - do: shrugs

  - id: soft-stop
    title: "The game accepts a soft stop ${what}"
    checks: ${checks}
    stops: true
    table:
      - {id: distant, checks: ARCUS-27, what: with a day to spare, payload: {timeout: 86400}}
      - {id: extra-key, checks: ARCUS-27, what: with a key beside `timeout`, payload: {reason: patch, timeout: 86400}}
      - {id: no-deadline, checks: ARCUS-42, what: with no deadline, payload: {timeout: 0}}
    steps:
      - do: handshake
      - send: {type: soft_stop, payload: "${payload}"}
      # An empty game may stop at once.
      - one_of:
          - {expect: silence, for: "${settle}"}
          - [{expect: close}, {expect: exit}]

  - id: soft-stop/in-time
    title: The game exits before the deadline of a soft stop
    checks: ARCUS-43
    stops: true
    steps:
      - do: handshake
      - send: {type: soft_stop, payload: {timeout: 3}}
      - {expect: exit, timer: 3s, within: 500ms}

groups:
  allocate:
    - send: {type: allocated, payload: {data: [{key: players, value: "2"}, {key: duration, value: "1"}]}}
    - do: accepted
