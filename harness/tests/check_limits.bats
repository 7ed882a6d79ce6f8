#!/usr/bin/env bats
# rcec check: how many builds it makes, and what it reports when it is cut short.
# shellcheck disable=SC2016
load check

@test "a quick build is repeated before a pass, a slow one is not, and each states its rate" {
  need_all_inputs
  project <<<'echo fixed >out/a'
  run -0 check_by_default
  (($(record .builds) > 3))
  # The reference, and on up to three CPUs the build that has one of them, do not count.
  same "$(record '(.builds - '"$(($(nproc) < 4 ? 2 : 1))"') as $n | (1000 * (1 - pow(0.05; 1 / $n)) | ceil) == (1000 * .rate_ruled_out | round)')" true
  project <<<'sleep 1.6; echo fixed >out/a'
  run -0 check_by_default
  same "$(record .builds)" 3
}

@test "--no-trace gives the verdict and the roots after three builds, and no pass for an accepted cause" {
  need_all_inputs
  project <<<'uname -n >out/a'
  echo '{"accept": ["hostname"]}' >rcec.json
  run -1 check --no-trace -j2
  same "$(outcome) $(record '[.builds, .untraced.roots[0].path[0]] | join(" ")')" "unreproducible 3 out/a"
  contains "$output" "differs: out/a"
  valid check "$BATS_TEST_TMPDIR/record.json"
  project <<<'echo fixed >out/a'
  run -0 check --no-trace
}

@test "--max-builds bounds the search, keeps what is proved, and gives no pass that it cut short" {
  need_all_inputs
  project <<<'uname -n >out/a; id -un | cksum >out/b; umask | cksum >out/c'
  run -1 check --max-builds 7 -j1
  (($(record .builds) <= 7))
  same "$(record '[.causes[] | select(.status == "confirmed").input, .doubts[]?.kind] | join(" ")') $(record '.doubts[].kind')" "hostname limit"
  project <<<'echo fixed >out/a'
  run -0 check_by_default --max-builds 5
  (($(record .builds) <= 5))
  run -2 check --repeat 9 --max-builds 5
  run -2 check --max-builds 2
  contains "$output" "--max-builds"
}

# interrupt SIGNAL STATUS PATTERN: check the project, and send the signal once the log has the pattern.
interrupt() {
  rm -rf ../report ../log
  "$RCEC" check -j1 --out ../report --artifacts out -- sh build.sh >../log 2>&1 &
  await grep -qs "$3" ../log
  kill "-$1" $!
  ends_with "$2" $!
  valid check ../report/check.json
  cp ../report/check.json "$BATS_TEST_TMPDIR/record.json"
  [ ! -e ../report/statement.json ]
  same "$(ls -A "$TMPDIR")" ""
}

@test "an interrupt writes what is known, and never a pass" {
  need_all_inputs
  project <<<'[ "$(uname -n)" = builder ] || sleep 100; echo fixed >out/a'
  interrupt TERM 143 "build 1"
  same "$(outcome) $(record '.doubts[].kind')" "inconclusive interrupted"
  project <<<'[ "$(uname -n)" = builder ] || [ "$TZ" != UTC ] || sleep 100; uname -n >out/a'
  interrupt INT 130 "differs: out/a"
  same "$(outcome) $(record '.untraced.roots[0].b')" "unreproducible wombat-machine"
  contains "$(cat ../log)" "The check was interrupted"
}
