vars:
  lead_pause: ${pause}
  unasked: {type: event, id: 0, body: "[ChatAll] Alex : hello"}
