#!/usr/bin/env bats
# ci/run-tests and .ci/run: which skips fail, and the closing line.
load common

# write_tap NAME LINE...: create a test program that prints these lines.
write_tap() {
  printf '#!/bin/sh\ncat <<"END"\n%s\nEND\n' "$(printf '%s\n' "${@:2}")" >"$1"
  chmod +x "$1"
}

# create_project: a checkout whose `make test` runs ./tap, and whose other targets do little.
create_project() {
  mkdir .ci ci
  cp "$ROOT/.ci/run" .ci
  cp "$ROOT"/ci/{run-tests,expected-skips.txt} ci
  printf '#!/bin/sh\n' >ci/install-packages
  chmod +x ci/install-packages
  printf 'lint:\n\t@test ! -e lint-error\ntest test-sanitized:\n\t@ci/run-tests ./tap\n' >Makefile
  unset MAKEFLAGS MAKELEVEL
}

@test "a skip fails only with a list of expected skips that lacks its whole reason" {
  write_tap tap 'ok 1 runs' 'ok 2 bats # skip no GPU' 'ok 3 /glib # SKIP no GPU driver' 'ok 4 silent # skip'
  run -0 "$ROOT/ci/run-tests" ./tap
  same "${lines[-1]}" "1 passed, 0 failed, 3 skipped"
  printf '# comment\n\nno GPU\n' >expected
  EXPECTED_SKIPS=expected run -1 "$ROOT/ci/run-tests" ./tap
  contains "$output" "not ok 3 /glib skipped unexpectedly: no GPU driver"
  same "${lines[-1]}" "1 passed, 2 failed, 1 skipped"
  EXPECTED_SKIPS=/dev/null run -1 "$ROOT/ci/run-tests" ./tap
  same "${lines[-1]}" "1 passed, 3 failed, 0 skipped"
  EXPECTED_SKIPS=missing run -1 "$ROOT/ci/run-tests" ./tap
  contains "$output" missing
}

@test "the gate fails on a machine without ptrace or namespaces, and ends with its counts" {
  create_project
  write_tap tap 'ok 1 runs' 'ok 2 vector # skip this CPU has no AVX2'
  run -0 bash .ci/run
  same "${lines[-1]}" "2 passed, 0 failed, 2 skipped"
  write_tap tap 'ok 1 runs' 'ok 2 a # skip ptrace is forbidden here' 'ok 3 b # skip user namespaces are forbidden here'
  run -2 bash .ci/run
  same "${lines[-1]}" "1 passed, 2 failed, 0 skipped"
  touch lint-error
  run -2 bash .ci/run
  same "${lines[-1]}" "0 passed, 1 failed, 0 skipped"
}

@test "each expected skip is one that a test has" {
  while read -r reason; do
    grep -rqF -- "${reason#gcc-pgo}\"" "$ROOT"/{harness,report-gen}/tests --include='*.bats' --include='*.bash' ||
      { echo "no test skips with: $reason" && false; }
  done < <(grep '^[^#]' "$ROOT/ci/expected-skips.txt")
}
