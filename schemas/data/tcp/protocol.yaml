endpoints: [tcp]
secret_fields: [password]
settings:
  timeout: {duration: 5s, about: How long a reply may take where a step has no `within`}
  password: {text: "", about: "A credential for scenarios to use as `$${password}`"}
  delimiter: {text: "\n", about: What ends a message whose length the pattern does not give}
profiles:
  plain:
    fields: {tcp: {text: text, hex: hex, length: integer}}
