groups:
  # The list for `filter` is exactly `listed`. It fits one page.
  lists:
    - send: {type: list_request, filter: "${filter}"}
    - {expect: {type: server_list}, checks: ARMA3-34}
    - check: {servers: "${listed}"}

  first-page:
    - send: {type: list_request}
    - {expect: {type: server_list}, checks: ARMA3-34}
