#!/usr/bin/env bats
# rcec check: PATH is reordered as far as it can be while it finds the same programs.
# shellcheck disable=SC2016
load check

# tool DIRECTORY SCRIPT: put a program named maker into that directory, which lies outside the project.
tool() {
  mkdir -p "$BATS_TEST_TMPDIR/$1"
  printf '#!/bin/sh\n%s\n' "$2" >"$BATS_TEST_TMPDIR/$1/maker"
  chmod +x "$BATS_TEST_TMPDIR/$1/maker"
}

# check_with DIRECTORY...: check with those directories before the system's, in that order.
check_with() {
  local IFS=: directories=("${@/#/$BATS_TEST_TMPDIR/}")
  PATH=${directories[*]}:$PATH check
}

@test "a tool's second name is tried, also where another tool of that name stands between" {
  need_all_inputs
  tool first 'echo "made by $0"'
  tool rival 'echo other'
  ln -s first "$BATS_TEST_TMPDIR/linked-folder"
  mkdir "$BATS_TEST_TMPDIR/linked-file"
  ln -s ../first/maker "$BATS_TEST_TMPDIR/linked-file"
  project <<<'maker >out/a'
  local second
  for second in linked-folder linked-file; do
    run -1 check_with first rival "$second"
    same "$(outcome)" "unreproducible exec-path"
    contains "$(record '.causes[0].roots[0].b')" "$second/maker"
  done
}

@test "a wrapper still runs the same tool behind it" {
  need_all_inputs
  tool wrapper 'IFS=:; for directory in $PATH; do
    [ -x "$directory/maker" ] && [ ! "$directory/maker" -ef "$0" ] && exec "$directory/maker"; done'
  tool new 'echo new'
  tool old 'echo old'
  ln -s wrapper "$BATS_TEST_TMPDIR/wrapper-again"
  ln -s old "$BATS_TEST_TMPDIR/old-again"
  project <<<'maker >out/a; grep -q new out/a'
  run -0 check_with wrapper new old wrapper-again old-again
  same "$(outcome)" "reproducible"
}
