# netconform's own releases: a binary for each system on every tag `v*`. Copy it to .github/workflows.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
          - {os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, suffix: ""}
          - {os: macos-latest, target: aarch64-apple-darwin, suffix: ""}
          - {os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe}
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      BINARY: target/release/netconform${{ matrix.suffix }}
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          rustup update stable --no-self-update
          cargo build --release --locked
      - name: Try it and pack it
        run: |
          "$BINARY" run --mock | tail -n 1
          name="netconform-$GITHUB_REF_NAME-$TARGET"
          mkdir -p "target/dist/$name"
          cp "$BINARY" README.md LICENSE-APACHE LICENSE-MIT "target/dist/$name"
          tar -C target/dist -czf "target/dist/$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist/*.tar.gz
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- *.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes -- *.tar.gz SHA256SUMS
