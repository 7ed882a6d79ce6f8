# Measures this project's toolchains with measure.yml, and tests the bootstrap of tcc.
name: nightly

on:
  schedule:
    - cron: "23 2 * * *"
  workflow_dispatch:
    inputs:
      toolchains:
        description: Names of files in configs/, separated by spaces; empty for all
        default: ""

permissions:
  contents: read

concurrency:
  group: nightly-${{ github.ref }}

jobs:
  measure:
    uses: ./.github/workflows/measure.yml
    permissions:
      contents: read
      actions: read
    with:
      toolchains: ${{ inputs.toolchains || '' }}
      runners: '["ubuntu-24.04", "ubuntu-24.04-arm"]'
      exclude: ubuntu-24.04-arm/lean # no Arm build of conda-forge's lean4 is known
      gcc-16: true

  # In Debian 12, whose source package of tcc the recipe pins.
  bootstrap:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/tools
      - run: make test-tcc
