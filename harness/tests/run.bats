#!/usr/bin/env bats
# rcec run: the protocol and its verdicts.
# shellcheck disable=SC2016
load common

measure() { "$RCEC" run --no-trace --configs configs --corpora corpora --out run "$@"; }

@test "gcc and clang give the study's verdicts, and a record that accounts for every byte" {
  need gcc clang
  run -0 --separate-stderr "$RCEC" run --no-trace --only 'gcc-O2*' --only clang-O2-g --out run \
    --json --expect "$ROOT/configs/expected/e1.json"
  same "$output" "$(cat run/run.json)"
  valid run run/run.json
  same "$(verdicts run gcc-O2-g)" "identical differs identical identical"
  same "$(verdicts run gcc-O2)" "identical identical identical identical"
  same "$(verdicts run clang-O2-g)" "identical differs identical identical"
  jq -e '[.cells[] | select(.verdict == "differs") | .outputs[]] | length == 4 and all(
    .a.sha256 != .b.sha256 and .a.build_dir_copies > 0 and .differing_bytes > 0
    and (.sections | add) == .differing_bytes and .sections[".debug_line_str"] > 0)' run/run.json
  contains "$(grep '^| gcc-O2-g ' run/report.md)" "differs, 2 of 2 programs, up to "
  same "$("$RCEC" report run)" "$(cat run/report.md)"
  same "$(ls -A "$TMPDIR")" ""
}

@test "a compiler that leaks the clock or its directory is caught in the right pairs" {
  stand_in clock <<<'date +%s >out'
  stand_in fallback <<<'echo "${SOURCE_DATE_EPOCH:-$(date +%s)}" >out'
  stand_in directory '.configurations[0].remap = {flags: ["."]}' <<<'echo "${1:-$PWD}" >out'
  stand_in length <<<'printf %s "$PWD" | wc -c >out'
  stand_in steady <<<'{ cat source.txt; stat -c %Y source.txt; echo "$HOME $TMPDIR"; } >out'
  run -0 measure
  same "$(verdicts run clock)" "differs differs not-tested differs"
  same "$(verdicts run fallback)" "identical identical not-tested differs"
  same "$(verdicts run directory)" "identical differs identical identical"
  same "$(verdicts run length)" "identical differs not-tested identical"
  same "$(verdicts run steady)" "identical identical not-tested identical"
  contains "$output" "differs 1/1"
}

@test "a build sees the protocol's environment and a fresh directory, and nothing else" {
  stand_in spy '.environment = {CACHE: "$SCRATCH/cache"}' <<EOF
{ env | cut -d= -f1 | grep -vE '^(PWD|OLDPWD|SHLVL|_)\$' | sort | xargs
  echo "\$LC_ALL \$TZ \$(stat -c %Y source.txt) \$(umask) \$(ls -A . "\$HOME" "\$TMPDIR" | grep -v : | xargs)"
  [ ! -e "\$CACHE" ] || echo warm; cat; } >>"$PWD/seen"
touch out "\$CACHE" "\$HOME/left" "\$TMPDIR/left"
EOF
  umask 077
  LEAK=1 run -0 measure -j 1 <<<"typed"
  same "$(sort -u seen)" "$(printf '%s\n' "C UTC 1735689600 0022 source.txt" \
    "CACHE HOME LC_ALL PATH SOURCE_DATE_EPOCH TMPDIR TZ" "CACHE HOME LC_ALL PATH TMPDIR TZ" | sort)"
}

@test "the second build of every pair starts at least 1.1 s after the first ends" {
  stand_in timed <<<"echo \"\$HOME \$(date +%s%3N)\" >>'$PWD/starts'; touch out"
  run -0 measure -j 1
  same "$(awk '$1 in first { print ($2 - first[$1] >= 1100); next } { first[$1] = $2 }' starts | sort -u)" 1
  same "$(cut -d' ' -f1 starts | sort | uniq -d | wc -l)" 2
  # Another pair fills the first gap. How many more fit in it is up to the machine's speed.
  same "$(head -2 starts | cut -d' ' -f1 | sort -u | wc -l)" 2
}

@test "same-dir and two-dirs share their first build, so a program takes 7 builds, or 5 without a remapping" {
  # A build's line has its directory, its flag and whether it has the epoch.
  local log='echo "${PWD##*/},$1,${SOURCE_DATE_EPOCH:+epoch}" >>"$0.log";'
  stand_in remapped '.configurations[0].remap = {flags: ["."]}' <<<"$log"' echo "${1:-$PWD}" >out'
  stand_in plain <<<"$log touch out"
  stand_in noisy <<<"$log date +%s%N >out"
  # Only a first build with a scratch directory of its own shows that these bytes follow that.
  stand_in scratch <<<"$log"' echo "$HOME" | cksum >out'
  run -0 measure --repeat 1
  valid run run/run.json
  count_builds() { LC_ALL=C sort "configs/bin/$1.log" | uniq -c | xargs; }
  same "$(count_builds remapped)" \
    "2 build,, 2 build,,epoch 1 build,.,epoch 1 second-longer-folder,,epoch 1 second-longer-folder,.,epoch"
  same "$(count_builds plain)" "2 build,, 2 build,,epoch 1 second-longer-folder,,epoch"
  same "$(count_builds noisy)" "$(count_builds plain)"
  same "$(count_builds scratch)" "2 build,, 3 build,,epoch 1 second-longer-folder,,epoch"
  same "$(jq .times.builds run/run.json)" $((7 + 5 + 5 + 6))
  same "$(jq -r '.cells[] | select(.shares_first_build) | .configuration, .pair' run/run.json | xargs)" \
    "noisy two-dirs plain two-dirs remapped two-dirs"
  same "$(verdicts run remapped)" "identical differs identical identical"
  same "$(verdicts run noisy)" "differs differs not-tested differs"
  same "$(verdicts run scratch)" "identical identical not-tested identical"
  same "$(jq -c '[.configurations[].h1.builds]' run/run.json)" "[3,3,4,4]"
}

