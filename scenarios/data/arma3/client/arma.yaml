protocol: arma3
tests: client
profile: arma3
vars:
  cba: {id: 450814997, name: Community Base Addons}
  long_keys: [{$repeat: k, times: 100}, {$repeat: l, times: 100}, {$repeat: m, times: 100}]
cases:
  - id: tags
    title: "${what}"
    checks: "${requirement}"
    table:
      - {id: usual, what: The document's example is read, requirement: ARMA3-28, sent: "bt,r120,n0,s1,i2,mf,lf,vt,dt,ttdm,g65545,c0-52,pw,", value: {b: t, r: "120", t: tdm, c: 0-52, p: w}}
      - {id: other-order, what: Tags are read in any order, requirement: ARMA3-28, sent: "pw,s7,f0,c14-50,bf,", value: {b: f, s: "7", f: "0"}}
      - {id: no-mission, what: A difficulty of -1 and a missing game type are accepted, requirement: ARMA3-28, sent: "bt,s1,i-1,dt,", value: {i: "-1", d: t, t: {$absent: true}}}
      - {id: negative-position, what: Both coordinates may be negative, requirement: ARMA3-28, sent: "c-79--42,pw,", value: {c: -79--42, p: w}}
      - {id: unknown-letter, what: An unknown letter is kept, requirement: ARMA3-43, sent: "bt,z9,dt,", value: {z: "9", d: t}}
    mock: {}
    rules: [{sending: {type: info}, patch: {tags: null, keywords: "${sent}"}}]
    steps:
      - {do: reads, with: {op: tags}}

  - id: pages/bytes
    title: A page's bytes are handed over as they are, though they are not UTF-8
    checks: ARMA3-29
    mock: {dlc: [], mods: [], signatures: [a3], rules: {}, tags: {difficulty: 2}}
    steps:
      - {do: reads, with: {op: pages, value: [030102010201028a010101020101026133]}}

  - id: mods
    title: "${what}"
    checks: "${requirement}"
    table:
      - {id: usual, what: Mods and signatures are read, requirement: ARMA3-30, browser: {mods: ["${cba}"], signatures: [a3, cba]}, value: {mods: ["${cba}"], signatures: [a3, cba]}}
      - {id: no-dlc, what: No DLC flag means no hash, requirement: ARMA3-30, browser: {dlc: [], mods: ["${cba}"]}, value: {mods: ["${cba}"]}}
      - {id: some-dlc, what: There is a hash for each set flag alone, requirement: ARMA3-30, browser: {dlc: [{name: karts, hash: 7}, {name: apex, hash: 9}], mods: ["${cba}"]}, value: {mods: ["${cba}"]}}
      - {id: local, what: A local mod's id is one byte, requirement: ARMA3-30, browser: {mods: [{name: local}, "${cba}"]}, value: {mods: [{id: 0, name: local}, "${cba}"]}}
      - {id: creator-dlc, what: A Creator DLC has a flag beside its id's length, requirement: ARMA3-30, browser: {mods: [{id: 1227700, creator_dlc: true}, "${cba}"]}, value: {mods: [{id: 1227700}, "${cba}"]}}
      - {id: one-short-signature, what: "The bytes 01 01 02 are a count of 1 and a length of 2", requirement: ARMA3-29, browser: {mods: [], signatures: [a3]}, value: {signatures: [a3]}}
      - {id: escapes-in-an-id, what: "An id that holds 01 03, 00 and ff is unescaped in one pass", requirement: ARMA3-29, browser: {mods: [{id: 0xff000301, name: odd}]}, value: {mods: [{id: 4278190849, name: odd}]}}
      - {id: version-2, what: Version 2 has the same layout, requirement: ARMA3-45, browser: {version: 2, mods: ["${cba}"]}, value: {mods: ["${cba}"]}}
      - {id: unknown-dlc, what: An unknown DLC flag has a hash too, requirement: ARMA3-45, browser: {dlc: [{name: karts, hash: 7}, {bit: 14, hash: 9}], mods: ["${cba}"]}, value: {mods: ["${cba}"]}}
      - {id: overflow-flag, what: An overflow flag is accepted, requirement: ARMA3-45, browser: {overflow: 8, mods: ["${cba}"]}, value: {mods: ["${cba}"]}}
    mock: {signatures: [a3, cba]}
    rules: [{sending: {type: rules}, patch: {browser: "${browser}"}}]
    steps:
      - {do: reads, with: {op: mods}}

  - id: mods/pages
    title: "${what}"
    checks: "${requirement}"
    table:
      - {id: several, what: Three pages are joined, requirement: ARMA3-29, pages: {size: 127}}
      - {id: reversed, what: Pages are sorted by number, requirement: ARMA3-44, pages: {order: [3, 2, 1]}}
      # The overflow byte is 00, so its escape lies on bytes 1 and 2.
      - {id: parted-escape, what: An escape pair may lie across two pages, requirement: ARMA3-44, pages: {size: 2}}
    mock: {dlc: [], mods: [], signatures: "${long_keys}"}
    rules: [{sending: {type: rules}, patch: {pages: "${pages}"}}]
    steps:
      - {do: reads, with: {op: mods, value: {signatures: "${long_keys}"}}}

  - id: broken/missing-page
    title: Rules that lack a page give an error
    checks: ARMA3-33
    disruptive: true
    mock: {dlc: [], mods: [], signatures: "${long_keys}"}
    rules: [{sending: {type: rules}, patch: {pages: {order: [1, 3]}}}]
    steps:
      - {do: refuses, with: {op: mods}}
