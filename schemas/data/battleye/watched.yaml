# What a conversation shows in full, by role: each requirement with the message types that exercise it.
client: &both {BE-1: any, BE-2: any, BE-4: any}
server: *both
