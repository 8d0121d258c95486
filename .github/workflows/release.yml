name: Release

on:
  push:
    tags: ["v*"]
  # A trial: builds everything and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # Each target is built on its own kind of machine, so that the binary can be tried there.
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: dtolnay/rust-toolchain@master
        with:
          toolchain: "1.95"
      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: grep -q "^version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Build
        run: if [[ $RUNNER_OS == Linux ]]; then dist/release --verify; else dist/release; fi
      - name: Install the archive and run the demo
        run: |
          sh dist/install.sh --prefix "$RUNNER_TEMP/trial" target/archives/archhook-*.tar.gz
          cd "$RUNNER_TEMP" && trial/bin/archhook demo
      - name: Install the npm package
        run: |
          npm install --global ./target/archives/archhook-*.tgz
          # Without a shell, as Claude Code starts a hook.
          node -e "child_process.execFileSync('archhook', ['--version'], {stdio: 'inherit'})"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: target/archives/archhook-*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          path: archives
          merge-multiple: true
      - name: Write the formula for all the archives
        run: dist/formula archives "${GITHUB_REF_NAME#v}" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes archives/* dist/install.sh
        env:
          GH_TOKEN: ${{ github.token }}
