endpoints: [udp]
secret_fields: [password]
settings:
  timeout: {duration: 2s, about: How long a reply may take where a step has no `within`}
  retries: {integer: 2, max: 100, about: How often a `send` or a case that has `retry` is tried again}
  password: {text: "", about: "A credential for scenarios to use as `$${password}`"}
profiles:
  plain:
    fields: {udp: {text: text, hex: hex, length: integer}}
