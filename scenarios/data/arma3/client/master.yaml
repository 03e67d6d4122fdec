protocol: arma3
tests: client
vars:
  five: [{address: "192.0.2.1:2303"}, {address: "192.0.2.1:2403"}, {address: "192.0.2.2:40000"}, {address: "198.51.100.200:258"}, {address: "203.0.113.9:27020"}]
cases:
  - id: master
    title: "${what}"
    checks: ARMA3-37
    table:
      - {id: one-page, what: "A list is read, and its zero entry is no server", size: 231}
      - {id: three-pages, what: Each page is asked for after the last entry of the one before, size: 2}
      - {id: end-alone, what: A last page of only the zero entry ends the list, size: 5}
    mock: {role: master, servers: "${five}", page_size: "${size}"}
    steps:
      - call: {op: servers, region: 255, filter: \appid\107410}
      - result:
          ok: true
          value: ["192.0.2.1:2303", "192.0.2.1:2403", "192.0.2.2:40000", "198.51.100.200:258", "203.0.113.9:27020"]

  - id: master/empty
    title: A list of only the zero entry is empty
    checks: ARMA3-37
    mock: {role: master, servers: []}
    steps:
      - call: {op: servers, region: 255, filter: \appid\107410}
      - result: {ok: true, value: []}

  - id: master/request
    title: The first request has the region, the zero cursor and the filter
    checks: ARMA3-48
    mock: {role: master}
    steps:
      - call: {op: servers, region: 3, filter: \appid\107410}
      - expect: {type: list_request, region: 3, after: "0.0.0.0:0", filter: {$regex: '(?i)\\(appid\\107410|gamedir\\arma3)'}}
