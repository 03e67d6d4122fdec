endpoints: [udp]
other_servers: [master]
secret_fields: [password]
personal_fields: [players, extra_hex]
varying_fields: [token, duration, split]
settings:
  timeout: {duration: 2s, about: How long a reply may take where a step has no `within`}
  retries: {integer: 4, max: 100, about: How often a request that gets no reply is sent again}
  settle: {duration: 500ms, about: How long a case watches for a reaction that must not come}
  patience: {duration: 20s, about: How long a client may take to report a failure}
  adapter: {choice: ["yes", "no"], about: Whether a spawned client takes operations}
  sample_list: {choice: ["no", "yes"], mock: "yes", about: "Whether the master under test lists exactly the default of `servers`"}
  name: {text: Mock server, about: "Mock server: its name"}
  map: {text: Altis, about: "Mock server: its map"}
  game: {text: Escape from Altis, about: "Mock server: its mission, or the name of its game"}
  version: {text: 2.20.153368, about: "Mock server: its version"}
  game_port: {integer: 2302, max: 65535, about: "Mock server: the game port that it announces"}
  max_players: {integer: 64, max: 255, about: "Mock server: its slots"}
  needs_password: {choice: ["no", "yes"], about: "Mock server: whether it says that joining needs a password"}
  players:
    data: [{name: Alpha 1-1, score: 12, duration: 3605.5}, {name: Bravo 2-3, score: -1, duration: 61.25}]
    about: "Mock server: each player's `name`, `score` and `duration` in seconds"
    schema:
      type: array
      items:
        type: object
        required: [name]
        additionalProperties: false
        properties: {name: {type: string}, score: {type: integer}, duration: {type: number}}
  seed: {integer: 0, about: "Mock server: the seed of its tokens; 0 for a random one"}
  challenge_info: {choice: ["yes", "no"], about: "Mock server: whether an information request needs a token too"}
  split_size: {integer: 1248, min: 16, max: 65000, about: "Mock server: with `split`, the most that a part holds"}
  compress: {choice: ["no", "yes"], about: "Mock server: whether a split reply is bzip2"}
  page_size: {integer: 231, mock: "4", min: 1, max: 231, about: "Mock master: the entries on a page"}
  servers:
    data:
      - {address: "192.0.2.1:2303", region: 3, map: Altis, players: 10, tags: "bt,dt,tcoop,", secure: true}
      - {address: "192.0.2.1:2403", region: 3, map: Tanoa, players: 64, tags: "bt,dt,tkoth,", password: true}
      - {address: "192.0.2.2:40000", region: 0, map: Stratis, players: 0, tags: "bf,df,tcoop,", dedicated: false}
      - {address: "192.0.2.3:2303", region: 1, map: Altis, players: 0, tags: "bf,dt,tzeus,", linux: true}
      - {address: "198.51.100.7:27015", region: 4, app_id: 440, folder: tf, map: ctf_2fort, players: 3, secure: true}
      - {address: "203.0.113.9:27020", region: 5, app_id: 440, folder: tf, map: pl_upward, players: 1, proxy: true}
    about: "Mock master: its list; by default six servers at addresses reserved for examples"
    schema:
      type: array
      maxItems: 10000
      items:
        type: object
        required: [address]
        additionalProperties: false
        properties:
          address: {type: string}
          region: {type: integer, minimum: 0, maximum: 7}
          app_id: {type: integer, minimum: 0, maximum: 4294967295}
          players: &count {type: integer, minimum: 0, maximum: 255}
          max_players: *count
          folder: {type: string}
          map: {type: string}
          name: {type: string}
          version: {type: string}
          tags: {type: string}
          hidden_tags: {type: string}
          dedicated: {type: boolean}
          secure: {type: boolean}
          linux: {type: boolean}
          password: {type: boolean}
          proxy: {type: boolean}
          white: {type: boolean}
profiles:
  arma3:
    like: source
    fields: &fields
      udp:
        type: text
        query: text
        token: hex
        protocol: integer
        name: text
        name_hex: hex
        map: text
        map_hex: hex
        folder: text
        folder_hex: hex
        game: text
        game_hex: hex
        app_id: integer
        players: any
        max_players: integer
        bots: integer
        server_type: text
        environment: text
        visibility: integer
        vac: integer
        mode: integer
        witnesses: integer
        duration: integer
        version: text
        version_hex: hex
        edf: integer
        port: integer
        steam_id: text
        spectator_port: integer
        spectator_name: text
        spectator_name_hex: hex
        keywords: text
        keywords_hex: hex
        game_id: integer
        tags: any
        count: integer
        rules: any
        pages: any
        browser: any
        split: any
        datagram_size: integer
        region: integer
        after: text
        filter: text
        filter_hex: hex
        servers: any
        last: any
        first: text
        cursor: text
        code: integer
        body: text
        body_hex: hex
        extra_hex: hex
        cut: integer
    unsolicited: &unsolicited {server: [legacy]}
    repeatable: &repeatable [info_request, players_request, rules_request, list_request]
    settings:
      split: {choice: ["no", source, sizeless, goldsource], about: "Mock server: the layout of a reply over `split_size`. In profile `source`, the default is `source`"}
      rules: &rules
        data: {}
        about: "Mock server: its text rules, as a mapping. Quote a decimal"
        schema: {type: object, additionalProperties: {type: [string, integer, boolean]}}
      tags:
        data: {}
        about: "Mock server: tags to change by name, where null leaves one out"
        schema: {type: object}
      dlc:
        data: [karts, marksmen, helicopters, zeus, apex, jets, laws_of_war, argo, tac_ops, tanks, contact, enoch, art_of_war]
        about: "Mock server: the names of its DLC; by default all"
        schema: {type: array, items: {type: string}}
      mods:
        data: [{id: 450814997, name: Community Base Addons}, {id: 1227700, creator_dlc: true}, {name: local_tweaks}]
        about: "Mock server: each mod's `name`, `id`, `hash` and `creator_dlc`"
        schema:
          type: array
          items:
            type: object
            additionalProperties: false
            properties: {name: {type: string}, id: {type: integer}, hash: {type: integer}, creator_dlc: {type: boolean}}
      signatures:
        data: [a3, cba_3.18]
        about: "Mock server: the names of its keys"
        schema: {type: array, items: {type: string}}
  source:
    fields: *fields
    unsolicited: *unsolicited
    repeatable: *repeatable
    settings:
      split: {choice: [source, sizeless, goldsource, "no"], about: "Mock server: the layout of a reply over `split_size`"}
      rules: {<<: *rules, data: {mp_timelimit: 30, sv_gravity: 800}}
      folder: {text: tf, about: "Mock server: its game's folder"}
      app_id: {integer: 440, max: 16777215, about: "Mock server: its app id. One over 65535 is only in the game id"}
      keywords: {text: "alltalk,payload", about: "Mock server: its keywords"}
