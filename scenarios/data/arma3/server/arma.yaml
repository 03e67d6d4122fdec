protocol: arma3
tests: server
profile: arma3
cases:
  - id: identity
    title: "${what}"
    checks: "${requirement}"
    table:
      - {id: protocol, what: The protocol is 17, requirement: ARMA3-10, fields: {protocol: 17}}
      - {id: folder, what: The folder is Arma3, requirement: ARMA3-10, fields: {folder: Arma3}}
      - {id: game-id, what: There is a game id of 107410, requirement: ARMA3-10, fields: {game_id: 107410}}
      - {id: app-id, what: "The 16-bit app id is 0, not 107410 wrapped", requirement: ARMA3-39, fields: {app_id: 0}}
      - {id: optional-fields, what: "There are a port, a Steam id, keywords and a game id", requirement: ARMA3-39, fields: {edf: 177}}
    steps:
      - {do: ask, with: {what: info}}
      - check: "${fields}"

  - id: sizes
    title: The name, mission, map, folder and tags are within their limits
    checks: ARMA3-11
    steps:
      - {do: ask, with: {what: info}}

  - id: tags/commas
    title: There are tags, separated by commas
    checks: ARMA3-12
    steps:
      - {do: ask, with: {what: info}}
      - check: {keywords: {$contains: ","}}

  - id: tags/last-comma
    title: A comma follows the last tag
    checks: ARMA3-40
    steps:
      - {do: ask, with: {what: info}}

  - id: tags/forms
    title: Each known tag has its form, and the required version is the server's
    checks: ARMA3-13
    steps:
      - {do: ask, with: {what: info}}

  - id: tags/agree
    title: "The tag `${id}` agrees with the rest of the information"
    checks: ARMA3-13
    table:
      - id: dedicated
        either: [{server_type: d, tags: {dedicated: true}}, {server_type: {$not: d}, tags: {dedicated: false}}]
        present: {dedicated: {$absent: false}}
      - id: platform
        either: [{environment: w, tags: {platform: windows}}, {environment: {$not: w}, tags: {platform: {$not: windows}}}]
        present: {platform: {$absent: false}}
    steps:
      - {do: ask, with: {what: info}}
      - {skip: the server does not send this tag, unless: {tags: "${present}"}}
      - check: {$one_of: "${either}"}

  - id: tags/agree/difficulty
    title: The tag `difficulty` is the level in the pages
    checks: ARMA3-13
    steps:
      - do: pages
      - {skip: the pages end before the difficulty, unless: {browser: {difficulty: {level: {$capture: level}}}}}
      - {do: ask, with: {what: info}}
      - {skip: no mission is running, unless: {tags: {difficulty: {$gte: 0}}}}
      - check: {tags: {difficulty: "${level}"}}

  - id: pages
    title: "${what}"
    checks: "${requirement}"
    table:
      - {id: numbers, what: The pages are numbered from 1 to their total, requirement: ARMA3-15}
      - {id: size, what: No page has over 127 bytes, requirement: ARMA3-16}
      - {id: full, what: Every page but the last is full, requirement: ARMA3-41}
      - {id: escapes, what: "Every 00, 01 and ff is escaped", requirement: ARMA3-17}
      - {id: message, what: "The DLC, mods and signatures use up the message exactly", requirement: ARMA3-18}
    steps:
      - do: pages
