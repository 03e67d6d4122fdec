vars:
  long_rules:
    - {key: first, value: {$repeat: "a1", times: 200}}
    - {key: second, value: {$repeat: "b2", times: 200}}
    - {key: third, value: {$repeat: "c3", times: 200}}
  long_rules_read:
    first: {$repeat: "a1", times: 200}
    second: {$repeat: "b2", times: 200}
    third: {$repeat: "c3", times: 200}

groups:
  reads:
    - call: {op: "${op}"}
    - result: {ok: true, value: "${value}"}

  # What is left over from one reply shows only in the next.
  reads-twice:
    - {do: reads, times: 2}

  refuses:
    - call: {op: "${op}"}
    - {result: {ok: false}, within: "${patience}"}
