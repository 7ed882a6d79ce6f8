#!/usr/bin/env bats
# Odd names, odd builds and odd machines.
# shellcheck disable=SC2016,SC2030,SC2031
load bootstrap

ODD=$'-a b\'c"d$(touch pwned)\n\xff*'

@test "check: odd names in the project, TMPDIR, sources and artifacts are never read by a shell" {
  need_all_inputs
  need git
  mkdir -- "$ODD" "../$ODD"
  export TMPDIR=$BATS_TEST_TMPDIR/$ODD
  cd -- "$ODD"
  echo source >"./$ODD"
  project <<<'for f in ./-*; do { cat "$f"; uname -n; } >"out/$f"; done'
  git init -q . && git add -A
  run -1 check --out "../$ODD.report"
  same "$(outcome)" "unreproducible hostname"
  same "$(record '.causes[0].artifacts[0]')" "out/${ODD/$'\xff'/\\xff}"
  run -1 "$RCEC" check --artifacts "out/$ODD" -- sh build.sh
  same "$(find "$BATS_TEST_TMPDIR" -name pwned)" ""
}

@test "run: odd names in the directories of configs, corpora and results, and in a source" {
  mkdir -- "$ODD" && cd -- "$ODD"
  stand_in cc '.configurations[0].command += ["$SOURCES"]' <<<'{ cat -- "$@"; pwd; } >out'
  echo odd >"corpora/text/one/$ODD"
  "$RCEC" declare corpora/text
  run -0 "$RCEC" run --configs configs --corpora corpora --out "./$ODD"
  same "$(verdicts "./$ODD" cc)" "identical differs not-tested identical"
  same "$(find "$BATS_TEST_TMPDIR" -name pwned)" ""
}

@test "clean-up follows no link, and removes nothing that rcec did not make" {
  mkdir ../precious "$TMPDIR/rcec-mine" && touch ../precious/file "$TMPDIR/rcec-mine/file"
  chmod 500 ../precious
  script="ln -s '$BATS_TEST_TMPDIR/precious' link; ln -s '$BATS_TEST_TMPDIR/precious' \"\$TMPDIR/link\"
    mkdir -p locked/deep; chmod 000 locked; cat >/dev/null"
  project <<<"$script; setsid sleep 100 & touch out/a"
  check --vary=-all,+umask
  stand_in cc <<<"$script; touch out"
  run -0 "$RCEC" run --configs configs --corpora corpora --out run
  same "$(stat -c %a ../precious) $(ls ../precious) $(find "$TMPDIR" -mindepth 1 -printf '%P ')" \
    "500 file rcec-mine rcec-mine/file "
  chmod 700 ../precious
}

@test "one core and no HOME" {
  need_namespaces
  project <<<'echo fixed >out/a'
  cpu=$(taskset -cp $$ | sed 's/.*[ ,-]//')
  run -2 env -u HOME taskset -c "$cpu" "$RCEC" check --artifacts out -- sh build.sh
  contains "$output" "Not varied: cpu-count (only one CPU is available"
  stand_in cc <<<'pwd >out'
  run -0 env -u HOME taskset -c "$cpu" "$RCEC" run --configs configs --corpora corpora --out run
  same "$(verdicts run cc)" "identical differs not-tested identical"
}

@test "every command works from a checkout with an odd name, on runs with odd names" {
  export TMPDIR=$BATS_TEST_TMPDIR/$ODD
  mkdir -p -- "$TMPDIR" "$ODD/build" && cd -- "$ODD"
  cp "$RCEC" build/rcec
  cp "$ROOT/Makefile" .
  for name in a b; do stand_in "$name" <<<'pwd >out'; done
  build/rcec run --no-trace --keep-outputs --shard 1/2 --out "./${ODD}1" &
  build/rcec run --no-trace --keep-outputs --shard 2/2 --out "./${ODD}2"
  wait $!
  build/rcec bundle --outputs --out "./$ODD.tar.zst" -- "${ODD}1"
  build/rcec merge --label "$ODD" --out "./$ODD" -- "$ODD.tar.zst" "${ODD}2"
  same "$(verdicts "./$ODD" a)" "identical differs not-tested identical"
  build/rcec report --out "./${ODD}3" -- "$ODD"
  run -0 build/rcec compare -- "$ODD" "$ODD.tar.zst"
  run -1 build/rcec diff -- "${ODD}1" "${ODD}2"
  same "$(find "$BATS_TEST_TMPDIR" -name pwned)" ""
}

@test "a secret in the environment is in no record, report or bundle of any command" {
  export API_TOKEN=hunter2-hunter2
  stand_in loud '.inherit = {API_TOKEN: ""} | .version = ["printenv", "API_TOKEN"]' <<<'env; exit 1'
  stand_in leaky '.inherit = {API_TOKEN: ""}' <<<'echo "$API_TOKEN in $PWD" >out'
  run -3 "$RCEC" run --configs configs --corpora corpora --keep-outputs --out run
  mkdir -p public/unpacked
  "$RCEC" bundle run --out run.tar.zst
  tar -xf run.tar.zst -C public/unpacked
  "$RCEC" merge run.tar.zst --out public/merged
  "$RCEC" report run --out public/report
  run -0 "$RCEC" compare run run.tar.zst --out public/compare
  "$RCEC" doctor --configs configs --json >public/doctor.json
  contains "$(cat public/unpacked/run.json)" '$API_TOKEN in'
  run -1 grep -r hunter2 public
}

@test "bootstrap: odd names are never read by a shell, and a secret stays out of its reports" {
  export TMPDIR=$BATS_TEST_TMPDIR/$ODD API_TOKEN=hunter2-hunter2
  mkdir -p -- "$TMPDIR" "$ODD" && cd -- "$ODD"
  scripted <<<'echo data >"out/$(printf -- "-a\n\377\$(touch pwned)")"'
  run -0 bootstrap --out "./$ODD"
  scripted <<<"echo $API_TOKEN; exit 1"
  run -3 bootstrap --out public
  contains "$(cat public/bootstrap.json)" '$API_TOKEN'
  run -1 grep -r hunter2 public
  same "$(find "$BATS_TEST_TMPDIR" -name pwned)" ""
}
