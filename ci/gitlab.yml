# Include this, and set CONFORMANCE_IMAGE to an image with netconform and all that your subject needs (see Dockerfile).
# netconform.yaml says what to test. `parallel: N` on the first job spreads the cases over N runners.
conformance:
  stage: test
  image: {name: $CONFORMANCE_IMAGE, entrypoint: [""]}
  script:
    - netconform run --shard "${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}" --report "json=netconform-shards/${CI_NODE_INDEX:-1}.json"
  # The next job gives the verdict, on all shards together.
  allow_failure: {exit_codes: [1, 4]}
  artifacts: {when: always, paths: [netconform-shards]}

conformance-report:
  stage: test
  needs: [conformance]
  image: {name: $CONFORMANCE_IMAGE, entrypoint: [""]}
  script:
    - netconform report netconform-shards/*.json --check --report markdown=- --report junit=conformance.xml --report html=conformance.html
  artifacts:
    when: always
    expose_as: conformance
    paths: [conformance.html]
    reports: {junit: conformance.xml}
