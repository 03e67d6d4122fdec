vars:
  # The lead packet is optional, so only its own cases have it.
  usual_lead: "no"
  joins: SRCON-42
