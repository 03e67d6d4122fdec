vars:
  unasked: {type: keep_alive, id: 0}
