# shellcheck shell=bash
# What the tests of rcec check share.
load "$(dirname "${BASH_SOURCE[0]}")/common"

unset SOURCE_DATE_EPOCH

# commit MESSAGE: make the current directory a git checkout that tracks all that it does not ignore.
commit() {
  git init -q .
  git add -A
  git -c user.name=test -c user.email=test@example.org commit -qm "$1"
}

# project <SCRIPT: make the current directory a project whose build is that script, and writes out/.
project() {
  { echo 'set -e; mkdir -p out'; cat; } >build.sh
}

# check [OPTION...]: check it, and keep the record in $RECORD. The status is that of rcec.
# The seed is fixed, since under a few seeds no build shows a difference that comes by chance.
check() { check_by_default --repeat 1 "$@"; }

# check_by_default [OPTION...]: the same with as many repeats as rcec chooses.
check_by_default() {
  RECORD=$BATS_TEST_TMPDIR/record.json
  "$RCEC" check --json --seed 1 ${TEST_ONE_CPU:+--vary=-cpu-count} "$@" --artifacts out -- sh build.sh >"$RECORD"
}

record() { jq -r "$1" "$BATS_TEST_TMPDIR/record.json"; }

# outcome: the verdict, then each cause; a suspected one with a question mark.
outcome() {
  record '[.verdict, (.causes[] | .input + (if .status == "confirmed" then "" else "?" end))] | join(" ")'
}

# need_all_inputs: skip the test, aloud, unless this machine can vary every input. With
# TEST_ONE_CPU set, as in the AArch64 virtual machine, `check` leaves out cpu-count.
need_all_inputs() {
  need_namespaces
  [[ ${TEST_ONE_CPU:-} ]] || (($(nproc) > 1)) || skip "one CPU cannot be varied"
}

# untraced SCRIPT: print what the script prints where it cannot use ptrace, which is inside rcec.
untraced() {
  "$RCEC" check --json --artifacts none -- sh -c "($1) 2>/dev/null; false" 2>/dev/null | jq -r .failure.log_tail
}

# is_statement FILE: whether the file has the shape of an in-toto Statement, version 1. That is: its
# _type; a set of subjects, each with a digest set in lower-case hexadecimal and a name of its own;
# a predicateType that is a URI with a lower-case scheme; and an object as the predicate.
is_statement() {
  jq -e '._type == "https://in-toto.io/Statement/v1"
    and keys == ["_type", "predicate", "predicateType", "subject"]
    and (.subject | type == "array" and length > 0 and (map(.name) | unique | length) == length)
    and all(.subject[]; keys == ["digest", "name"] and (.name | type == "string")
      and (.digest | keys == ["sha256"] and (.sha256 | test("^[0-9a-f]{64}$"))))
    and (.predicateType | test("^[a-z][a-z0-9+.-]*:[A-Za-z0-9:/._~-]+$"))
    and (.predicate | type == "object")' "$1" >/dev/null
}

# subjects FILE: a Statement's subjects, as sha256sum prints them.
subjects() { jq -r '.subject[] | "\(.digest.sha256)  \(.name)"' "$1"; }
