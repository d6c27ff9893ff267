name: Release

on:
  push:
    tags: ["v*"]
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
        # Bun compiles to machine code only for the platform that it runs on.
        include:
          - { runner: ubuntu-24.04, targets: linux-x64 linux-x64-musl }
          - { runner: ubuntu-24.04-arm, targets: linux-arm64 linux-arm64-musl }
          - { runner: macos-15-intel, targets: darwin-x64 }
          - { runner: macos-15, targets: darwin-arm64 }
          - { runner: windows-2025, targets: windows-x64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(jq -j .version package.json)"
      - run: npm install --global "bun@$(jq -j .dependencies.bun package.json)"
      - run: bun install --frozen-lockfile
      - run: bun run release ${{ matrix.targets }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/release

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sort -k2 ./*/SHA256SUMS >SHA256SUMS
          mv ./*/*.tar.gz .
          sha256sum --check SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*.tar.gz SHA256SUMS
