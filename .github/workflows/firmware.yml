# Builds Sealmote's own images for each chip, a home's and a lab's, and attaches them to a release.
name: Firmware

on:
  release:
    types: [published]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        board: [ESP8266, ESP32, ESP32_S3, ESP32_C3]
    env:
      BOARD: ${{ matrix.board }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Sealmote, with the locked packages
        run: |
          python3 -m venv .venv
          .venv/bin/pip install --require-hashes -r requirements.lock
          .venv/bin/pip install --no-deps -e .
      - name: Build
        run: |
          tools/build-firmware "$BOARD" "images/sealmote-$BOARD.bin"
          tools/build-firmware "$BOARD" "images/sealmote-$BOARD-lab.bin" lab simulation
      - name: Show the compilers' messages
        if: always()
        run: cat images/*.log
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.board }}
          path: images/*.bin
          if-no-files-found: error

  # Apart from the builds, so that no downloaded tool runs beside a token that can write.
  attach:
    if: github.event_name == 'release'
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Attach the images and their hashes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          TAG: ${{ github.event.release.tag_name }}
        run: |
          sha256sum sealmote-*.bin >SHA256SUMS
          gh release upload "$TAG" sealmote-*.bin SHA256SUMS --clobber
