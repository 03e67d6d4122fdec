# A workflow for your own repository. It expects a netconform.yaml there, and netconform as the submodule `netconform`.
name: conformance
on: [push, pull_request]
permissions:
  contents: read
jobs:
  conformance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: ./netconform/ci/github
        with:
          password: ${{ secrets.RCON_PASSWORD }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: conformance
          path: netconform-reports
