# What a conversation shows in full, by role: each requirement with the message types that exercise it.
client: &both {RTYPE-1: any, RTYPE-2: any, RTYPE-3: any, RTYPE-4: any}
server: {<<: *both, RTYPE-22: [ecreate, emove], RTYPE-33: sprite, RTYPE-38: [ecreate, emove]}
