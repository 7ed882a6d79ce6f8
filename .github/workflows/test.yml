name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  EXPECTED_SKIPS: ci/expected-skips.txt

jobs:
  # In Debian 12, which has the packages of clang-format 22 and clang-tidy 22.
  lint:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/tools
      - run: make lint

  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/tools
      - run: ci/allow-namespaces
      - run: ci/install-packages cases
      - run: make test
      - name: Check rcec's own build with the action
        uses: ./.github/actions/check
        with:
          command: make clean && make -j"$(nproc)" CFLAGS=-O0
          artifacts: build/rcec

  sanitized:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/tools
      - run: ci/allow-namespaces
      - run: ci/install-packages cases
      - run: make test-sanitized
