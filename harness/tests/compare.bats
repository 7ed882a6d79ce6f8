#!/usr/bin/env bats
# rcec compare: what it finds, and what it may claim.
# shellcheck disable=SC2016
load common

measure() { "$RCEC" run --no-trace --configs configs --corpora corpora --out "$@" >/dev/null 2>&1; }

# row NAME FILTER: apply a jq filter to a configuration's first row in $output.
row() { jq -cr --arg name "$1" 'first(.rows[] | select(.configuration == $name)) | '"$2" <<<"$output"; }
h1() { jq -r --arg name "$1" '.h1[] | select(.configuration == $name).verdict' <<<"$output"; }

# edit RUN COPY FILTER: copy a run's record through a jq filter.
edit() { mkdir "$2" && jq "$3" "$1/run.json" >"$2/run.json"; }

@test "under one version string, clang differs by the start files of a newer GCC, and gcc does not" {
  need gcc clang objcopy
  need_namespaces
  need_ptrace
  local own versions view=() directory
  own=$(dirname "$(realpath "$(clang -print-file-name=crtbeginS.o)")")
  versions=$(dirname "$own")
  mkdir newer
  ln -s "$own"/* newer
  rm newer/crt{begin,end}S.o
  objcopy --add-symbol other_begin=.text:0,local "$own/crtbeginS.o" newer/crtbeginS.o
  objcopy --add-symbol other_end=.eh_frame:0,local "$own/crtendS.o" newer/crtendS.o
  for directory in "$versions"/*; do view+=(--ro-bind "$directory" "$directory"); done
  local measure=("$RCEC" run --no-trace --keep-outputs --only gcc-O2-g --only clang-O2-g)
  "${measure[@]}" --out here &>/dev/null &
  run -0 bwrap --unshare-user --dev-bind / / --tmpfs "$versions" "${view[@]}" \
    --ro-bind newer "$versions/99" "${measure[@]}" --out there
  wait $!

  run -1 --separate-stderr "$RCEC" compare here there --json --out both
  same "$output" "$(cat both/compare.json)"
  valid compare both/compare.json
  same "$(row gcc-O2-g '[.verdict, .toolchain_differences]')" '["identical",[]]'
  same "$(row clang-O2-g '[.verdict, .reason]')" '["differs","toolchain"]'
  same "$(row clang-O2-g '[.differences[0].toolchain_files[] | [.role, .other_path]]')" \
    "[[\"start-file\",\"$versions/99/crtbeginS.o\"],[\"start-file\",\"$versions/99/crtendS.o\"]]"
  contains "$(row clang-O2-g .toolchain_differences)" "$own/crtbeginS.o"
  contains "$(row clang-O2-g '.differences[0].outputs[0].sections')" '".symtab"'
  lacks "$(row clang-O2-g '.differences[0].outputs[0].sections')" '".text"'
  contains "$(row clang-O2-g '.differences[0].outputs[0].roots')" other_begin
  same "$(h1 clang-O2-g)" undecided
  same "$("$RCEC" report both)" "$(cat both/report.md)"

  "$RCEC" bundle here --outputs
  "$RCEC" bundle there --outputs
  "$RCEC" bundle there --out light.tar.zst
  run -1 "$RCEC" compare here.tar.zst there.tar.zst
  contains "$output" other_begin
  run -1 "$RCEC" compare here.tar.zst light.tar.zst
  lacks "$output" other_begin
  contains "$output" .symtab
  contains "$output" crtbeginS.o
}

@test "a changed toolchain, an unstable row and an unexplained difference are told apart" {
  need_ptrace
  mkdir hidden
  echo 1 >table
  stand_in steady <<<'cat source.txt >out'
  stand_in upgraded <<<"cat '$PWD/table' >out"
  stand_in despite <<<"cat '$PWD/table' >/dev/null; touch out"
  stand_in hidden <<<"ls '$PWD/hidden' >out"
  stand_in clock <<<'date +%s%N >out'
  stand_in directory <<<'pwd >out'
  stand_in scratch '.configurations[0].remap = {flags: ["."]}' <<<'echo "$HOME" >out'
  stand_in hashed <<<'echo "$HOME" | cksum >out'
  stand_in remapped '.configurations[0].remap = {flags: ["."]}' <<<'echo "${1:-$PWD}" >out'
  measure one --keep-outputs
  echo 2 >table
  touch hidden/file
  measure two --keep-outputs
  run -1 "$RCEC" compare one two --json
  same "$(jq -r '.rows[] | "\(.configuration) \(.verdict) \(.reason // "")"' <<<"$output" | xargs)" \
    "clock differs unstable despite identical directory differs unstable hashed differs unstable $(
    )hidden differs unexplained remapped identical scratch differs unstable steady identical $(
    )upgraded differs toolchain"
  same "$(row upgraded '[.toolchain_differences[] | split("/")[-1]]')" '["table"]'
  same "$(row despite '.toolchain_differences | length')" 1
  contains "$(row directory '.differences[0].outputs[0].roots[0].b')" '$OTHER_WORK/'
  lacks "$output" "$BATS_TEST_TMPDIR"
  same "$(h1 steady) $(h1 hidden) $(h1 clock) $(h1 upgraded)" "undecided refuted refuted undecided"

  edit two far '.machines[0].cpu = "another"'
  run -1 "$RCEC" compare one far --json
  same "$(row hidden .reason)" machine
  same "$(h1 steady) $(h1 remapped) $(h1 hidden)" "holds holds refuted"
  same "$(h1 scratch) $(h1 directory) $(h1 upgraded)" "undecided undecided undecided"

  edit two blind '(.cells[].fingerprint // empty) |= {problem: "refused"}'
  run -1 "$RCEC" compare one blind --json
  same "$(row hidden .reason) $(row upgraded .reason) $(h1 hidden)" \
    "no-fingerprint no-fingerprint undecided"

  # A run of another toolchain between them does not hide a difference between like toolchains.
  edit one odd '(.cells[] | select(.configuration == "upgraded").outputs[]?) |=
    (.a.sha256 = "f" * 64 | .b.sha256 = "f" * 64)'
  run -1 "$RCEC" compare one two odd --json
  same "$(row upgraded '[.reason, [.differences[].runs]]')" '["unexplained",[[0,1],[0,2]]]'

  # The environment decides how a path is redacted, and is no difference between toolchains.
  TABLE=$PWD/table TOOLS=$PWD/configs measure three --only despite
  run -0 "$RCEC" compare two three --json
  same "$(row despite .toolchain_differences)" "[]"

  echo damage >>"two/outputs/$(echo 2 | sha256sum | cut -c1-64)"
  run -2 "$RCEC" compare one two
  contains "$output" "is not the file that was built"
}

@test "rows are comparable only if sources, flags, version and target agree, and none is exit 2" {
  stand_in cc '.version = ["echo", "1.0"]' <<<'touch out'
  measure one
  run -0 "$RCEC" compare one one/run.json
  edit one version '.configurations[0].version = "2.0"'
  edit one flags '.configurations[0].definition_sha256 = "0" * 64'
  edit one sources '.corpora.text.one["source.txt"] = "0" * 64'
  edit one epoch '.protocol.epoch = 1'
  edit one absent '.configurations[0].installed = false'
  edit one failed '.cells[].verdict = "build-failed"'
  edit one bare 'del(.cells[].outputs)'
  edit one empty '.cells = []'
  local name
  for name in version flags sources epoch absent failed bare empty; do
    run -2 --separate-stderr "$RCEC" compare one "$name" --json
    same "$name $(row cc .verdict)" "$name not-comparable"
    # shellcheck disable=SC2154
    contains "$stderr" "nothing is comparable"
  done
  edit one arm '(.cells[].fingerprint // empty).target = "elf64-aarch64"'
  edit one x86 '(.cells[].fingerprint // empty).target = "elf64-x86-64"'
  run -2 "$RCEC" compare arm x86
  contains "$output" "arm: another target: elf64-aarch64"
  run -0 "$RCEC" compare one version one --json
  same "$(row cc '[.compared, .left_out]')" '[[0,2],[{"reason":"another version: 2.0","run":1}]]'

  # Only the second build of a run departs.
  edit one second '(.cells[].outputs[]?).b.sha256 = "0" * 64'
  run -1 "$RCEC" compare one second

  run -2 "$RCEC" compare one
  run -2 "$RCEC" compare one nowhere
  contains "$output" nowhere
  edit one orphan '.configurations = []'
  run -2 "$RCEC" compare one orphan
  contains "$output" "cells[0].configuration"
  edit one lost '.configurations[0].machine = 7'
  run -2 "$RCEC" compare one lost
  contains "$output" "no such machine"
}

@test "over time, each verdict that moved is shown with what changed, in the order of the nights" {
  need_ptrace
  stand_in other <<<'touch out'
  stand_in cc '.version = ["echo", "1.0"]' <<<'echo fixed >out'
  measure monday
  stand_in cc '.version = ["echo", "1.1"]' <<<'echo "${SOURCE_DATE_EPOCH:-$(date +%s%N)}" >out'
  measure tuesday
  run -1 "$RCEC" compare tuesday monday --json
  same "$(jq -c '[.moved[] | [.configuration, .column, .runs, .from, .to, .changes]]' <<<"$output")" \
    '[["cc","clock-free",[1,0],"identical","differs",[{"a":"1.0","b":"1.1","what":"version"}]]]'
  run -1 "$RCEC" compare tuesday monday
  contains "$output" "version (1.0 → 1.1); "
  contains "$output" "configs/bin/cc"

  # Each machine has a history of its own.
  edit monday wednesday '.times.started = "2999-01-01T00:00:00Z"'
  edit tuesday arm '.machines[0].architecture = "other"'
  run -0 "$RCEC" compare monday arm wednesday --json
  same "$(jq -c .moved <<<"$output")" "[]"
}

@test "an inherited variable that differs explains other bytes, and refutes nothing" {
  need_ptrace
  stand_in reads '.inherit = {LEVEL: "default-level", SHARED: ""}' <<<'echo "$LEVEL" >out'
  stand_in ignores '.inherit = {LEVEL: ""}' <<<'touch out'
  stand_in moves '.inherit = {LEVEL: ""}' <<<'[ -z "$LEVEL" ] || pwd >out; touch out'
  stand_in overridden '.inherit = {LEVEL: ""} | .environment.LEVEL = "1"' <<<'touch out'
  measure one
  LEVEL=secret-level measure two
  valid run two/run.json
  same "$(jq -r '.configurations[-1].inherited_sha256.LEVEL' two/run.json)" \
    "$(printf LEVEL=secret-level | sha256sum | cut -c1-64)"
  same "$(jq '.configurations[] | select(.name == "overridden").inherited_sha256' two/run.json)" null
  run -1 grep -r secret-level two
  run -1 --separate-stderr "$RCEC" compare one two --json --out both
  valid compare both/compare.json
  same "$(row reads '[.reason, .differences[0].inherited_variables]') $(h1 reads)" \
    '["toolchain",["LEVEL"]] undecided'
  same "$(row ignores .verdict)" identical
  contains "$(cat both/report.md)" "or only one run records them: LEVEL."
  contains "$(cat both/report.md)" "| inherited LEVEL |"

  # A record without digests does not show that the values were equal.
  edit one old 'del(.configurations[].inherited_sha256)'
  run -1 --separate-stderr "$RCEC" compare old two --json
  same "$(row reads .reason) $(h1 reads)" "toolchain undecided"
  # A run with another value does not hide a difference between runs with one value.
  edit one odd '(.cells[].outputs[]?) |= (.a.sha256 = "f" * 64 | .b.sha256 = "f" * 64)'
  run -1 --separate-stderr "$RCEC" compare one two odd --json
  same "$(row reads .reason)" unexplained
}
