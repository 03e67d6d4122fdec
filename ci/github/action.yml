name: netconform
description: Runs conformance suites, annotates what fails, and writes the verdict to the job summary
inputs:
  arguments:
    description: What follows `netconform run`, one argument on each line. With none, netconform.yaml says it all
    default: ""
  working-directory:
    description: Where it runs
    default: .
  password:
    description: The subject's password. Take it from a secret
    default: ""
  reports:
    description: The folder for conformance.json, .xml, .html and .svg
    default: netconform-reports
outputs:
  conformance:
    description: "`conformant`, `not conformant` or `incomplete`"
    value: ${{ steps.run.outputs.conformance }}
runs:
  using: composite
  steps:
    - name: Build netconform, unless it is on the PATH
      shell: bash
      run: |
        if ! command -v netconform >/dev/null; then
          cargo install --locked --path "$GITHUB_ACTION_PATH/../../cli" --root "$RUNNER_TEMP/netconform"
          echo "$RUNNER_TEMP/netconform/bin" >> "$GITHUB_PATH"
        fi
    - id: run
      name: Run netconform
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs go through the environment, so that none is read as shell code.
      env:
        ARGUMENTS: ${{ inputs.arguments }}
        PASSWORD: ${{ inputs.password }}
        REPORTS: ${{ inputs.reports }}
      run: |
        words=()
        while IFS= read -r line; do
          if [ -n "$line" ]; then words+=("$line"); fi
        done <<< "$ARGUMENTS"
        if [ -n "$PASSWORD" ]; then export NETCONFORM_PASSWORD="$PASSWORD"; fi
        report="$REPORTS/conformance"
        rm -f "$report.json"
        status=0
        netconform run ${words[@]+"${words[@]}"} --report "json=$report.json" || status=$?
        if [ -f "$report.json" ]; then
          netconform report "$report.json" --report github=- --report "junit=$report.xml" \
            --report "html=$report.html" --report "badge=$report.svg"
          netconform report "$report.json" >> "$GITHUB_STEP_SUMMARY"
          sed -n 's/^  "conformance": "\([a-z ]*\)",$/conformance=\1/p' "$report.json" >> "$GITHUB_OUTPUT"
        fi
        exit "$status"
