name: Tests

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  DO_NOT_TRACK: "1"

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.10", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: |
          python -m venv .venv
          scripts=$([ "$RUNNER_OS" = Windows ] && cygpath -w "$PWD/.venv/Scripts" || echo "$PWD/.venv/bin")
          echo "$scripts" >> "$GITHUB_PATH"
      - run: python -m pip install --no-deps --requirement requirements.lock --editable .
      - run: python -m pytest

  platforms:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "17"
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends wine wine64 gcc-mingw-w64-x86-64
      - run: make lint lint-frontend test-platforms
