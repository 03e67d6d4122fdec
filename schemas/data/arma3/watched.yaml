# What a conversation shows in full, by role: each requirement with the message types that exercise it.
client: {ARMA3-38: any}
master: {ARMA3-34: server_list, ARMA3-38: any}
server:
  {ARMA3-7: challenge, ARMA3-9: info, ARMA3-10: info, ARMA3-11: info, ARMA3-12: info, ARMA3-14: [players, rules], ARMA3-15: rules,
   ARMA3-16: rules, ARMA3-17: rules, ARMA3-18: rules, ARMA3-38: any, ARMA3-39: info, ARMA3-40: info, ARMA3-41: rules}
