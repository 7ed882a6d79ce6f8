name: rcec check
description: Tell whether a project builds reproducibly, and name each cause if it does not.

inputs:
  command:
    description: The shell command that builds the project
    required: true
  artifacts:
    description: The files, directories or globs that it writes, one a line
    required: true
  options:
    description: Further options of rcec check, one a line, such as --vary=-clock
    default: ""
  working-directory:
    description: The project's directory
    default: "."

outputs:
  verdict:
    description: reproducible, unreproducible, build-failed or inconclusive
    value: ${{ steps.check.outputs.verdict }}
  report:
    description: The directory that holds check.json and the reports
    value: ${{ steps.check.outputs.report }}

runs:
  using: composite
  steps:
    # These steps are those of ../setup, which an action in another repository's workflow cannot
    # name by a relative path.
    - id: rcec
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/../../../ci/allow-namespaces"
        "$GITHUB_ACTION_PATH/../../../ci/action-setup" prepare
        echo "micromamba=$(command -v micromamba)" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.rcec.outputs.path }}
        key: ${{ steps.rcec.outputs.key }}
    # setup-micromamba fails if it has already run in the job.
    - if: steps.cache.outputs.cache-hit != 'true' && steps.rcec.outputs.micromamba == ''
      uses: mamba-org/setup-micromamba@v3
      with:
        init-shell: none
        generate-run-shell: false
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/../../../ci/action-setup" build'
    # Saved before the check, since a job that fails saves nothing at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.rcec.outputs.path }}
        key: ${{ steps.rcec.outputs.key }}
    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        RCEC: ${{ steps.rcec.outputs.path }}
        CHECK_COMMAND: ${{ inputs.command }}
        CHECK_ARTIFACTS: ${{ inputs.artifacts }}
        CHECK_OPTIONS: ${{ inputs.options }}
      run: '"$GITHUB_ACTION_PATH/../../../ci/action-check"'
