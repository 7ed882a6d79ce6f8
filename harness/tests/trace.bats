#!/usr/bin/env bats
# rcec run: causes, remedies, the verdicts on H1, and the sensitivity table.
# shellcheck disable=SC2016
load common

measure() { "$RCEC" run "$@" --configs configs --corpora corpora --out run; }

# causes NAME: the causes of each pair, in the protocol's order.
causes() {
  jq -r --arg name "$1" '[.cells[] | select(.configuration == $name)] as $cells
    | ["same-dir", "two-dirs", "remapped", "clock-free"]
    | map(. as $pair | [$cells[] | select(.pair == $pair).causes[]
        | .input + (if .status == "confirmed" then "" else "?" end)] | unique | join("+"))
    | map(if . == "" then "-" else . end) | join(" ")' run/run.json
}

h1() {
  jq -r --arg name "$1" '.configurations[] | select(.name == $name).h1
    | [.registered, .with_inputs_held, .declare[]?] | join(" ")' run/run.json
}

@test "a compiler that is added by JSON alone gets the cause of its planted leak, and its verdicts" {
  need_namespaces
  stand_in clean '.configurations[0].remap = {flags: ["."]}' <<<'echo "${1:-$PWD}" >out'
  stand_in pid <<<'echo $$ | cksum >out'
  stand_in clock '.configurations[0].remedies = [{name: "hold", hold: ["clock"]}, {name: "flag", flags: ["-x"]}]' \
    <<<'date +%s >out'
  stand_in epoch <<<'echo "${SOURCE_DATE_EPOCH:-$(date +%s)}" >out'
  stand_in seed <<<'od -N8 /dev/urandom >out'
  stand_in hashed '.configurations[0].remap = {flags: ["."]}' <<<'pwd | cksum >out'
  stand_in racy <<<'perl -MTime::HiRes=clock_gettime -e "print clock_gettime 1" >out'
  # Today's date is the same in both builds of a pair, so it is no cause of their difference.
  stand_in dated <<<'echo "$(date +%Y) $PWD" >out'
  run -0 measure
  valid run run/run.json
  same "$(causes clean), $(h1 clean)" "- build-path - -, holds holds"
  same "$(causes pid), $(h1 pid)" "pid pid - pid, refuted holds-once-declared pid"
  same "$(causes clock), $(h1 clock)" "clock clock - clock, refuted holds-once-declared clock"
  same "$(causes epoch), $(h1 epoch)" "- - - clock, holds holds"
  same "$(causes seed)" "random random - random"
  same "$(causes hashed), $(h1 hashed)" "- build-path build-path -, refuted holds-once-declared build-path"
  same "$(h1 racy)" "refuted nondeterministic"
  same "$(causes dated), $(h1 dated)" "- build-path - -, undecided holds-once-declared build-path"
  same "$(jq -c '[.cells[].remedies[]? | .name + " " + .outcome] | unique' run/run.json)" \
    '["flag fails","hold works"]'
  contains "$output" "For clock, pid, racy and seed, the clock-free pair only repeats"
  contains "$(cat run/report.md)" "| clock | same-dir | hold |"
}

@test "the compiler's own lines that name the directory are kept" {
  need_namespaces
  stand_in cc '.configurations[0] += {remap: {flags: ["."]}, undeclared: "import path",
    explain: {environment: {TELL: "1"}}}' <<<'[ -z "$TELL" ] || { echo "HASH cc"; echo "HASH _$PWD"; }; pwd >out'
  run -0 measure
  same "$(jq -c '.cells[].explanation // empty' run/run.json)" '{"a":["HASH _$BUILD"],"b":["HASH _$OTHER_BUILD"]}'
  same "$(jq -r '.configurations[0].h1.reason' run/run.json)" "missing: a declared import path"
}

@test "each cell's cause is proved by its own builds, and need not be that of the plain pairs" {
  need_namespaces
  stand_in pid <<<'echo $$ | cksum >out'
  run -0 measure
  same "$(causes pid)" "pid pid - pid"
  same "$(jq '[.cells[].causes[]?.proof | .held_builds >= 5 and .varied_builds >= 5] | all' run/run.json)" true
  stand_in pid <<<'if [ "$SOURCE_DATE_EPOCH" ]; then echo $$; else od -N8 /dev/urandom; fi | cksum >out'
  rm -r run
  run -0 measure
  same "$(causes pid)" "pid pid - random"
}

