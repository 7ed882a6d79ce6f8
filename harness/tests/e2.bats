#!/usr/bin/env bats
# The gate audit: what it sees of real compilers, and that it can fail.
# shellcheck disable=SC2016
load common

# gate NAME [JQ_FILTER] <SCRIPT: a stand-in whose one case says "bad" where its twin says "good".
gate() {
  mkdir -p corpora/faults/typo/twin
  echo bad >corpora/faults/typo/source
  echo good >corpora/faults/typo/twin/source
  "$RCEC" declare corpora/faults >/dev/null
  stand_in "$1" '.configurations[0] += {experiment: "e2", corpus: "faults", documented: {classes: [
    {cases: ["typo"], class: "emits-nothing", says: "Errors stop it.", source: "Its manual"}]}} | '"${2:-.}"
}

STRICT='grep -q good source || { echo error >&2; exit 1; }; echo code >out'

audit() { "$RCEC" run e2 --configs configs --corpora corpora "$@"; }

@test "real compilers show the surprises of the protocol" {
  need gcc gfortran clang llc
  run -0 "$RCEC" run e2 --only gcc --only gfortran --only clang-ir --only llc --out run \
    --expect "$ROOT/configs/expected/e2.json"
  contains "$output" "gfortran (error-after-module: units.mod)"
  contains "$output" "llc (invalid-ir: unit.s (empty))"
  contains "$(grep 'without a word' <<<"$output")" "gcc -w -Werror (constant-overflow)"
  contains "$output" "Disagrees with its documentation: clang-ir (invalid-ir)."
  valid run run/run.json
  lacks "$(cat run/run.json)" "$TMPDIR"
}

@test "a compiler that emits in spite of an error refutes H2, and one that stops does not" {
  gate strict <<<"$STRICT"
  gate lax <<<'echo code >out; grep -q good source || { echo error; exit 2; }'
  run -0 audit --only strict --out strict
  same "$(jq -c '[.hypothesis, .cells[0].trials[0].old_output]' strict/run.json)" '["holds","kept"]'
  run -0 audit --out both
  contains "$output" "H2 is refuted: 1 disagreement"
  contains "$output" "Fails, and still writes its output: lax (typo)."
  contains "$output" "Prints diagnostics on standard output: lax."
  same "$(jq -r '.configurations[0].summary | "\(.class) \(.documented_class)"' both/run.json)" \
    "always-emits emits-nothing"
  same "$(jq -r '.cells[0].trials[0].fault.files.out.sha256' both/run.json)" \
    "$(echo code | sha256sum | cut -c-64)"
}

@test "flags decide the class, and a stub of an output is not one" {
  flagged='.configurations[0].gate_flags = [["-x"]] | del(.configurations[0].documented)'
  gate opens "$flagged" <<<'[ "$1" ] || grep -q good source || { : >out; exit 1; }; echo code >out'
  gate shuts "$flagged" <<<'[ -z "$1" ] || grep -q good source || { rm -f out; exit 1; }; echo code >out'
  gate stub "$flagged" <<<'head -c 99 /dev/zero >out; grep -q good source && echo code >out'
  run -0 audit --out run
  same "$(jq -r '.hypothesis, (.cells[] | .verdict, (.trials[].old_output | values))' run/run.json | xargs)" \
    "undecided emits-nothing-unless-configured overwritten emits-unless-configured-not-to removed emits-nothing overwritten"
}

@test "a twin that does not build voids its case; a crash, a hang and a missing tool get no class" {
  gate void <<<'echo broken; exit 1'
  gate killed <<<'grep -q good source || kill -SEGV $$; echo code >out'
  gate reports '.crash = {says: ["panic"]}' <<<"${STRICT/error/panic}"
  gate hangs ".configurations[0].timeout = $HANG_LIMIT" <<<'grep -q good source || sleep 60; echo code >out'
  gate absent '.tool = "no-such-tool"' </dev/null
  run -3 audit --out run
  same "$(jq -r '.hypothesis, .cells[].verdict' run/run.json | xargs)" \
    "undecided not-installed timed-out crashed crashed void"
  contains "$output" "Not measured, because no-such-tool was not found: absent."
  same "$(cat run/logs/void/*)" broken
  valid run run/run.json
}

@test "a case without a twin, a statement about no case and an option of E1 are refused" {
  gate cc '.configurations[0].documented.classes[0].cases = ["tpyo"]' <<<"$STRICT"
  run -2 audit
  contains "$output" 'cc: documented.classes: there is no case "tpyo"'
  gate cc <<<"$STRICT"
  run -2 audit --repeat 2
  contains "$output" "leave out --repeat"
  cp corpora/faults/typo/{source,twin/}
  "$RCEC" declare corpora/faults
  run -2 audit
  contains "$output" "typo has no twin that differs from it"
}

@test "a fault whose source has the wrong name gets no class" {
  gate cc '.configurations[0].command += ["source"]' <<<"$STRICT"
  mv corpora/faults/typo/{source,sauce}
  "$RCEC" declare corpora/faults
  run -2 audit
  contains "$output" "typo has no file source, which the command of cc names"
}

@test "shards merge to the whole run, and --expect and compare see a class move" {
  gate one <<<"$STRICT"
  gate two <<<'echo code >out'
  audit --out whole
  audit --shard 1/2 --out first
  audit --shard 2/2 --out second
  "$RCEC" merge first second --out merged
  facts='{hypothesis, cells, summaries: [.configurations[].summary]}'
  same "$(jq "$facts" merged/run.json)" "$(jq "$facts" whole/run.json)"
  run -0 "$RCEC" compare whole merged
  contains "$output" "2 identical"

  gate two <<<"$STRICT"
  echo '{"verdicts": {"one": {"*": "emits-nothing"}, "two": {"typo": "always-emits"}}}' >expected.json
  run -1 audit --out later --expect expected.json
  contains "$output" "moved: two typo: expected always-emits, got emits-nothing"
  contains "$output" "1 verdict as expected"
  run -1 "$RCEC" compare whole later --json
  same "$(jq -r '.rows[].verdict, .moved[].to' <<<"$output" | xargs)" "identical differs emits-nothing"
  contains "$("$RCEC" report whole later)" "two (typo)"
}

@test "a killed audit resumes without building its finished cases again" {
  gate first '.configurations[0].seconds = 9' <<<"echo >>'$PWD/builds'; $STRICT"
  gate second <<<"[ -e '$PWD/go' ] || { touch '$PWD/waiting'; sleep 60; }; $STRICT"
  "$RCEC" run e2 --configs configs --corpora corpora -j 1 --out run 3>&- &
  await test -e waiting
  kill -9 $!
  wait $! || true
  touch go
  run -0 "$RCEC" run --resume --out run
  same "$(wc -l <builds) $(jq -r .hypothesis run/run.json)" "3 holds"
}

@test "the shipped expectations name every configuration, and there are 40 cases or more" {
  valid expect "$ROOT/configs/expected/e2.json"
  same "$(jq -rs '[.[].configurations[] | select(.experiment == "e2").name] | sort[]' "$ROOT"/configs/*.json)" \
    "$(jq -r '.verdicts | keys[]' "$ROOT/configs/expected/e2.json")"
  jq -es '[.[].programs | keys[]] | length >= 40' "$ROOT"/corpora/faults-*/manifest.json
}
