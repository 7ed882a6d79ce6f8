#!/usr/bin/env bats
# The scorecard that rcec report makes from runs of several experiments.
load ../../harness/tests/common
load records

REFERENCE=$ROOT/results/reference

# score COMPILER COLUMN RUN...: print one cell; the columns count from 1.
score() {
  "$RCEC" report "${@:3}" --format csv --table scorecard | /usr/bin/python3 -c 'import csv, sys
print(*[row[int(sys.argv[2])] for row in csv.reader(sys.stdin) if row[0] == sys.argv[1]])' "$1" "$2"
}

# narrowed EXPERIMENT COMPILER [JQ_FILTER]: print a reference run with one compiler's rows.
narrowed() {
  jq --arg compiler "$2" '.configurations |= map(select(.toolchain == $compiler))
    | [.configurations[].name] as $names | .cells |= map(select(.configuration | IN($names[])))
    | '"${3:-.}" "$REFERENCE/$1/run.json"
}

@test "a compiler's row comes from what was measured, and says what was not" {
  stand_in steady <<<'echo fixed >out'
  stand_in placed <<<'pwd >out'
  stand_in dated <<<'date +%s >out'
  "$RCEC" run --configs configs --corpora corpora --out e1 &>/dev/null
  runs=(e1 "$REFERENCE/e2")
  row() { for column in 1 2 3 5; do score "$1" "$column" "${runs[@]}"; done | paste -sd '|'; }
  same "$(row steady)" "yes|none found|not measured|not measured"
  need_ptrace
  contains "$("$RCEC" report "${runs[@]}" --findings)" "; once pinned 2; "
  same "$(row placed)" "once pinned|build-path|not measured|not measured"
  same "$(row dated)" "once pinned|clock|not measured|not measured"
  same "$(row typescript)" "not measured|not measured|emits unless configured not to|not measured"
}

@test "the worst configuration and the worst run decide, and what is unknown is no pass" {
  narrowed e2 gcc >e2.json
  narrowed e1 gcc >good.json
  worse() {
    narrowed e1 gcc "$1" >worse.json
    echo "$(score gcc 1 good.json worse.json e2.json) | $(score gcc 2 worse.json e2.json)"
  }
  same "$(worse .)" "yes | build-path"
  same "$(worse '.configurations[0].h1.with_inputs_held = "nondeterministic" | .cells[].causes[]?.input = "nondeterministic"')" \
    "no, in gcc-O2 | none found, and noise remains"
  same "$(worse '.configurations[1].h1 += {registered: "refuted", with_inputs_held: "undecided"} | del(.cells[].causes)')" \
    "differs, cause unknown, in gcc-O2-g | none found, but not all was traced"
  same "$(worse 'del(.configurations[].h1, .cells[].causes) | .cells[].verdict = "build-failed"')" \
    "undecided, in gcc-O2 and gcc-O2-g | undecided"
  same "$(worse '.configurations[].installed = false')" "yes | not installed"
}

@test "a gate's class names the cases and the documentation that depart from it" {
  gate() {
    narrowed e2 clang '.cells[] |= (.verdict = "emits-nothing" | .agreement = "agrees") | '"$1" >e2.json
    score clang 3 e2.json "$RECORDS/e1.json"
  }
  same "$(gate .)" "emits nothing"
  [[ $(gate '.cells[0] += {verdict: "always-emits", agreement: "disagrees"}') == \
    "emits nothing, but not in 1 of "*" cases; 1 against its documentation" ]]
  # A case is held against its own configuration's class, not against another's.
  [[ $(gate '.configurations[0].summary.class = "always-emits"') == \
    "always emits (clang); emits nothing (clang-ir), but not in "*" cases" ]]
  same "$(gate '.configurations[0].summary.class = "always-emits" | (.cells[] | select(.configuration == "clang").verdict) = "always-emits"')" \
    "always emits (clang); emits nothing (clang-ir)"
}

@test "a level is kept only if all its cells were judged, and none refuted it" {
  levels() {
    narrowed e3 gcc '(.cells[] | select(.level != "lossy").verdict) = "not-refuted" | '"$1" >e3.json
    score gcc 4 e3.json "$RECORDS/e1.json"
  }
  one() { echo "first(.cells[] | select(.level == \"$1\")) |= (.verdict = \"$2\")"; }
  same "$(levels .)" "kept bitwise-in-class, bounded and exact"
  same "$(levels "$(one exact refuted) | $(one bounded certified)")" "kept bitwise-in-class and bounded; broke exact, in gcc-O0"
  same "$(levels "$(one bounded build-failed) | del(.cells[] | select(.verdict == \"build-failed\").level)")" \
    "kept bitwise-in-class and exact; undecided on bounded"
  same "$(levels '.cells |= map(select(.level == "lossy"))')" "no promise"
}

@test "each measured cell of the reference scorecard leads to its evidence, in any order of runs" {
  runs=("$REFERENCE"/{e1,e1-extended,sensitivity,e2,e3})
  "$RCEC" report "${runs[@]}" --out one
  mapfile -t runs < <(printf '%s\n' "${runs[@]}" | tac)
  "$RCEC" report "${runs[@]}" --out two
  diff -r one two
  /usr/bin/python3 - one/report.html <<'EOF_PYTHON'
import re, sys
page = open(sys.argv[1]).read()
cells = re.findall(r"<td.*?</td>", re.search(r"<table.*?</table>", page, re.S)[0])
measured = [cell for cell in cells if "not measured" not in cell]
assert len(measured) > 40
for cell in measured:
    panel = re.search(rf'<aside id="{re.search(r"#(evidence-[0-9]+)", cell)[1]}".*?</aside>', page, re.S)[0]
    assert "not installed" in cell or panel.count("<h3") > 0, panel
assert "did not fit" not in page[: page.index("<details>")]
EOF_PYTHON
  contains "$(cat one/report.md)" "## E2: what does a compiler's gate stop?"
  "$RCEC" report "$REFERENCE/e1" --format csv --table matrix | cmp - one/tables/e1-matrix.csv
}

@test "text stays text in a scorecard" {
  need cmark-gfm
  hostile e1 >e1.json
  hostile sensitivity >sensitivity.json
  "$RCEC" report e1.json sensitivity.json --out out
  /usr/bin/python3 "$BATS_TEST_DIRNAME/read_back.py" out "$HOSTILE"
}
