endpoints: [tcp, http]
# Every client hears the output of every other's commands.
exclusive: true
secret_fields: [password, key]
personal_fields: [log.text, raw, raw_hex, Output]
mistaken_for:
  source-rcon: Minecraft, Counter-Strike, Factorio and most other games
  battleye: Arma and DayZ
settings:
  password: {text: LetMeIn42, about: "A key that may run every command that the settings name"}
  command: {text: "", mock: status, about: A harmless command without arguments. Its cases are skipped while it is unset}
  output: {text: "", mock: "players: 3", about: "Text that `command` prints, and that nothing else in the log does"}
  alias: {text: "", mock: st, about: "Another name of `command`"}
  echo_command: {text: "", mock: echo, about: A harmless command that prints its argument}
  echo_argument: {text: text, about: The name of that argument}
  limited_key: {text: "", mock: guest-5e1f, about: "A good key that may not run `command`"}
  method: {choice: [GET, POST], about: The method of HTTP calls}
  pings: {choice: [unknown, known], mock: known, about: "Whether the server's timers are `ping_interval` and `pong_limit`"}
  ping_interval: {duration: 30s, about: The time until the server sends PING}
  pong_limit: {duration: 10s, about: How long the server then waits for PONG}
  adapter: {choice: ["yes", "no"], about: Whether a spawned client takes operations}
  timeout: {duration: 5s, about: How long a reply may take where a step has no `within`}
  settle: {duration: 1s, about: How long a case watches for a reaction that must not come}
  missing_nul: {choice: [wait, pause], about: "Mock server: `pause` takes 100 ms of quiet as the end of a message"}
  max_message: {integer: 65536, max: 16777216, about: "The longest message that netconform reads from a client, in bytes"}
  max_body: {integer: 16777216, max: 16777216, about: "The largest HTTP body that netconform reads, in bytes"}
  keys:
    data: []
    about: "Mock server: further keys, each with the commands that it may run"
    schema:
      type: array
      items:
        type: object
        required: [key, commands]
        additionalProperties: false
        properties: {key: {type: string, minLength: 1}, commands: {type: array, items: {type: string}}}
  commands:
    data:
      - {name: status, aliases: [st], output: "players: 3\nmap: Devtest"}
      - {name: echo, arguments: [text], output: "{text}"}
      - {name: teleport, aliases: [tp], arguments: [from, to], output: "Teleported {from} to {to}"}
    about: "Mock server: its commands; by default `status`, `echo` and `teleport`"
    schema:
      type: array
      items:
        type: object
        required: [name]
        additionalProperties: false
        properties:
          name: {type: string, pattern: '^\S+$'}
          aliases: {type: array, items: {type: string, pattern: '^\S+$'}}
          arguments: {type: array, items: {type: string, pattern: '^[^\s=]+$'}}
          output: {type: string}
profiles:
  documented:
    fields:
      tcp: {type: text, version: any, key: text, text: text, raw: text, raw_hex: hex}
      http: {type: text, command: text}
    framing: {tcp: RCON-1}
    unsolicited:
      server: [log, ping, pong, empty]
      client: [ping, pong, empty]
