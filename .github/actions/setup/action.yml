name: setup
description: Take rcec from the cache or build it, name it in RCEC, and put micromamba on PATH.

runs:
  using: composite
  steps:
    - id: rcec
      shell: bash
      run: ci/action-setup prepare
    - uses: ./.github/actions/micromamba
    - id: cache
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.rcec.outputs.path }}
        key: ${{ steps.rcec.outputs.key }}
    - shell: bash
      env:
        RCEC: ${{ steps.rcec.outputs.path }}
      run: |
        ci/action-setup build
        echo "RCEC=$RCEC" >>"$GITHUB_ENV"
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.rcec.outputs.path }}
        key: ${{ steps.rcec.outputs.key }}
