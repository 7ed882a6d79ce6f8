#!/usr/bin/env bats
load common

@test "the check of includes refuses one that points upwards" {
  mkdir -p harness/exec harness/cli report-gen/view
  echo '#include "exec/plan.h"' >harness/cli/run.c
  run -0 "$ROOT/ci/check-includes" .
  echo '#include "cli/command.h"' >harness/exec/plan.c
  echo '#include "diff/diff.h"' >report-gen/view/e1_view.c
  run -1 "$ROOT/ci/check-includes" .
  contains "$output" 'harness/exec/plan.c:1: exec may not include "cli/command.h"'
  contains "$output" 'report-gen/view/e1_view.c:1: report-gen may not include'
}

@test "the check of cycles refuses modules that include each other" {
  mkdir -p harness/exec report-gen
  echo '#include "exec/plan.h"' | tee harness/exec/{build.h,plan.c} >/dev/null
  run -0 "$ROOT/ci/check-cycles" .
  echo '#include "exec/build.h"' >>harness/exec/plan.c
  run -1 "$ROOT/ci/check-cycles" .
  contains "$output" exec/plan
}
