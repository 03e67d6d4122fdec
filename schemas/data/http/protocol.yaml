endpoints: [http]
secret_fields: [password, secret, token, key, cookie, authorization]
settings:
  timeout: {duration: 5s, about: How long a reply may take where a step has no `within`}
  password: {text: "", about: "A credential for scenarios to use as `$${password}`"}
  max_body: {integer: 16777216, max: 16777216, about: "The largest body that netconform reads, in bytes"}
  accounts:
    data: []
    about: "Accounts for the `account` step"
    schema:
      type: array
      items:
        type: object
        additionalProperties: false
        properties: {id: {}, token: {type: string}, cookie: {type: string}, headers: {type: object, additionalProperties: {type: string}}}
profiles:
  plain: {}