@test "another cell's builds do not vouch for a race that only begins like them" {
  need_namespaces
  # Without the epoch, the output follows the number of the build, and not the process ID.
  stand_in cc <<'EOF'
if [ "$SOURCE_DATE_EPOCH" ]; then if [ $$ -lt 20 ]; then echo 0; else echo $$ | cksum; fi >out; exit; fi
echo >>"$0.log"
case $(wc -l <"$0.log") in 2 | 4 | 6 | 7) echo 1 ;; *) echo 0 ;; esac >out
EOF
  run -0 measure -j1
  same "$(jq -c '[.cells[] | select(.pair == "clock-free").causes[] | select(.status == "confirmed").input]
    - ["nondeterministic"]' run/run.json)" "[]"
  contains "$(causes cc)" "pid pid - "
}

@test "a remedy that makes another configuration takes that one's verdict" {
  need_namespaces
  # The longer configuration goes first, so with one slot its pairs end before any tracing begins.
  stand_in cc '.configurations[0] as $plain | .configurations = [
    ($plain | .remedies = [{name: "same", environment: {FIXED: "$BUILD"}}, {name: "other", environment: {FIXED: "/build"}}]),
    ($plain | .name = "cc-fixed" | .seconds = 1 | .environment.FIXED = "$BUILD")]' <<<'echo "${PWD#"$FIXED"}" >out'
  run -0 measure -j1
  same "$(jq -c '[.cells[].remedies[]? | [.outcome, .reason]]' run/run.json)" \
    '[["works","measured as cc-fixed"],["fails",null]]'
}

@test "--no-trace finds no causes, and leaves the second verdict undecided" {
  stand_in clock <<<'date +%s >out'
  run -0 measure --no-trace
  same "$(causes clock), $(h1 clock) $(jq .times.builds run/run.json)" "- - - -, refuted undecided 5"
}

@test "without namespaces, a cause that cannot be confirmed is suspected" {
  need_namespaces
  stand_in pid <<<'echo $$ >out'
  stand_in clock <<<'date +%s >out'
  run -0 bwrap --unshare-user --disable-userns --dev-bind / / \
    "$RCEC" run --configs configs --corpora corpora --out run
  contains "$(causes pid)" "nondeterministic?+pid? "
  same "$(h1 pid)" "refuted undecided"
  same "$(causes clock)" "clock clock - clock"
}

@test "gcc's debug information is traced to the build path" {
  need gcc
  run -0 "$RCEC" run --only gcc-O2-g --out run
  same "$(causes gcc-O2-g), $(h1 gcc-O2-g)" "- build-path - -, holds holds"
  jq -e '[.cells[].causes[].roots[0]] | all(.attribute == "DW_AT_comp_dir" and .a == "$BUILD")' run/run.json
}

@test "the sensitivity table catches what a pair cannot" {
  need_namespaces
  stand_in dated <<<'echo "$(date -u +%F) $(id -un)" >out'
  stand_in fussy <<<'[ "$(umask)" = 0022 ] && touch out'
  stand_in broken <<<'exit 1'
  run -3 measure sensitivity
  valid run run/run.json
  with() { jq -r --arg name "$1" --arg verdict "$2" \
    '[.cells[] | select(.configuration == $name and .verdict == $verdict).input] | join(" ")' run/run.json; }
  same "$(with dated differs)" "clock user"
  contains "$(with dated identical)" "timezone tmpdir umask"
  contains "$(with fussy not-tested)" "umask"
  same "$(with broken identical)" ""
  contains "$output" "clock and user"
}

@test "a refutation says so if the outputs differ only in the remapping flag that they record" {
  local remap='.configurations[0].remap = {flags: ["--map=$BUILD=."]}'
  stand_in flag "$remap" <<<'echo "built with $1, and again $1" >out'
  stand_in more "$remap" <<<'echo "built with $1 in $PWD" >out'
  stand_in path '.configurations[0].remap = {flags: ["--root", "$BUILD"]}' <<<'pwd >out'
  run -0 measure --no-trace
  valid run run/run.json
  same "$(jq -c '[.configurations[].h1 | [.registered, .only_remap_flags_differ]]' run/run.json)" \
    '[["refuted",true],["refuted",null],["refuted",null]]'
  contains "$(cat run/report.md)" "refuted for flag (only by the remapping flag that it records), more and path."
}

@test "gnatmake differs only by the remapping flag that it records" {
  need gnatmake
  run -0 "$RCEC" run --only gnatmake-O2-g --no-trace --out run
  contains "$output" "the outputs differ only in the remapping flag that they record"
}
