#!/usr/bin/env bats
# The reports in the programs that people read them with. `make test-pages` runs this.
load ../../../harness/tests/common
load ../records

@test "a cell leads to its evidence, by mouse and by keyboard, wide and narrow" {
  "$RCEC" report "$RECORDS/e1.json" --format html >page.html
  PYTHONPATH=$BATS_TEST_DIRNAME/.. /usr/bin/python3 "$BATS_TEST_DIRNAME/follow.py" page.html
}

@test "each kind of page fits a phone" {
  for name in bootstrap check compare conformance diff; do
    "$RCEC" report "$RECORDS/$name.json" --format html >$name.html
  done
  runs=("$ROOT"/results/reference/{e1,sensitivity,e2,e3})
  for run in "${runs[@]}"; do "$RCEC" report "$run" --format html >"${run##*/}.html"; done
  "$RCEC" report "${runs[@]}" --format html >scorecard.html
  PYTHONPATH=$BATS_TEST_DIRNAME/.. /usr/bin/python3 "$BATS_TEST_DIRNAME/fit.py" ./*.html
}

@test "every table compiles as LaTeX, and its text stays text" {
  for record in "$RECORDS"/*.json; do
    name=$(basename "$record" .json)
    hostile "$name" >"$name.json"
    "$RCEC" report "$record" --out "plain-$name"
    "$RCEC" report "$name.json" --out "hostile-$name"
  done
  {
    printf '%s\n' '\documentclass{article}' '\pdfpagewidth=300cm\textwidth=280cm'
    sed -n '1s/% Needs //p' plain-e1/tables/matrix.tex
    printf '%s\n' '\begin{document}'
    printf '\\input{%s}\\newpage\n' ./*/tables/*.tex
    printf '%s\n' '\end{document}'
  } >paper.tex
  pdflatex -halt-on-error -interaction=nonstopmode paper.tex
  run -0 pdftotext -raw paper.pdf -
  contains "$output" '=1+1</script><img'
  contains "$output" '__DATE__'
  contains "$output" '\input{y}'
  contains "$output" '[U+4E2D]'
}
