endpoints: [tcp, udp]
learned: [udp]
# Every case sees every other's instances, and the real server numbers them by their count.
exclusive: true
secret_fields: [password]
varying_fields: [port]
derived_fields: [body, body_hex]
compressed: true
usual_profile: upstream
settings:
  timeout: {duration: 2s, about: How long a reply may take where a step has no `within`}
  retries: {integer: 2, max: 100, about: "How often an input is sent again, or a case run again, when no datagram comes"}
  settle: {duration: 500ms, about: How long a case watches for a reaction that must not come}
  adapter: {choice: ["yes", "no"], about: Whether a spawned client takes operations}
  max_instances: {integer: 256, max: 2000, about: "Mock server: how many instances run at once"}
  seed: {integer: 0, about: "Mock client: the seed of its player id; 0 for a random one"}
  first_port: {integer: 4210, max: 65535, about: "Mock server: the lowest port of an instance, from 4210; 0 takes any free one"}
  assets:
    data:
      config: rTypeAnimationConfig.json
      background: background.png
      ship: Spaceship1.png
      shot: shoot_type_right6.png
      enemy: worm.png
      font: font.ttf
      shot_sound: shootSpaceship.ogg
      hit_sound: explosion.ogg
      pong_config: pongConfig.json
      court: border.png
      paddle: pong_player.png
      ball: pong_ball.png
      bounce_sound: pongBallhitPlayer.ogg
    about: "Mock server: file names to change, of `config`, `background`, `ship`, `shot`, `enemy`, `font`, `shot_sound`, `hit_sound`, `pong_config`, `court`, `paddle`, `ball` and `bounce_sound`"
    schema:
      type: object
      propertyNames:
        enum: [config, background, ship, shot, enemy, font, shot_sound, hit_sound, pong_config, court, paddle, ball, bounce_sound]
      additionalProperties: {type: string, pattern: '^[!-~]{1,200}$'}
profiles:
  documented:
    fields:
      tcp:
        <<: &event
          type: text
          action: text
          code: integer
          body: text
          body_hex: hex
          player: any
          id: any
          text: text
          extra: text
          size: integer
          block_size: integer
          block: hex
          compress: any
          nul: any
          wrong_checksum: text
          extra_hex: hex
          cut: integer
        header_code: integer
        header_action: text
        length: integer
        padding: hex
        name: text
        port: any
        instances: any
      udp:
        <<: *event
        key: text
        x: any
        y: any
        asset: text
        rotation: any
        scale_x: any
        scale_y: any
        config: text
        object: text
        sound: text
    framing: {tcp: RTYPE-3}
    unsolicited:
      server: [sprite, text, dead, sound, ping, pong, other]
      client: [ping, pong, other]
    repeatable: [ready, left, right, up, down, space, key]
    settings:
      actions: &actions
        data: [KO, CONNECT, CREATE, LIST, JOIN, JOINED, READY, START, LEFT, RIGHT, UP, DOWN, SPACE, QUIT, PING, PONG, SPRITE, TEXT, DEAD, FLIP, RESET, UNKNOWN, CHECK, SOUND, KEY, OK]
        about: The names of the actions by code, from 0, with null for a gap; by default the profile's
        schema: {type: array, maxItems: 256, items: {type: [string, "null"], pattern: '^[A-Z][A-Z0-9_]*$'}}
      player_type: {text: player, about: "The `entityType` of a player's SPRITE"}
      seats: {choice: [unknown, four], mock: four, about: Whether an instance is known to hold four players}
  upstream-early:
    like: upstream
    connecting_disrupts: &harm "this dialect answers nothing until an instance is created, which players can see"
    fields: &real_fields
      tcp:
        <<: *event
        header_code: integer
        header_action: text
        length: integer
        padding: hex
        name: text
        game: text
        host: text
        port: any
        players: any
        max_players: any
      udp:
        <<: *event
        key: text
        x: any
        y: any
        asset: text
        scale_x: any
        scale_y: any
        config: text
        object: text
        speed: any
        direction: text
        damage: any
        sound: text
        size_px: any
        color: text
        title: text
        width: any
        height: any
        entities: any
    framing: {tcp: RTYPE-3}
    unsolicited: &real_unsolicited
      # Nothing says how many instances answer one LIST.
      server: [listing, ecreate, emove, edead, eflip, etext, esound, count, reset, ping, pong, other]
      client: [ping, pong, other]
    repeatable: &real_repeatable [left, right, up, down, space, check]
    settings:
      actions:
        <<: *actions
        data: [KO, CONNECT, CREATE, LIST, JOIN, JOINED, READY, START, LEFT, RIGHT, UP, DOWN, SPACE, QUIT, PING, PONG, SPRITE, TEXT, DEAD, FLIP, RESET, UNKNOWN, CHECK, SOUND, KEY]
  upstream:
    connecting_disrupts: *harm
    fields: *real_fields
    framing: {tcp: RTYPE-3}
    unsolicited: *real_unsolicited
    repeatable: *real_repeatable
    settings:
      actions:
        <<: *actions
        data: [CREATE, LIST, JOIN, JOINED, READY, LEFT, RIGHT, UP, DOWN, SPACE, QUIT, PING, PONG, SPRITE, TEXT, DEAD, FLIP, RESET, UNKNOWN, CHECK, SOUND, KEY]
