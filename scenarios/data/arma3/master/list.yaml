protocol: arma3
tests: master
cases:
  - id: page/form
    title: A page has the header and whole entries
    checks: [ARMA3-34, ARMA3-38]
    steps:
      - do: first-page

  - id: page/ports
    title: Ports are big-endian, and one over 32767 has no sign
    checks: ARMA3-34
    requires: {sample_list: "yes"}
    steps:
      - {do: lists, with: {filter: \map\Stratis, listed: ["192.0.2.2:40000"]}}

  - id: paging/end
    title: A list that selects nothing is the zero entry alone
    checks: ARMA3-35
    steps:
      - send: {type: list_request, filter: \map\netconform-no-such-map}
      - expect: {type: server_list}
      - {skip: the master does not filter by map, unless: {servers: []}}
      - check: {last: true}

  - id: paging/continues
    title: A page that does not end the list is followed by other servers
    checks: ARMA3-35
    disruptive: true
    steps:
      - send: {type: list_request}
      - one_of:
          - expect: {type: server_list, last: true}
          - - expect: {type: server_list, first: {$capture: first}, cursor: {$capture: cursor}}
            - send: {type: list_request, after: "${cursor}"}
            - expect: {type: server_list, servers: {$each: {$not: {$one_of: ["${first}", "${cursor}"]}}}}

  - id: paging/whole-list
    title: The list ends after its last server
    checks: ARMA3-35
    disruptive: true
    requires: {sample_list: "yes"}
    steps:
      - send: {type: list_request}
      - one_of:
          - expect: {type: server_list, last: true, servers: {$len: 6}}
          - - expect: {type: server_list, last: false, cursor: {$capture: cursor}}
            - send: {type: list_request, after: "${cursor}"}
            - expect: {type: server_list, last: true}

  - id: paging/restart
    title: The zero cursor starts the list again on the same socket
    checks: ARMA3-35
    disruptive: true
    requires: {sample_list: "yes"}
    steps:
      - do: first-page
      - {skip: the list is empty, unless: {servers: {$capture: page}, first: {$absent: false}}}
      - send: {type: list_request}
      - expect: {type: server_list, servers: "${page}"}

  # These hold whatever the master lists.
  - id: filter/contradiction
    title: "`${filter}` selects nothing"
    checks: ARMA3-36
    table:
      - {id: no-such-map, filter: \map\netconform-no-such-map}
      - {id: no-such-folder, filter: \gamedir\netconform-no-such-folder}
      - {id: app-and-not, filter: \appid\107410\napp\107410}
      - {id: empty-and-not, filter: \empty\1\noplayers\1}
      - {id: nor-itself, filter: \appid\107410\nor\1\appid\107410}
      - {id: nand-itself, filter: \appid\107410\nand\1\appid\107410}
    steps:
      - {do: lists, with: {listed: []}}

  - id: region
    title: Region 0 is a region, not everywhere
    checks: ARMA3-36
    requires: {sample_list: "yes"}
    steps:
      - send: {type: list_request, region: 0}
      - expect: {type: server_list, servers: ["192.0.2.2:40000"]}

  - id: filter
    title: "`${filter}` selects its one server"
    checks: ARMA3-36
    requires: {sample_list: "yes"}
    table:
      - {id: appid, filter: \appid\440\proxy\1, address: "203.0.113.9:27020"}
      - {id: napp, filter: \napp\107410\secure\1, address: "198.51.100.7:27015"}
      - {id: gamedir, filter: \gamedir\Arma3\secure\1, address: "192.0.2.1:2303"}
      - {id: map, filter: \map\Tanoa, address: "192.0.2.1:2403"}
      - {id: dedicated, filter: \dedicated\1\noplayers\1, address: "192.0.2.3:2303"}
      - {id: linux, filter: \linux\1, address: "192.0.2.3:2303"}
      - {id: password, filter: \password\0\gametype\bt, address: "192.0.2.1:2303"}
      - {id: not-empty, filter: \empty\1\map\Altis, address: "192.0.2.1:2303"}
      - {id: not-full, filter: \full\1\gametype\bt, address: "192.0.2.1:2303"}
      - {id: all-tags, filter: "\\gametype\\bf,dt", address: "192.0.2.3:2303"}
      - {id: nor, filter: \nor\2\appid\440\dedicated\1, address: "192.0.2.2:40000"}
      - {id: nand, filter: \map\Altis\nand\2\appid\107410\linux\1, address: "192.0.2.1:2303"}
    steps:
      - {do: lists, with: {listed: ["${address}"]}}
