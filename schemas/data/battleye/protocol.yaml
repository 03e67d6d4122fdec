endpoints: [udp]
secret_fields: [password, password_hex, crc]
personal_fields: [text, text_hex, whole]
checksum: {start: 2, end: 6}
settings:
  password: {text: LetMeIn42, about: The RCon password}
  command: {text: players, about: A harmless command}
  output: {text: "Players on server:", about: "Text that `command` prints, and that nothing else does"}
  long_command: {text: "", mock: bans, about: A harmless command whose reply needs several parts. Its cases are skipped while it is unset}
  long_output:
    text: ""
    mock: {$join: [{$repeat: "alpha 0123456789 =\n", times: 60}, {$repeat: "bravo 0123456789 =\n", times: 60}, {$repeat: "delta 0123456789 =\n", times: 60}, end]}
    about: "What `long_command` prints: all of it, or a piece from its end"
  long_output_is: {choice: [a_piece, all], mock: all, about: "Only with `all` can a lost, doubled or misplaced part be found"}
  quiet_command: {text: "", mock: noop, about: A harmless command that prints nothing}
  message_command: {text: "", mock: say -1 netconform, about: A command that makes the server send one message to every client. Players may see it}
  message_output: {text: "", mock: "(Global) netconform", about: "Text that is in that message, and in no other"}
  clients: {choice: [by_port, by_address], about: "How the server tells clients apart. With `by_address`, the cases that need two are skipped"}
  max_strikes: {integer: 1, about: How many wrong passwords one server is sent}
  adapter: {choice: ["yes", "no"], about: Whether a spawned client takes operations}
  timeout: {duration: 5s, about: "How long a reply or a result may take where a step has no `within`"}
  retries: {integer: 2, max: 10, about: "How often a login, or a whole case, is tried again when a datagram may have been lost"}
  settle: {duration: 1s, about: How long a case watches for a reaction that must not come}
  promptly: {duration: 1500ms, about: "How soon a client reports a refusal. Keep it under the client's own timeout"}
  patience: {duration: 30s, about: How long a client may take to give up}
  commands:
    data:
      - name: players
        output: "Players on server:\n[#] [IP Address]:[Port] [Ping] [GUID] [Name]\n--------------------------------------------------\n(0 players in total)"
      - {name: echo, output: "{arguments}"}
      - {name: say -1, message: "RCon admin: (Global) {arguments}"}
    about: "Mock server: its commands; by default `players`, `echo` and `say -1`"
    schema:
      type: array
      items:
        type: object
        required: [name]
        additionalProperties: false
        properties: {name: {type: string, minLength: 1}, output: {type: string}, message: {type: string}}
  greeting: {choice: [arma, reforger, none], about: "Mock server: the message that follows a login"}
  output_in: {choice: [reply, messages], about: "Mock server: where a command's output goes"}
  log_commands: {choice: ["no", "yes"], about: "Mock server: whether a message to its client follows each command's reply"}
  part_size: {integer: 1024, min: 1, max: 65000, about: "Mock server: the most text in one reply or part, in bytes"}
  repeats: {choice: [resend, run], about: "Mock server: whether a repeated sequence gets the stored reply, or runs again"}
  sequences: {choice: [any, strict], about: "Mock server: `strict` ignores a new command whose sequence is not the next"}
  idle_limit: {duration: 45s, about: "Mock server: how long it keeps a client that sends no command"}
  resend_interval: {duration: 2s, about: "Mock server: the time between the 5 sends of an unacknowledged message"}
profiles:
  arma: &arma
    fields:
      udp:
        type: text
        sequence: integer
        text: text
        text_hex: hex
        password: text
        password_hex: hex
        success: any
        count: integer
        index: integer
        whole: text
        code: integer
        crc: text
        magic_hex: hex
        separator: integer
        extra_hex: hex
        cut: integer
    framing: {udp: BE-1}
    unsolicited: {server: [message, reply_part], client: [ack]}
    repeatable: [login]
  reforger:
    like: arma
    <<: *arma
    defaults: {output: "Processing Command: players", greeting: reforger, output_in: messages}
