#!/usr/bin/env bats
# A report gives the answer first, and claims no more than its record supports.
load ../../harness/tests/common
load records

# changed NAME JQ_FILTER [OPTION...]: report on that stored record after a change.
changed() {
  jq "$2" "$RECORDS/$1.json" >changed.json
  "$RCEC" report changed.json "${@:3}"
}

@test "E3 tells breaks on ordinary inputs from the others, and counts only what was judged" {
  run -0 changed e3 .
  contains "$output" "broken in 2 of 4 cells. Ordinary inputs break one only under gfortran-O2."
  contains "$output" "| gcc-fast-math | bounded | **refuted, third-f32, by special inputs only** |"
  run -0 changed e3 '.cells[3] |= (.verdict = "crashed" | del(.breaks))' --findings
  contains "$output" "broken in 1 of 3 judged cells, by special inputs only."
  contains "$output" "Undecided: 1."
}

@test "E3 says a break once, and does not count inputs that the record may have cut" {
  run -0 changed e3 '.cells[3].breaks.inputs = [range(256) | tostring]
    | .cells += [.cells[3] | .configuration = "gcc-lowered"]' --findings
  contains "$output" "- gcc-lowered and gfortran-O2 (exp-f64) are each refuted by 382 of 960 results"
  contains "$output" "from 0, 1 and more it gives"
}

@test "E3 shows the results of which a bound says nothing, and no error that rests on none" {
  contains "$(changed e3 . --findings)" "the bound says nothing of 4 of 1,920 results, in muladd-f64."
  contains "$(changed e3 . --format html)" "bound says nothing of 4 of 960 results."
  contains "$(changed e3 . --format csv --table cells)" "muladd-f64,bounded,certified,960,4,oracle"
  lacks "$(changed e3 '.cells[0].level = "exact"' --findings)" "says nothing"
  void='.cells[0] += {unbounded: 960, verdict: "not-tested", reason: "of this"}'
  contains "$(changed e3 "$void" --format csv --table errors)" "gcc-contract,,not-tested,,"
  contains "$(changed e3 "$void" --format csv --table plot)" "gcc-contract,,?,,"
  contains "$(changed e3 "$void" --findings)" "Not measured, because of this: gcc-contract."
}

@test "the plot marks a refuted level without colour, in every format" {
  contains "$(changed e3 . --format csv --table plot)" "gfortran-O2,▂ R,"
  contains "$(changed e3 . --format latex --table plot)" '\rule{6pt}{2pt}\textbf{ R}'
  contains "$(changed e3 . --format html --table plot)" '</span> R</td>'
}

@test "E2 names its disagreement first, and several runs count it" {
  one='.hypothesis = "refuted" | .cells[].agreement = "agrees"
    | .cells[0] += {agreement: "disagrees", program: "odd"}'
  run -0 changed e2 "$one" --findings
  contains "${lines[0]}" ", for $(jq -r '.cells[0].configuration' changed.json) (odd)."
  run -0 changed e2 "$one" changed.json --table runs
  [[ ${lines[2]} == *"| 1 |" ]]
}

@test "a suite's first sentence says why it fails, and a fault that compilers share is said once" {
  run -0 changed conformance .
  contains "$output" "Fails. Cases passed: 2. Failed: 2, under gcc and tcc. Rules without a case: 1."
  contains "$output" "- gcc and tcc (below-zero): its program printed something else."
  run -0 changed conformance '.cells[2].printed = "3"'
  contains "$output" "- tcc (below-zero)"
  contains "$output" 'Printed: "3"'
  contains "$(changed conformance '.cells[1].verdict = "crashed"')" "Crashed or hung, in may-reject: 1."
  contains "$(changed conformance . --format html)" "Rule unsigned-wrap: Unsigned arithmetic wraps"
}

@test "the evidence of every audit's cell ends in the command that repeats it" {
  for name in e2 e3 conformance; do
    changed $name . --format html >page.html
    same "$(grep -c "<code>rcec run $name --only " page.html)" "$(grep -c '<aside' page.html)"
  done
}

