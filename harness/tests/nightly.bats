#!/usr/bin/env bats
# The nightly workflow's steps in their order, and the action, with stand-ins for the compilers.
# shellcheck disable=SC2016,SC2030,SC2031
load common

night() {
  RCEC=$RCEC NIGHTLY_DIR=$PWD/night NIGHTLY_CONFIGS=$PWD/configs NIGHTLY_REFERENCE=$PWD/reference \
    NIGHTLY_OPTIONS=--no-trace NIGHTLY_CORPORA=$PWD/corpora RUNNER_ENVIRONMENT='' GITHUB_OUTPUT='' \
    GITHUB_STEP_SUMMARY='' GITHUB_RUN_ID=${RUN_ID:-} "$ROOT/ci/nightly" "$@"
}

@test "a night fails for a verdict that moved, and not for other bytes or the reference" {
  stand_in cc <<<'echo one >out'
  run -0 night rehearse
  contains "$(cat night/summary.md)" "There is no previous run"
  cp -r night/merged reference

  stand_in cc <<<'echo two; pwd >out'
  run -1 night rehearse
  contains "$(cat night/summary.md)" "moved: cc one two-dirs: identical, now differs"

  run -0 night rehearse
  same "$(jq -r .verdict night/published/e1/against-{previous,reference}/compare.json | xargs)" \
    "differs differs"
  "$RCEC" report night/published/e1.tar.zst | cmp - night/published/e1/report.md
}

@test "a night fails for a broken build, a missing toolchain and a job that left no record" {
  stand_in broken <<<'false'
  stand_in absent '.tool = "no-such-tool"' </dev/null
  stand_in extended '.tool = "no-such-tool" | .configurations[0].experiment = "e1-extended"' </dev/null
  run -1 night rehearse
  contains "$output" 'toolchains=["absent","broken","extended"]'
  contains "$output" "missing: extended: no-such-tool was not found"
  contains "$output" "broken: broken one same-dir"
  contains "$output" "missing: absent: no-such-tool was not found"
  stand_in lost </dev/null
  run -1 night judge
  contains "$output" "missing: lost left no record"
  export NIGHTLY_EXCLUDE="arm/lost other/absent"
  NIGHTLY_RUNNER=arm run -1 night judge
  lacks "$output" "lost left no record"
  run -0 night plan
  same "${lines[1]}" 'exclude=[{"runner":"arm","toolchain":"lost"},{"runner":"other","toolchain":"absent"}]'
  NIGHTLY_TOOLCHAINS=typo run -2 night plan
}

@test "an E3 row whose device is missing is noted, and fails no night" {
  stand_in gpu '.configurations[0] += {experiment: "e3", probe: ["false"], run: ["true"],
    baseline: ["-O0"], flag_sets: [{name: "fast", flags: ["-O3"], level: "lossy"}]}' </dev/null
  echo '{"type": "int64", "formula": "x0", "results": 20, "range": [0, 9], "bound": {"ulps": 0}}' \
    >corpora/text/one/kernel.json
  "$RCEC" declare corpora/text
  run -0 night rehearse
  contains "$(cat night/summary.md)" "skipped: gpu-fast: "
}

@test "a flaky row and an extended row whose probe fails are noted, and fail no night" {
  stand_in known '.configurations[0] += {experiment: "e1-extended", flaky: "a race that costs $5"}' \
    <<<"[ ! -e '$PWD/unlucky' ] || date +%s%N >out; touch out"
  stand_in optional '.configurations[0] += {experiment: "e1-extended", probe: ["false"]}' </dev/null
  run -0 night rehearse
  contains "$(cat night/summary.md)" "skipped: optional: "
  same "$(jq -c '.configurations[0] | [.flaky, .h1.registered]' night/merged/e1-extended/run.json)" \
    '["a race that costs $5","undecided"]'
  touch unlucky
  run -0 night rehearse
  contains "$(cat night/summary.md)" "flaky: known one same-dir: identical, now differs"
  stand_in known '.configurations[0] += {experiment: "e1-extended", flaky: "a race"}' <<<'false'
  run -1 night rehearse
  contains "$output" "moved: known one same-dir: differs, now build-failed"
}

