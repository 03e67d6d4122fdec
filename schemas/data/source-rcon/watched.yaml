# What a conversation shows in full, by role: each requirement with the message types that exercise it.
client: &both {SRCON-1: any, SRCON-2: any}
server: {<<: *both, SRCON-35: any}