@test "slow configurations start first" {
  stand_in a-quick <<<"echo quick >>'$PWD/order'; touch out"
  stand_in z-slow '.configurations[0].seconds = 5' <<<"echo slow >>'$PWD/order'; touch out"
  run -0 measure -j1
  same "$(head -2 order | xargs)" "slow slow"
}

@test "--repeat catches a difference that two builds miss" {
  stand_in rare <<EOF
count="$PWD/\$(echo "\$PWD" | cksum)"; echo >>"\$count"
case \$PWD in *longer*) last=2 ;; *) last=3 ;; esac
[ "\$(wc -l <"\$count")" -lt \$last ] && echo usual >out || echo rare >out
EOF
  run -0 measure --repeat 2
  same "$(verdicts run rare)" "differs differs not-tested differs"
}

@test "a missing toolchain is a not-installed row, and fails an expectation" {
  stand_in absent '.tool = "no-such-compiler"' </dev/null
  stand_in broken '.version = ["bin/broken"]' <<<'echo "no default toolchain"; exit 1'
  run -0 measure
  same "$(verdicts run absent)" "not-installed not-installed not-installed not-installed"
  same "$(verdicts run broken)" "not-installed not-installed not-installed not-installed"
  echo '{"pairs": ["same-dir"], "verdicts": {"absent": ["identical"]}}' >expected.json
  run -2 measure --resume --expect expected.json
  contains "$output" "absent is not installed"
  run -0 "$RCEC" doctor --configs configs
  contains "$output" "fails its version command: no default toolchain"
  contains "$output" "Put no-such-compiler on PATH."
}

@test "the user's toolchain directory is searched after PATH, and a probe picks the copy and the choice" {
  stand_in cc '.tool = "cc0" | .version = ["cc0", "version"] | .configurations[0].command = ["cc0"]
    | .configurations += [.configurations[0] + {name: "cross", choices: {TARGET: ["x", "y"]},
        probe: ["cc0", "$TARGET"]}]' </dev/null
  mkdir -p path tools/cc/bin
  printf '#!/bin/sh\necho from-path; [ "$1" = version ]\n' >path/cc0
  printf '#!/bin/sh\necho from-folder; [ "$1" != x ]\n' >tools/cc/bin/cc0
  chmod +x path/cc0 tools/cc/bin/cc0
  PATH=$PWD/path:$PATH RCEC_TOOLCHAINS=tools run -3 measure
  same "$(jq -c '[.configurations[] | [.version, .definition.choices.TARGET]]' run/run.json)" \
    '[["from-path",null],["from-folder","y"]]'
}

@test "--expect names each verdict that moved, and leaves its file alone" {
  stand_in directory <<<'pwd >out'
  echo '{"pairs": ["same-dir", "two-dirs"], "verdicts": {"directory": ["differs", "identical"]}}' >e.json
  cp e.json before.json
  run -1 measure --expect e.json
  contains "$output" "moved: directory same-dir: expected differs, got identical"
  contains "$output" "moved: directory two-dirs: expected identical, got differs"
  cmp e.json before.json
  run -0 measure --resume --expect run
  echo '{"pairs": ["same-dir"], "verdicts": {"other": ["identical"]}}' >e.json
  run -2 measure --resume --expect e.json
}

@test "a record names no host, home, work directory or inherited value" {
  stand_in loud '.inherit = {TOKEN: ""}' <<<'echo "$TOKEN $PWD $HOME $0 $(uname -n)"; exit 1'
  stand_in leaky '.inherit = {TOKEN: ""}' <<<'echo "$TOKEN in $PWD" >out'
  HOME=$PWD TOKEN=hunter2-hunter2 run -3 measure
  local host='$HOSTNAME'
  [[ $(uname -n) != localhost ]] || host=localhost
  contains "$(jq -r '.cells[].failure.log_tail' run/run.json)" \
    '$TOKEN $BUILD $SCRATCH/home ~/configs/bin/loud '"$host"
  run -1 grep -r -e hunter2 -e "$BATS_TEST_TMPDIR" -e 'rcec-[A-Z0-9]\{6\}' run
}

@test "builds stay outside a git checkout that holds TMPDIR" {
  need git
  git init -q "$TMPDIR"
  stand_in lost <<<'! git rev-parse 2>/dev/null && touch out'
  run -0 measure
}

@test "a terminal gets an updating line with an estimate" {
  need script
  stand_in a <<<'touch out'
  stand_in b '.configurations[0].seconds = 0.001' <<<'sleep 0.7; touch out'
  TERM=xterm run -0 script -qec "'$RCEC' run --no-trace --configs configs --corpora corpora" /dev/null
  contains "$output" $'\r\033[K['
  contains "$output" " left"
  valid run results/e1-*/run.json
}
