name: tools
description: Put micromamba, GCC 16 and CMake 4.4 on PATH, which a hosted runner lacks.

runs:
  using: composite
  steps:
    - shell: bash
      run: ci/install-packages build tools
    - uses: ./.github/actions/micromamba
    # The tools know their own path, so it is part of the key.
    - id: cache
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/rcec-tools
        key: rcec-tools-${{ runner.arch }}-${{ runner.temp }}-${{ hashFiles('ci/install-tools', 'ci/setup.bash') }}
    - shell: bash
      run: |
        [[ -e $RUNNER_TEMP/rcec-tools ]] || ci/install-tools "$RUNNER_TEMP/rcec-tools"
        echo "$RUNNER_TEMP/rcec-tools/bin" >>"$GITHUB_PATH"
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/rcec-tools
        key: ${{ steps.cache.outputs.cache-primary-key }}
