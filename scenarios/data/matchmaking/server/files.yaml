protocol: matchmaking
tests: server
disruptive: true
vars:
  name: v1/${unique}/arena
  bytes: "00 01 7f 80 ff 0d 0a"
cases:
  - id: files/route
    title: A file can be stored and fetched on the profile's route
    checks: MM-20
    steps:
      - do: login
      - do: upload
      - do: download

  - id: files/bytes
    title: "${what} reaches a runner unchanged"
    checks: MM-19
    table:
      - {id: binary, what: A file that is not text, bytes: "00 01 7f 80 fe ff c3 28"}
      - {id: line-ends, what: A file of line ends and spaces, bytes: "20 0d 0a 0a 0d 20 0a"}
      - {id: markup, what: A file that looks like markup, bytes: "3c 62 3e 26 22 3c 2f 62 3e"}
      - {id: large, what: A file of a megabyte, bytes: {$repeat: "00ff8001", times: 262144}}
    steps:
      - {do: open-match, as: host}
      - {do: upload, as: host}
      - do: take-seat
      - do: download
      - check: {body_hex: "${bytes}"}

  - id: files/two-seeds
    title: Each seed keeps its own file
    checks: MM-19
    steps:
      - do: login
      - do: upload
      - {do: upload, with: {name: "v1/other${unique}/arena", bytes: "ee ee"}}
      - do: download
      - check: {body_hex: "${bytes}"}

  - id: files/content-type
    title: A file is served as a stream of octets
    checks: MM-33
    steps:
      - do: login
      - do: upload
      - do: download
      - check: {headers: {content-type: {$regex: "(?i)^application/octet-stream"}}}

  - id: files/similar-paths
    title: Two paths that differ only in where their slashes are name two files
    checks: MM-33
    steps:
      - do: login
      - {do: upload, with: {name: "v1/${unique}_2/arena"}}
      - {do: upload, with: {name: "v1/${unique}/2_arena", bytes: "ee ee"}}
      - {do: download, with: {name: "v1/${unique}_2/arena"}}
      - check: {body_hex: "${bytes}"}

groups:
  upload:
    - send: {method: "${upload_method}", path: "${file_route}/${name}", body_hex: "${bytes}"}
    - {expect: "${ok}", checks: MM-20}
  download:
    - send: {path: "${file_route}/${name}"}
    - {expect: "${ok}", checks: MM-20}
