# What a conversation shows in full, by role: each requirement with the message types that exercise it.
server: {MM-1: region_list, MM-4: &matches [match, matched], MM-5: *matches}
client: {MM-37: poll}
# Each is given one client's exchanges from its login on.
invariants: {client: conduct}