@test "a night runs the audits too, and fails for a class that moved or a suite that fails" {
  audits='.configurations = [.configurations[0] | (. + {experiment: "e2", corpus: "cases"}),
    (. + {experiment: "conformance", corpus: "cases"})]'
  mkdir -p corpora/cases/typo/twin
  echo bad >corpora/cases/typo/source
  echo good >corpora/cases/typo/twin/source
  echo '{"rule": "r", "band": "must-reject", "diagnostic": "no"}' >corpora/cases/typo/case.json
  echo '{"r": "A rule."}' >corpora/cases/rules.json
  "$RCEC" declare corpora/cases
  stand_in cc "$audits" <<<'echo no; grep -q good source && echo code >out'
  run -0 night rehearse
  stand_in cc "$audits" <<<'echo code >out'
  run -1 night rehearse
  contains "$output" "moved: cc typo e2: emits-nothing, now always-emits"
  contains "$output" "broken: cc typo failed: it was accepted"
}

@test "another repository's night builds its compiler first, and names a directory without toolchains" {
  run -2 night plan
  contains "$output" "There is no toolchain file in $PWD/configs"
  stand_in cc <<<'cp source.txt out'
  mv configs/bin/cc compiler-source
  stand_in other '.install = {manual: "Ask its vendor."} | .tool = "no-such-tool"' </dev/null
  export NIGHTLY_PROJECT=$PWD NIGHTLY_INSTALL=1
  NIGHTLY_SETUP='cp compiler-source configs/bin/cc' NIGHTLY_TOOLCHAINS=cc run -0 night rehearse
  same "$(verdicts night/merged/e1 cc)" "identical identical not-tested identical"
  NIGHTLY_TOOLCHAIN=other run -0 night install
  contains "$output" "other: must be installed by hand. Ask its vendor."
  NIGHTLY_SETUP='false | true; touch reached' run -1 night setup
  [[ ! -e reached ]]
}

@test "the cache key follows rcec's sources and not its tests or its path, and a hit builds nothing" {
  mkdir -p one/docs
  cp -r "$ROOT"/{Makefile,ci,harness,report-gen} one
  cp -r "$ROOT/docs/schema" one/docs
  printf '#!/bin/sh\n' >one/ci/install-packages
  printf '#!/bin/sh\necho downloading; exit 7\n' >one/ci/install-tools
  export RUNNER_TEMP=$PWD/temporary GITHUB_OUTPUT=
  first=$(one/ci/action-setup prepare)
  mv one two
  echo >>two/harness/tests/common.bash
  same "$(two/ci/action-setup prepare)" "$first"
  echo >>two/report-gen/render/page.css
  [[ $(two/ci/action-setup prepare) != "$first" ]]
  run -7 two/ci/action-setup build
  install -D /dev/null "$(sed -n 's/^path=//p' <<<"$first")"
  run -0 two/ci/action-setup build
  same "$output" ""
}

@test "the previous night is the latest of this branch and repository" {
  mkdir bin
  jq -n '{artifacts: [[1, "main", 7, false], [2, "main", 7, false], [3, "topic", 7, false],
      [4, "main", 8, false], [5, "main", 7, true], [6, "main", 7, false]]
    | map({created_at: "2030-01-0\(.[0])", expired: .[3], workflow_run:
      {id: .[0], head_branch: .[1], head_repository_id: .[2], repository_id: 7}})}' >artifacts.json
  printf '#!/bin/sh\n[ "$1" = api ] && exec cat "%s"\necho "$@"\n' "$PWD/artifacts.json" >bin/gh
  chmod +x bin/gh
  export PATH=$PWD/bin:$PATH GITHUB_REPOSITORY=owner/name GITHUB_REF_NAME=main
  RUN_ID=6 NIGHTLY_RUNNER=arm run -0 night previous
  contains "$output" "run download 2 --repo owner/name --name nightly-arm"
  RUN_ID=6 NIGHTLY_RUNNER=arm NIGHTLY_NAME=weekly run -0 night previous
  contains "$output" "--name weekly-arm"
  rm artifacts.json
  RUN_ID=6 run -0 night previous
  contains "$(cat night/summary.md)" "could not be fetched"
}

@test "the action reports the verdict of rcec check, and exits as it does" {
  mkdir project
  cd project
  echo text >source
  export RCEC GITHUB_OUTPUT=$BATS_TEST_TMPDIR/output GITHUB_STEP_SUMMARY=$BATS_TEST_TMPDIR/summary
  CHECK_COMMAND='cp source "a b"; umask >c' CHECK_ARTIFACTS=$'a b\n  c\n' \
    CHECK_OPTIONS=--vary=-all,+umask run -1 "$ROOT/ci/action-check"
  contains "$(cat "$GITHUB_OUTPUT")" verdict=unreproducible
  contains "$(cat "$GITHUB_STEP_SUMMARY")" umask
}
