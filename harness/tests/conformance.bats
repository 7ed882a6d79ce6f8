#!/usr/bin/env bats
# Conformance suites, for real C compilers and for a language whose programs are shell scripts.
# shellcheck disable=SC2016
load common

# language [JQ_FILTER]: the compiler runs the source's "#!" line, if it has one, and else copies it
# to a program.
language() {
  stand_in lang '.configurations[0] += {experiment: "conformance", corpus: "suite", run: ["sh", "out"]}
    | '"${1:-.}" <<<'eval "$(sed -n "s/^#!//p" source)"; cp source out'
  mkdir corpora/suite
  echo '{"r1": "The first rule."}' >corpora/suite/rules.json
}

# add NAME SOURCE KEYS: a case of the rule r1.
add() {
  mkdir -p "corpora/suite/$1"
  echo "$2" >"corpora/suite/$1/source"
  jq -n "{rule: \"r1\"} + {$3}" >"corpora/suite/$1/case.json"
}

suite() {
  "$RCEC" declare corpora/suite >/dev/null
  rm -rf run
  "$RCEC" run conformance --configs configs --corpora corpora --out run "$@"
}

@test "gcc, clang and tcc pass the shipped suite" {
  need gcc clang tcc
  run -0 "$RCEC" run conformance --out run
  same "$(jq -c '[.configurations[] | [.name, .summary.verdicts.passed]]' run/run.json)" \
    '[["clang",8],["gcc",8],["tcc",8]]'
  valid run run/run.json
}

@test "each way to break a band fails the suite, and may-reject never does" {
  language
  accept='band: "must-accept", prints: "4\n"' reject='band: "must-reject", diagnostic: "^E1[0-9]"'
  add accepted 'echo 4; echo noise >&2; exit 3' "$accept, status: 3"
  add rejected '#!echo E12; exit 255' "$reject"
  add may-crash '#!kill -ABRT $$' 'band: "may-reject"'
  add may-refuse '#!exit 1' 'band: "may-reject"'
  run -0 suite
  same "$(jq -r '.cells[].verdict' run/run.json | xargs)" "passed crashed rejected passed"

  add x-refused '#!exit 1' "$accept"
  add x-prints 'printf 4' "$accept"
  add x-status 'echo 4; exit 1' "$accept"
  add x-taken '#!echo E12' "$reject"
  add x-other '#!echo E2; exit 1' "$reject"
  add x-crash '#!echo E12; kill -SEGV $$' "$reject"
  add x-wrapped '#!echo E12; exit 139' "$reject"
  add x-twin '#!echo E12; exit 1' "$reject"
  mkdir corpora/suite/x-twin/twin
  echo '#!exit 1' >corpora/suite/x-twin/twin/source
  run -1 suite
  same "$(jq -c '[.cells[] | select(.program | startswith("x-")).verdict] | [length, unique]' run/run.json)" \
    '[8,["failed"]]'
  contains "$output" "lang (x-crash): a crash or a hang is no rejection"
  contains "$output" 'Printed: "4"'
  contains "$("$RCEC" report run --format junit)" 'name="x-twin, lang"><failure'
}

@test "a program that hangs fails, though it printed the right thing" {
  language '.configurations[0].run_timeout = 0.5'
  add hangs 'echo 4; sleep 60' 'band: "must-accept", prints: "4\n"'
  run -1 suite
  same "$(jq -r '.cells[].verdict' run/run.json)" failed
  contains "$output" "timed out after 0.5 s"
}

@test "a rule with no case, and a case with no rule, fail the suite" {
  language
  add fine : 'band: "may-reject"'
  echo '{"r1": "One.", "r2": "Two."}' >corpora/suite/rules.json
  run -1 suite
  contains "$output" "Rules of suite that have no case: r2."
  run -1 "$RCEC" merge run --out merged
  echo '{"verdicts": {"lang": {"*": "accepted"}}}' >expected.json
  run -1 suite --expect expected.json
  contains "$output" "0 moved"
  run -0 suite --shard 2/2
  add second : 'band: "may-reject", rule: "r2"'
  run -0 suite
  add stray : 'band: "may-reject", rule: "r3"'
  add bare : ''
  rm corpora/suite/bare/case.json
  run -1 suite
  same "$(jq -r '.cells[].verdict' run/run.json | xargs)" "no-rule accepted accepted no-rule"
}

@test "a case whose source has the wrong name does not pass as rejected" {
  language
  jq '.configurations[0].command += ["./source"]' configs/lang.json >changed
  mv changed configs/lang.json
  add fine : 'band: "may-reject"'
  add misnamed : 'band: "must-reject", diagnostic: "source"'
  mv corpora/suite/misnamed/{source,sauce}
  run -2 suite
  contains "$output" "misnamed has no file source, which the command of lang names"
}

@test "a case that could not fail is refused, and a missing compiler does not pass" {
  language
  add one : 'band: "must-reject"'
  run -2 suite
  contains "$output" 'one/case.json: every must-reject case has a "diagnostic"'
  add one : 'band: "must-reject", diagnostic: "("'
  run -2 suite
  add one : 'band: "must-accept"'
  run -2 suite
  contains "$output" 'needs "prints"'
  add one : 'band: "may-reject"'
  rm configs/bin/lang
  run -2 suite
  contains "$output" "Undecided"
}

@test "a pattern that matches only the echoed source or its name does not pass" {
  need gcc clang
  mkdir -p configs corpora/suite
  echo '{"r1": "The first rule."}' >corpora/suite/rules.json
  local compiler
  for compiler in gcc clang; do
    jq -n --arg cc "$compiler" '{tool: $cc, configurations: [("never", "always") as $colour | {name: "\($cc)-\($colour)",
      experiment: "conformance", corpus: "suite", outputs: ["out"],
      command: [$cc, "-fdiagnostics-color=\($colour)", "-fmessage-length=90", "-xc", "-c", "source", "-o", "out"]}]}' \
      >"configs/$compiler.json"
  done
  local reject='band: "must-reject", diagnostic: "undeclared"'
  add real 'int f(void) { return total; } /* undeclared */' "$reject"
  add spanning 'int f(void) { return total; }' 'band: "must-reject", diagnostic: "undeclared(.*\n)+.*return"'
  add x-comment $'\tint a = ;\t/* undeclared \303\251 */' "$reject"
  add x-long "int a = 1 $(printf '+ 1 %.0s' {1..60}), undeclared = ; /* $(printf 'z %.0s' {1..60}) */" "$reject"
  run -1 suite
  same "$(jq -c '[.cells[] | [.program, .verdict, .reason]] | unique[]' run/run.json)" "$(printf '%s\n' \
    '["real","passed",null]' '["spanning","passed",null]' \
    '["x-'{comment,long}'","failed","it was rejected, but only the echo of its source matches undeclared"]')"
}

@test "an echo without carets and a file name do not pass, but a message that a comment repeats does" {
  language
  local reject='band: "must-reject", diagnostic: "E12|sour"'
  add predicted $'#!echo "error: E12"; exit 1\n# error: E12' "$reject"
  add x-margin '#!sed "s/^/%  1| /" s*; exit 1 # E12' "$reject"
  add x-name '#!echo $(echo ./s*):1: other; exit 1' "$reject"
  run -1 suite
  same "$(jq -r '.cells[].verdict' run/run.json | xargs)" "passed failed failed"
  same "$(jq '[.cells[] | select(.reason // "" | contains("only the echo"))] | length' run/run.json)" 2
}
