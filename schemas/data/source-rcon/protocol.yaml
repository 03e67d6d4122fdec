endpoints: [tcp]
# Some games drop an address's older connections, and a console mixes the output of commands that run at once.
exclusive: true
secret_fields: [password, password_hex]
personal_fields: [body, body_hex]
derived_fields: [size]
mistaken_for: {battleye: Arma and DayZ}
settings:
  password: {text: LetMeIn42, about: The RCON password}
  command: {text: "", mock: status, about: A harmless command. Its cases are skipped while it is unset}
  output: {text: "", mock: "players: 3", about: "Text that `command` prints, and that no error message holds"}
  echo_command: {text: "", mock: echo, about: A harmless command that prints the text after it}
  quiet_command: {text: "", mock: noop, about: A harmless command that prints nothing}
  long_command: {text: "", mock: cvarlist, about: A harmless command that prints over 4096 bytes}
  long_output:
    text: ""
    mock: {$join: [{$repeat: "alpha 0123456789 =\n", times: 160}, {$repeat: "bravo 0123456789 =\n", times: 160}, {$repeat: "delta 0123456789 =\n", times: 160}, end]}
    about: "What `long_command` prints: all of it, or a piece from its end"
  long_output_is: {choice: [a_piece, all], mock: all, about: "Only with `all` can a lost, doubled or misplaced part be found"}
  max_strikes: {integer: 1, about: "How many wrong passwords, and other requests that count towards a ban, one server is sent"}
  adapter: {choice: ["yes", "no"], about: Whether a spawned client takes operations}
  timeout: {duration: 5s, about: "How long a reply or a result may take where a step has no `within`"}
  settle: {duration: 1s, about: How long a case watches for a reaction that must not come}
  pause: {duration: 150ms, about: How long a client case waits between two writes}
  promptly: {duration: 1500ms, about: "How soon a client reports a refusal or a close. Keep it under the client's own timeout"}
  patience: {duration: 30s, about: How long a client may take to give up}
  client_timeout: {duration: 2s, about: "Mock client: how long it waits for a reply"}
  commands:
    data:
      - {name: status, output: "hostname: Mock server\nplayers: 3\nmap: harbor"}
      - {name: list, output: "There are 3 of a max of 20 players online: Alex, Sam, Kim"}
      - {name: echo, output: "{arguments}"}
      - {name: noop}
    about: "Mock server: its commands; by default `status`, `list`, `echo` and `noop`"
    schema:
      type: array
      items:
        type: object
        required: [name]
        additionalProperties: false
        properties: {name: {type: string, minLength: 1}, output: {type: string}}
  lead: {choice: ["no", "yes"], about: "Mock server: whether an empty response comes before the verdict"}
  refusal: {choice: [stay, close, hang_up, silence], about: "Mock server: after a wrong password's verdict it stays or closes, or it gives none"}
  before_login: {choice: [refuse, empty, close], about: "Mock server: what a command gets before a login"}
  parts: {choice: [bytes, lines, utf16, whole], about: "Mock server: where it cuts a long reply"}
  part_size: {integer: 4086, min: 4, max: 16777206, about: "Mock server: the longest part, in bytes or UTF-16 units"}
  sentinel: {choice: [mirror, unknown_request, ignore], about: "Mock server: its answer to a packet of type 0"}
  trailer: {choice: [none, srcds, long, squad], about: "Mock server: what follows a mirrored sentinel"}
  empty_command: {choice: [answer, mirror, ignore, stall], about: "Mock server: what an empty command gets"}
  no_output: {text: "", about: "Mock server: its reply to a command that prints nothing"}
  reply_id: {choice: [echo, zero], about: "Mock server: the id of a command's reply"}
  non_ascii: {choice: [keep, question_marks, cut_short], about: "Mock server: what becomes of text beyond ASCII"}
  chatter: {choice: [none, keep_alive, chat], about: "Mock server: what it sends unasked"}
  chatter_interval: {duration: 10s, about: "Mock server: how often"}
  max_request: {integer: 4096, min: 10, max: 65536, about: "Mock server: the largest `size` that it takes without closing"}
  whole_reads: {choice: ["no", "yes", or_more], about: "Mock server: whether it closes unless each read is one whole packet, or several"}
  next_frame: {choice: ["no", "yes"], about: "Mock server: whether verdicts and trailers wait for `frame`"}
  frame: {duration: 15ms, about: "Mock server: how long they then wait"}
  bans: {choice: ["no", "yes"], about: "Mock server: whether it bans an address after 6 failures in 30 s, or 11 in all"}
  evicts: {choice: ["no", "yes"], about: "Mock server: whether a login closes the address's older connections"}
profiles:
  generic: &generic
    like: common
    fields:
      tcp:
        type: text
        size: integer
        id: integer
        code: integer
        body: text
        body_hex: hex
        password: text
        password_hex: hex
        end_hex: hex
        extra_hex: hex
        cut: integer
    framing: {tcp: SRCON-1}
    # A reply has no end mark, so a further part may always come.
    unsolicited: {server: [response, trailer, stray, event, keep_alive, unknown]}
    defaults: {lead: "yes", trailer: srcds}
  srcds:
    <<: *generic
    defaults:
      lead: "yes"
      before_login: empty
      parts: lines
      part_size: "4095"
      trailer: srcds
      max_request: "1024"
      next_frame: "yes"
      bans: "yes"
  minecraft:
    <<: *generic
    defaults: {parts: utf16, part_size: "4096", sentinel: unknown_request, max_request: "1456", whole_reads: "yes"}
  cs2:
    <<: *generic
    defaults: {parts: whole, part_size: "4096", bans: "yes"}
  factorio:
    <<: *generic
    defaults: {parts: whole, part_size: "4096", sentinel: ignore, empty_command: ignore}
  ark:
    <<: *generic
    defaults:
      parts: whole
      sentinel: ignore
      empty_command: stall
      no_output: "Server received, But no response!! \n "
      non_ascii: question_marks
      chatter: keep_alive
      max_request: "486"
  palworld:
    <<: *generic
    defaults: {parts: whole, reply_id: zero, non_ascii: cut_short}
  squad:
    <<: *generic
    defaults: {lead: "yes", trailer: squad, empty_command: mirror, chatter: chat, evicts: "yes"}