@test "a user's names neither replace another table nor mark a column" {
  changed conformance '.configurations[].corpus = "machines"' --out out
  same "$(cut -d, -f1 out/tables/machines{,-2}.csv | grep -cxE 'Rule|System')" 2
  contains "$(changed e3 '.cells[0].program = "#1"' --format csv --table errors)" "Configuration,#1,"
}

@test "a title says which runs were compared, and that a shard is not the whole" {
  run -0 changed e2 '.label = "mine" | .shard = {index: 1, count: 2, assignment: {}, plan_sha256: ("0" * 64)}'
  contains "${lines[0]}" "stop? (mine) (only shard 1 of 2)"
  run -0 changed compare '.runs[0].name = "here" | .runs[1].name = "there"'
  contains "${lines[0]}" "Comparison of here and there"
}

@test "an input whose builds failed is neither harmless nor untested" {
  failed='.cells[] |= (del(.causes) | .verdict = if .input == "aslr" then "build-failed" else "identical" end)'
  contains "$(changed sensitivity "$failed" --table pins)" "| no input that was judged | aslr |"
  contains "$(changed sensitivity "$failed" --format csv --table sensitivity)" "gcc-O2-g,!,no,"
  contains "$(changed sensitivity "$failed" --format junit)" 'name="verdict"><error'
  contains "$(changed sensitivity "$failed" "$RECORDS/e2.json" --table scorecard)" \
    "none found, but not all was judged"
  contains "$(changed sensitivity '.cells[].verdict = "inconclusive"' --table pins)" "| gcc-O2-g | inconclusive |"
  contains "$(changed sensitivity . --table causes)" "| Varied |"
}

@test "a parent in doubt does not confirm another" {
  contains "$(changed bootstrap . --table stages)" "| same as gcc, which proves nothing |"
  contains "$(changed bootstrap '.doubts = []' --table stages)" "| same as gcc |"
  contains "$(changed bootstrap '.doubts = [] | .parents[3].kin = "gcc"' --table stages)" "proves nothing"
  contains "$(changed bootstrap .)" "Outputs of stage 2 from gcc"
}

@test "a check that found no cause is not called identical, and CSV has all its artifacts" {
  run -0 changed check '.causes = []' --findings
  contains "$output" "unreproducible: no cause was traced"
  same "$(changed check '.artifacts |= [.[0] + {path: range(300) | tostring}]' --format csv --table artifacts | wc -l)" 301
}

@test "two long values are cut at one place, so that only their difference is marked" {
  run -0 changed sensitivity '.cells[1].causes[0].roots[0] += {a: ("0123456789" * 5 + "x"),
    b: ("0123456789" * 5 + "longer")}' --format html --table causes
  contains "$output" "<mark>x</mark>"
  contains "$output" "<mark>longer</mark>"
}

@test "a count of differing bytes is marked as positional, and LaTeX keeps it beside the cause" {
  local one='(.cells[] | select(.configuration == "gcc-O2-g" and .pair == "two-dirs").differing_bytes) = 1697'
  contains "$(changed e1 "$one" --table matrix)" "up to 1,697 bytes by position: build-path"
  contains "$(changed e1 "$one" --table matrix --format latex)" "(up to 1,697 bytes by position: build-path)"
  contains "$(changed e1 . --table sections --format latex)" "Differing by position"
}

@test "the summary of H1 has the refutations of every matrix" {
  run -0 changed e1 '.experiment = "e1-extended" | (.configurations[] | select(.name == "gcc-O2-g").h1)
    += {registered: "refuted", only_remap_flags_differ: true}' "$RECORDS/e1.json" --table h1-summary
  same "${lines[2]}" "| e1 | 1 | 2 | cobc |"
  same "${lines[3]}" "| e1-extended | 0 | 2 | cobc and gcc-O2-g (only by the remapping flag that it records) |"
}
