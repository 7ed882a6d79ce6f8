#!/usr/bin/env bats
# The docs hold no stale figure and no broken example; and the check of that can fail.
load ../../harness/tests/common

docs() { RCEC=$RCEC "$ROOT/ci/docs" "$@"; }

@test "every generated region of the docs is fresh" {
  docs check
}

@test "the examples of the docs run" {
  docs examples
}

@test "a region follows its record, and a stale one fails" {
  printf '%s\n' '<!-- generated: rcec report results/bench.json --table headline -->' \
    '<!-- end generated -->' 'Kept.' >README.md
  run -1 docs check .
  contains "$output" "README.md: a generated region is stale"
  docs fill .
  contains "$(cat README.md)" "Not measured"
  mkdir results
  cp "$ROOT/report-gen/tests/records/bench.json" results
  run -1 docs check .
  docs fill .
  contains "$(cat README.md)" "| speed-up | 1,234× | at least 10 | met |"
  same "$(tail -n 1 README.md)" "Kept."
  docs check .
  sed -i 's/1,234/1,235/' README.md
  run -1 docs check .
}

@test "a region without its end, or with an unknown table, is refused and nothing is lost" {
  printf '%s\n' '<!-- generated: rcec inputs clock -->' 'Prose.' \
    '<!-- generated: rcec inputs pid -->' '<!-- end generated -->' >README.md
  run -1 docs fill .
  contains "$output" "README.md:1: a region runs from"
  contains "$(cat README.md)" "Prose."
  cp "$ROOT/report-gen/tests/records/bench.json" .
  printf '%s\n' '<!-- generated: rcec report bench.json --table none -->' \
    '<!-- end generated -->' >README.md
  run -1 docs fill .
  contains "$output" "no table 'none'; it has: headline, "
}

@test "an example must end as it says, and use options that exist" {
  example() { printf '%s\n' '```'"$1" "${@:2}" '```' >README.md; }
  example 'sh run exit=1' 'echo 1 >a; echo 2 >b' 'rcec diff a b'
  docs examples .
  example 'sh run' 'echo 1 >a; echo 2 >b' 'rcec diff a b'
  run -1 docs examples .
  example 'sh run exit=1' 'false' 'false'
  run -1 docs examples .
  example sh 'rcec diff --colour a b'
  run -1 docs examples .
  contains "$output" "there is no 'rcec diff --colour'"
}
