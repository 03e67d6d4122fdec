# What a conversation shows in full, by role: each requirement with the message types that exercise it.
client: &both {RCON-1: &tcp [auth, cmd, log, err], RCON-2: *tcp, RCON-5: [ping, pong], RCON-28: *tcp}
server: {<<: *both, RCON-13: err}
