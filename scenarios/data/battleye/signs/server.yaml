protocol: battleye
tests: server
cases:
  - id: judges-a-password
    strikes: 1
    steps:
      - {send: {type: login, password: "${password}"}, retry: false}
      - {expect: {type: login_result}, within: 1s}
