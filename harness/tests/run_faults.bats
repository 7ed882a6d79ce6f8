#!/usr/bin/env bats
# rcec run: builds that misbehave, and runs that are cut short.
# shellcheck disable=SC2016
load common

OPTIONS=(run --repeat 1 --no-trace --configs configs --corpora corpora --out run)
measure() { "$RCEC" "${OPTIONS[@]}" "$@"; }
reason() { jq -r --arg name "$1" 'first(.cells[] | select(.configuration == $name)).failure.reason' run/run.json; }
stored() { [[ $(grep -c '"verdict": "identical"' run/unfinished/journal) -ge $1 ]]; }
# Two first builds hang, each with two processes. two-dirs waits for that of same-dir.
all_stuck() { [[ -e pids && $(wc -l <pids) == 4 ]]; }

# A quick toolchain, and one that hangs with a daemon until the file "go" exists.
quick_and_stuck() {
  stand_in quick '.configurations[0].seconds = 2' <<<"echo >>'$PWD/quick-builds'; touch out"
  stand_in stuck <<EOF
touch out; [ ! -e "$PWD/go" ] || exit 0
setsid sh -c 'echo \$\$ >>"$PWD/pids"; exec sleep 100' &
echo \$\$ >>"$PWD/pids"; exec sleep 100
EOF
}

@test "a build that fails, crashes or writes nothing is build-failed, and the rest goes on" {
  stand_in fails <<<'echo "line 3: no such type"; touch out; exit 4'
  stand_in crashes <<<'touch out; kill -SEGV $$'
  stand_in silent <<<'true'
  stand_in links <<<'ln -s /bin/sh out'
  stand_in unstartable '.configurations[0].command = ["no-such-program"]' </dev/null
  stand_in second <<<'[ "${PWD##*/}" = build ] && touch out'
  stand_in works <<<'mkdir -p a/b; touch a/b/c out; chmod 000 a/b out; chmod 500 a'
  run -3 measure
  contains "$(reason fails)" "exited with status 4"
  contains "$(reason crashes)" "killed by signal 11"
  same "$(reason silent)" "the build did not write the file out"
  same "$(reason links)" "the build did not write the file out"
  contains "$(reason unstartable)" "no-such-program could not be started"
  same "$(verdicts run fails)" "build-failed build-failed not-tested build-failed"
  same "$(verdicts run second)" "identical build-failed not-tested identical"
  same "$(verdicts run works)" "identical identical not-tested identical"
  same "$(cat run/logs/fails/one.same-dir.log)" "line 3: no such type"
  same "$(cat run/logs/fails/one.two-dirs.log)" "line 3: no such type"
  contains "$output" "line 3: no such type"
  valid run run/run.json
  same "$(ls -A "$TMPDIR")" ""
}

@test "a timeout kills the whole process tree" {
  quick_and_stuck
  run -3 measure --only stuck --timeout "$HANG_LIMIT" -j 3
  contains "$(reason stuck)" "timed out after $HANG_LIMIT s"
  same "$(wc -l <pids)" 4
  gone pids
}

@test "a daemon that a good build leaves is ended, and does not hold up the run" {
  stand_in daemon <<<"setsid sh -c \"sleep 100 && touch '$PWD/awaited'\" & echo \$! >>'$PWD/pids'; touch out"
  run -0 measure
  gone pids
  [ ! -e awaited ]
}

@test "a flood of output is cut to its start and its end" {
  stand_in flood <<<'echo first; yes "$(printf "\377\033[2J")" | head -c 20000000; echo; echo last; exit 1'
  run -3 measure
  log=run/logs/flood/one.same-dir.log
  same "$(head -1 $log) $(tail -1 $log)" "first last"
  [ "$(wc -c <$log)" -lt 3000000 ]
  lacks "$output" $'\033'
}

@test "Ctrl-C leaves no child or work directory, and --resume does only the rest" {
  quick_and_stuck
  "$RCEC" "${OPTIONS[@]}" -j 6 2>log &
  await stored 3
  await all_stuck
  kill -INT $!
  ends_with 130 $!
  gone pids
  same "$(ls -A "$TMPDIR")" ""
  [ ! -e run/run.json ]
  contains "$(cat log)" "rcec run --resume --out run"
  run -2 measure
  contains "$output" "holds an unfinished run"
  touch go
  run -0 "$RCEC" run --resume --out run
  same "$(wc -l <quick-builds)" 5
  same "$(verdicts run stuck)" "identical identical not-tested identical"
  [ ! -e run/unfinished ]
}

@test "kill -9 ends the builds and loses no finished cell, even in the middle of a line" {
  quick_and_stuck
  "$RCEC" "${OPTIONS[@]}" -j 6 2>log &
  await stored 3
  await all_stuck
  run -2 measure --resume
  contains "$output" "another rcec is writing"
  kill -KILL $!
  ends_with 137 $!
  await gone pids
  printf '{"key": "cell\\tstuck' >>run/unfinished/journal
  touch go
  run -2 measure --resume --only quick
  contains "$output" "cannot resume"
  run -0 measure --resume
  same "$(wc -l <quick-builds)" 5
  same "$(jq '.cells | length' run/run.json)" 8
  same "$(ls -A "$TMPDIR")" ""
}

@test "a record that fails its schema is still written, and the error names the key" {
  quick_and_stuck
  "$RCEC" "${OPTIONS[@]}" -j 6 2>log &
  await stored 3
  await all_stuck
  kill -TERM $!
  ends_with 143 $!
  sed -i 's/"differing_bytes": 0/"differing_bytes": -1/' run/unfinished/journal
  touch go
  run -2 --separate-stderr measure --resume --json
  contains "${stderr?}" "cells[0].differing_bytes: must be at least 0"
  contains "$stderr" "The record was written"
  lacks "$stderr" "--resume"
  same "$output" "$(cat run/run.json)"
  same "$(jq '.cells | length' run/run.json)" 8
  same "$(ls run)" run.json
}

@test "a full disk under the run or under the builds stops it, and costs no verdict" {
  need_namespaces
  stand_in big <<EOF
[ ! -e "$PWD/fill" ] || cat /dev/zero >>"$PWD/small/filler" 2>/dev/null
head -c 600000 /dev/zero >out
EOF
  mkdir small
  export RCEC
  run -0 bwrap --unshare-user --dev-bind / / --size 1000000 --tmpfs "$PWD/small" bash -c '
    TMPDIR=small "$RCEC" "$@" -j 1; echo "builds: $?"
    "$RCEC" "$@" --resume >/dev/null; echo "resumed: $?"
    touch fill
    "$RCEC" "$@" --out small/run; echo "record: $? $(ls small/run | xargs)"
    rm fill small/filler
    "$RCEC" run --resume --out small/run >/dev/null && cp -r small/run second' - "${OPTIONS[@]}"
  contains "$output" "is full"
  contains "$output" "builds: 2"
  contains "$output" "resumed: 0"
  contains "$output" "record: 2 unfinished"
  same "$(verdicts run big)" "identical identical not-tested identical"
  same "$(verdicts second big)" "identical identical not-tested identical"
}

@test "an existing run is never overwritten" {
  stand_in absent '.tool = "no-such-compiler"' </dev/null
  run -0 measure
  cp -r run before
  run -2 measure
  contains "$output" "already holds a run"
  run -0 measure --resume
  diff -r run before
  "$RCEC" run --configs configs --corpora corpora
  "$RCEC" run --configs configs --corpora corpora
  same "$(find results -name run.json | wc -l)" 2
}
