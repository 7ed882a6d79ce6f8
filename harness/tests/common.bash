# shellcheck shell=bash
# What every command test loads. Each test starts in an empty directory of its own.
bats_require_minimum_version 1.5.0

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
RCEC=${RCEC:-$ROOT/build/rcec}

# The limit, in seconds, of a test in which one step hangs and others must end. It leaves those room
# on a busy machine. Where only the hanging step runs, a test takes a shorter one.
export HANG_LIMIT=5

setup() {
  mkdir "$BATS_TEST_TMPDIR/cwd" "$BATS_TEST_TMPDIR/tmp"
  # No test sees the toolchains that this user has installed for rcec.
  export TMPDIR=$BATS_TEST_TMPDIR/tmp RCEC_TOOLCHAINS=$BATS_TEST_TMPDIR/no-toolchains
  cd "$BATS_TEST_TMPDIR/cwd" || return
}

# need TOOL...: skip the test, aloud, unless each tool is on PATH.
need() {
  local tool
  for tool; do command -v "$tool" >/dev/null || skip "$tool is not installed"; done
}

# contains TEXT PART: fail, showing both, unless TEXT holds PART.
contains() {
  [[ $1 == *"$2"* ]] || { printf 'expected to find: %s\nin: %s\n' "$2" "$1"; return 1; }
}

# lacks TEXT PART: fail, showing both, if TEXT holds PART.
lacks() {
  [[ $1 != *"$2"* ]] || { printf 'expected not to find: %s\nin: %s\n' "$2" "$1"; return 1; }
}

# same ACTUAL EXPECTED: fail, showing both, unless they are equal.
same() {
  [[ $1 == "$2" ]] || { printf 'expected: %s\ngot:      %s\n' "$2" "$1"; return 1; }
}

# stand_in NAME [JQ_FILTER] <SCRIPT: add the toolchain NAME to ./configs, whose compiler is the
# shell script on standard input. It builds the corpus "text", and must write the file "out".
stand_in() {
  mkdir -p configs/bin corpora/text/one
  { echo '#!/bin/sh'; cat; } >"configs/bin/$1"
  chmod +x "configs/bin/$1"
  jq -n --arg name "$1" '{tool: "bin/\($name)", configurations: [{name: $name, corpus: "text",
    command: ["bin/\($name)", "$FLAGS"], outputs: ["out"], seconds: 0.01}]} | '"${2:-.}" \
    >"configs/$1.json"
  echo "some source" >corpora/text/one/source.txt
  "$RCEC" declare corpora/text >/dev/null
}

# verdicts RUN NAME: print a configuration's verdicts in the order of the protocol's pairs.
verdicts() {
  jq -r --arg name "$2" '[.cells[] | select(.configuration == $name)] as $cells
    | ["same-dir", "two-dirs", "remapped", "clock-free"]
    | map(. as $pair | [$cells[] | select(.pair == $pair).verdict] | unique | join("+"))
    | join(" ")' "$1/run.json"
}

# await COMMAND...: wait up to 30 s for the command to succeed.
await() {
  local try
  for ((try = 0; try < 600; try++)); do "$@" && return; sleep 0.05; done
  echo "never happened: $*"
  return 1
}

# ends_with STATUS PID: wait for a job of this shell, which must end with that status.
ends_with() {
  local status=0
  wait "$2" || status=$?
  same "$status" "$1"
}

# gone PID_FILE: whether every process listed in the file has ended.
gone() {
  local pid
  while read -r pid; do
    [[ ! -e /proc/$pid || $(cut -d' ' -f3 "/proc/$pid/stat") == Z ]] || return 1
  done <"$1"
}

# valid SCHEMA FILE: check a file with a validator other than ours.
valid() {
  /usr/bin/python3 -c 'import json, jsonschema, sys
jsonschema.validate(json.load(open(sys.argv[2])), json.load(open(sys.argv[1])))' \
    "$ROOT/docs/schema/$1.schema.json" "$2"
}

# need_namespaces: skip the test, aloud, where this user may not make namespaces.
need_namespaces() {
  bwrap --unshare-user --unshare-pid --dev-bind / / --proc /proc true 2>/dev/null ||
    skip "user namespaces are forbidden here"
}

# need_ptrace: skip the test, aloud, where a process may not trace its child.
need_ptrace() {
  /usr/bin/python3 -c 'import ctypes; exit(ctypes.CDLL(None).ptrace(0, 0, 0, 0) != 0)' ||
    skip "ptrace is forbidden here"
}
