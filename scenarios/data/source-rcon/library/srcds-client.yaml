vars:
  lead_pause: ${pause}
