#!/usr/bin/env bats
# rcec report, on stored records of real runs.
load ../../harness/tests/common
load records

@test "every kind of record passes its schema, by another validator" {
  echo 1 >a
  echo 2 >b
  run -1 "$RCEC" diff a b --out diff
  "$RCEC" doctor --json >doctor.json
  for record in "$RECORDS"/*.json diff/diff.json doctor.json; do
    valid "$(jq -r .kind "$record")" "$record"
  done
}

@test "text stays text in every format" {
  need cmark-gfm
  for record in "$RECORDS"/*.json; do
    name=$(basename "$record" .json)
    hostile "$name" >"$name.json"
    "$RCEC" report "$name.json" --out "$name"
    /usr/bin/python3 "$BATS_TEST_DIRNAME/read_back.py" "$name" "$HOSTILE"
  done
  "$RCEC" report e1.json "$RECORDS/e1.json" --out series
  /usr/bin/python3 "$BATS_TEST_DIRNAME/read_back.py" series "$HOSTILE"
}

@test "diff --out writes pages that its record gives again, and bytes that are no UTF-8 are shown" {
  mkdir a b
  echo 1 >$'a/n\xff<i>'
  echo 2 >$'b/n\xff<i>'
  run -1 "$RCEC" diff a b --out out
  contains "$(cat out/report.html)" 'n\xff&lt;i&gt;'
  contains "$(cat out/report.md)" "The two directories differ"
  "$RCEC" report out --format html | cmp - out/report.html
  run -2 "$RCEC" diff a b --out out
  contains "$output" "already exists"
  run -0 "$RCEC" diff a a --out a/inside
}

@test "the report of a diff counts the notes that its record does not list" {
  jq '.unlisted_notes = 3' "$RECORDS/diff.json" >diff.json
  contains "$("$RCEC" report diff.json)" "Not listed: 3 more notes."
  lacks "$("$RCEC" report "$RECORDS/diff.json")" "more note"
}

@test "a root kind that only a newer rcec knows is shown as unknown" {
  for kind in unknown newer-kind; do
    jq --arg kind "$kind" '.causes[].roots[]?.kind = $kind' "$RECORDS/check.json" >check.json
    "$RCEC" report check.json >"$kind.md"
  done
  contains "$(cat newer-kind.md)" "| unknown |"
  cmp unknown.md newer-kind.md
}

@test "the same records give the same bytes, in any order, locale and time zone" {
  jq '.times.started = "2030-01-01T00:00:00Z"' "$RECORDS/e1.json" >later.json
  "$RCEC" report "$RECORDS/e1.json" later.json --out one
  LC_ALL=de_DE.UTF-8 TZ=Asia/Tokyo "$RCEC" report later.json "$RECORDS/e1.json" --out two
  diff -r one two
}

@test "the findings count what the record holds" {
  run -0 "$RCEC" report "$RECORDS/e1.json" --findings
  contains "$output" "passed on one machine for 1 of 4 configurations, and was not tested across machines."
  contains "$output" "It is refuted for cobc, and undecided for 2."
  contains "$output" "- 1 of 2 configurations differs when built in the same directory: cobc."
  contains "$output" "- 0 of 1 configuration differs when built in two directories with the path remapped."
  contains "$output" "- The cause build-path is confirmed in 2 configurations: cobc and gcc-O2-g."
  contains "$output" "- A build failed in 1 configuration: broken."
  contains "$output" "- The toolchain is not installed for 1 configuration: absent."
  lacks "$output" "|"
}

@test "CSV holds each cell's own figure" {
  same "$("$RCEC" report "$RECORDS/e1.json" --format csv --table cells | grep '^gcc' | cut -d, -f3-5)" \
    "$(jq -r '.cells[] | select(.configuration == "gcc-O2-g")
      | "\(.pair),\(.verdict),\(.differing_bytes)"' "$RECORDS/e1.json")"
}

@test "JUnit fails what differs, and passes no check that has a doubt" {
  counts() { "$RCEC" report "$1" --format junit | sed -n 's/^<testsuites \(.*\)>/\1/p'; }
  same "$(counts "$RECORDS/e1.json")" 'tests="17" failures="5" errors="3" skipped="6"'
  same "$(counts "$RECORDS/check-failed.json")" 'tests="1" failures="0" errors="1" skipped="0"'
  jq '.verdict = "reproducible" | .causes = []' "$RECORDS/check.json" >passed.json
  same "$(counts passed.json)" 'tests="1" failures="0" errors="0" skipped="0"'
  jq '.not_varied = [{input: "pid", reason: "no namespace"}]' passed.json >doubted.json
  same "$(counts doubted.json)" 'tests="1" failures="0" errors="1" skipped="0"'
}

@test "several runs show which verdict moved, across machines and over time" {
  jq '.times.started = "2030-01-01T00:00:00Z" | (.cells[] | select(.configuration == "gcc-O2-g"
    and .pair == "remapped").verdict) = "differs"' "$RECORDS/e1.json" >later.json
  jq '.label = "laptop"' "$RECORDS/e1.json" >laptop.json
  run -0 "$RCEC" report later.json laptop.json "$RECORDS/e1.json" --table over-time-1
  same "${lines[2]}" "| gcc-O2-g, remapped | identical | **differs** |"
  run -0 "$RCEC" report later.json laptop.json "$RECORDS/e1.json" --table machines
  contains "${lines[0]}" "| laptop |"
  same "${lines[2]}" "| gcc-O2-g, remapped | **differs** | identical |"
  jq '.cells[].verdict = "not-installed"' later.json >empty.json
  run -0 "$RCEC" report empty.json laptop.json --findings
  contains "$output" "measured no row in common"
}

@test "a large run fits a job summary and a page, and says what was cut" {
  widened 625 | jq -c '(.configurations[].version | strings) *= 40' >large.json
  "$RCEC" report large.json --out large
  (($(stat -c %s large/report.md) < 1024 * 1024 && $(stat -c %s large/report.html) < 5000000))
  contains "$(grep 'did not fit' large/report.md)" "--table toolchains"
  grep -q '^## Machine' large/report.md
  grep -q 'cells did not fit' large/report.html
  same "$(wc -l <large/tables/cells.csv)" 10001
}

@test "a cell's replay script, run without rcec's engine, gives the cell's verdict" {
  need gcc
  cp -R "$ROOT/corpora" .
  "$RCEC" report "$RECORDS/e1.json" --format html >page.html
  replay() {
    /usr/bin/python3 -c 'import html, re, sys
print(html.unescape(re.search(f"<h2>{sys.argv[1]}<.*?<code>(work=.*?)</code>", sys.stdin.read(), re.S)[1]))' \
      "gcc-O2-g, $1" <page.html | sed 's/sleep 2/true/' | PATH=$(dirname "$RCEC"):$PATH sh
  }
  run -1 replay two-dirs
  contains "$output" "path in .debug_line_str"
  run -0 replay remapped
  contains "$output" "are identical"
}

@test "an experiment without a view gets a generic report" {
  jq '.experiment = "e9" | .hypothesis = "refuted" | .cells = [
    {configuration: "cobc", program: "one", verdict: "passed"},
    {configuration: "cobc", program: "two", verdict: "failed", reason: "it printed 3"},
    {configuration: "gcc-O2-g", program: "two", verdict: "not-tested", reason: "it has no such flag"}
  ]' "$RECORDS/e1.json" >e9.json
  run -0 "$RCEC" report e9.json
  contains "$output" "# Experiment e9"
  contains "$output" "The hypothesis is refuted. Verdicts: failed 1; not-tested 1; passed 1."
  contains "$output" "- cobc (two), failed: it printed 3."
  contains "$output" "- Not measured, because it has no such flag: gcc-O2-g."
  same "$("$RCEC" report e9.json --format csv | tr -d '\r')" \
    "$(printf '%s\n' Configuration,one,two cobc,passed,failed gcc-O2-g,,not-tested)"
  contains "$("$RCEC" report e9.json --format html)" "rcec run e9 --only cobc"
}

@test "a generic report shows the worst verdict of a column, and no hypothesis if there is none" {
  jq '.experiment = "e9" | .cells = [("passed", "failed", "not-tested")
    | {configuration: "cobc", program: ., input: "clock", verdict: .}]' "$RECORDS/e1.json" >e9.json
  run -0 "$RCEC" report e9.json
  contains "$output" "failed, 1 of 3 programs"
  lacks "$output" "hypothesis"
}

@test "a scorecard includes a generic report, whose table ids are safe file names" {
  jq '.experiment = "a/b"' "$RECORDS/e1.json" >other.json
  "$RCEC" report "$RECORDS/e2.json" other.json --out both
  contains "$(cat both/report.md)" "## Experiment a/b"
  [[ -f both/tables/a-b-matrix.csv ]]
}

@test "a benchmark shows its interval, and is inconclusive if that does not decide its target" {
  jq '(.results[2] + {value: 8.8, interval: [3.3, 17.7]}) as $result | .results += [
    $result + {name: "undecided", target: "under 10"},
    $result + {name: "untargeted", interval: [-1.5, 17.7]},
    $result + {name: "decided", target: "under 20", met: true},
    ($result + {name: "unjudged", target: "under 10"} | del(.interval))
  ]' "$RECORDS/bench.json" >bench.json
  valid bench bench.json
  run -0 "$RCEC" report bench.json --format csv --table one
  contains "$output" "undecided,8.8% (3.3 to 17.7),under 10,inconclusive,"
  contains "$output" "untargeted,8.8% (-1.5 to 17.7),,–,"
  contains "$output" "decided,8.8% (3.3 to 17.7),under 20,met,"
  contains "$output" "unjudged,8.8%,under 10,–,"
  contains "$("$RCEC" report bench.json --findings)" "2 of 4 targets met and 1 inconclusive, measured on"
  contains "$("$RCEC" report "$RECORDS/bench.json" --findings)" "1 of 2 targets met, measured on"
}

@test "bad requests and damaged records get a message" {
  jq '.cells[1].verdict = 3' "$RECORDS/e1.json" >damaged.json
  run -2 "$RCEC" report damaged.json
  contains "$output" "damaged.json: cells[1].verdict: must be one of"
  jq '.kind = "other"' "$RECORDS/e1.json" >unknown.json
  run -2 "$RCEC" report unknown.json
  contains "$output" 'unknown.json: this version of rcec does not know the kind "other"'
  run -2 "$RCEC" report "$RECORDS/e1.json" --format pdf
  contains "$output" "there are: markdown, html"
  run -2 "$RCEC" report "$RECORDS/e1.json" unknown.json
  contains "$output" 'unknown.json: this version of rcec does not know the kind "other"'
  run -2 "$RCEC" report "$RECORDS/e1.json" "$RECORDS/check.json"
  contains "$output" "report on it alone"
}
