name: micromamba
description: Put micromamba on PATH. Unlike setup-micromamba, this may run twice in a job.

runs:
  using: composite
  steps:
    - id: micromamba
      shell: bash
      run: echo "path=$(command -v micromamba)" >>"$GITHUB_OUTPUT"
    - if: steps.micromamba.outputs.path == ''
      uses: mamba-org/setup-micromamba@v3
      with:
        init-shell: none
        generate-run-shell: false
