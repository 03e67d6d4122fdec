endpoints: [http]
# A server may count its queue, and pick its matches, across categories.
exclusive: true
secret_fields: [password, token, key, cookie, authorization]
personal_fields: [creator, players, playersA, playersB, sideA, sideB, userId, additionalUserIds]
varying_fields: [creator, players, playersA, playersB, sideA, sideB, Players, ETA, MatchConfiguration, gameMode]
usual_profile: rebirth
settings:
  accounts:
    data: []
    about: "Accounts for cases to reuse, where the server does not take any text as a ticket"
    schema:
      type: array
      items:
        type: object
        additionalProperties: false
        properties: {id: {type: string}, token: {type: string}, cookie: {type: string}, headers: {type: object, additionalProperties: {type: string}}}
        anyOf: [{required: [token]}, {required: [id, cookie]}, {required: [id, headers]}]
  adapter: {choice: ["yes", "no"], about: Whether a spawned client takes operations}
  timeout: {duration: 5s, about: "How long a reply, or the polling for a match, may take"}
  max_body: {integer: 4194304, max: 16777216, about: "The largest body that netconform reads, in bytes"}
  regions: {data: [EU], schema: {type: array, items: {type: string}}, about: "Mock server: its regions"}
  expiry: {duration: 30s, about: "Mock server: how long a silent queued player, a silent host and an unregistered match last"}
  bot_host_after: {integer: 0, max: 1000, about: "Mock server: after this many polls a bot hosts for a runner; 0 for never"}
  max_players: {integer: 100000, min: 1, max: 10000000, about: "Mock server: the most accounts"}
  max_queued: {integer: 100000, max: 10000000, about: "Mock server: the most players waiting in a category. A further join gets 429"}
  max_matches: {integer: 10000, min: 1, max: 1000000, about: "Mock server: the most matches, ended ones of the last minute included"}
  seed: {integer: 0, about: "Mock server: the seed of its ids and keys; 0 for a random one"}
  side: {choice: [none, A, B], about: "Mock client: play one match on this side by itself; with `none`, wait for operations"}
  password: {text: "", about: "Mock client: its login ticket; by default a random one"}
  category: {text: Steam-te-18f25613-36778-ue4-374f864b, about: "Mock client: the game's build"}
  match_time: {duration: 10m, about: "Mock client: how long it stays in a match"}
profiles:
  documented:
    fields: &fields
      http: {type: text, params: any, match: any, queue: any, session_settings: any}
    same_schema: &same {poll: join, matched: match}
    settings:
      file_route: {text: /api/v1/file, about: Where files are}
      upload_method: {choice: [PUT, POST], about: The method that stores a file}
      create_method: {choice: [PUT, POST], about: "The method of `match/create`"}
      private_matches: {choice: [create, invite], about: "How a private match comes about"}
  rebirth:
    like: documented
    fields: *fields
    same_schema: *same
    settings:
      file_route: {text: /file, about: Where files are}
      upload_method: {choice: [POST, PUT], about: The method that stores a file}
      create_method: {choice: [POST, PUT], about: "The method of `match/create`"}
      private_matches: {choice: [invite, create], about: "How a private match comes about"}
