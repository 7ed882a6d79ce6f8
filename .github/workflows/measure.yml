# A reusable workflow. For each toolchain file of the calling repository, it runs those of e1,
# e1-extended, e2, e3 and conformance that the file has configurations of, and compares the result
# with the previous night's. Every step's logic is in ci/nightly, so `make nightly` runs the same
# steps on any machine. rcec is checked out into the workspace, and the caller into project/.
name: measure

on:
  workflow_call:
    inputs:
      configs:
        description: The directory of the toolchain files, in the calling repository
        type: string
        default: configs
      corpora:
        description: The directory of the corpora, in the calling repository
        type: string
        default: corpora
      reference:
        description: The directory of the reference runs, in the calling repository; it may be absent
        type: string
        default: results/reference
      toolchains:
        description: Names of toolchain files, separated by spaces; empty for all
        type: string
        default: ""
      setup:
        description: A bash script to run in the calling repository first, such as a compiler's build
        type: string
        default: ""
      options:
        description: More options of rcec run, separated by spaces
        type: string
        default: ""
      runners:
        description: A JSON array of runner labels
        type: string
        default: '["ubuntu-24.04"]'
      exclude:
        description: Jobs to leave out, as RUNNER/TOOLCHAIN, separated by spaces
        type: string
        default: ""
      gcc-16:
        description: Put GCC 16 and CMake 4.4 first on PATH
        type: boolean
        default: false
      name:
        description: The prefix of the artifacts; each call in one repository needs its own
        type: string
        default: nightly

permissions:
  contents: read

env:
  NIGHTLY_CONFIGS: project/${{ inputs.configs }}
  NIGHTLY_CORPORA: project/${{ inputs.corpora }}
  NIGHTLY_EXCLUDE: ${{ inputs.exclude }}
  NIGHTLY_REFERENCE: project/${{ inputs.reference }}
  NIGHTLY_TOOLCHAINS: ${{ inputs.toolchains }}

jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    outputs:
      toolchains: ${{ steps.plan.outputs.toolchains }}
      exclude: ${{ steps.plan.outputs.exclude }}
    steps:
      - &checkout-rcec
        uses: actions/checkout@v7
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          persist-credentials: false
      - &checkout-project
        uses: actions/checkout@v7
        with:
          path: project
          persist-credentials: false
      - id: plan
        run: ci/nightly plan

  # Fills the caches once, before the jobs that would all miss them at the same time.
  cache:
    strategy:
      fail-fast: false
      matrix:
        runner: ${{ fromJSON(inputs.runners) }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    steps:
      - *checkout-rcec
      - if: inputs.gcc-16
        uses: ./.github/actions/tools
      - uses: ./.github/actions/setup

  measure:
    needs: [plan, cache]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    strategy:
      fail-fast: false
      matrix:
        runner: ${{ fromJSON(inputs.runners) }}
        toolchain: ${{ fromJSON(needs.plan.outputs.toolchains) }}
        exclude: ${{ fromJSON(needs.plan.outputs.exclude) }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    env:
      NIGHTLY_TOOLCHAIN: ${{ matrix.toolchain }}
    steps:
      - *checkout-rcec
      - *checkout-project
      - if: inputs.gcc-16
        uses: ./.github/actions/tools
      - uses: ./.github/actions/setup
      - run: ci/nightly prepare
      # No package manager has it; this is its makers' action.
      - if: matrix.toolchain == 'wasmtime'
        uses: bytecodealliance/actions/wasmtime/setup@v1
        with:
          github_token: ${{ github.token }}
      - run: ci/nightly install
        env:
          NIGHTLY_INSTALL: "1"
      - run: ci/nightly setup
        env:
          NIGHTLY_PROJECT: project
          NIGHTLY_SETUP: ${{ inputs.setup }}
      - run: ci/nightly measure
        env:
          NIGHTLY_OPTIONS: ${{ inputs.options }}
      - uses: actions/upload-artifact@v7
        with:
          name: part.${{ inputs.name }}.${{ matrix.runner }}.toolchain.${{ matrix.toolchain }}
          path: results/nightly/parts/
          if-no-files-found: error
          overwrite: true
          retention-days: 3

  conclude:
    needs: [plan, measure]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    strategy:
      fail-fast: false
      matrix:
        runner: ${{ fromJSON(inputs.runners) }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
      actions: read # the previous night's bundle
    env:
      NIGHTLY_RUNNER: ${{ matrix.runner }}
    steps:
      - *checkout-rcec
      - *checkout-project
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@v8
        with:
          pattern: part.${{ inputs.name }}.${{ matrix.runner }}.toolchain.*
          merge-multiple: true
          path: results/nightly/parts
      - run: ci/nightly previous
        env:
          GH_TOKEN: ${{ github.token }}
          NIGHTLY_NAME: ${{ inputs.name }}
      - run: ci/nightly merge
      - run: ci/nightly compare
      # A run of some toolchains gets another name, so that it is never taken for a night.
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ inputs.toolchains && 'partial-' || '' }}${{ inputs.name }}-${{ matrix.runner }}
          path: results/nightly/published/
          if-no-files-found: error
          overwrite: true
      - run: ci/nightly judge
