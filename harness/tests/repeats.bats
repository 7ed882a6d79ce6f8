#!/usr/bin/env bats
# rcec run: repeats, rechecks, and the verdicts on H1 of a compiler whose builds may agree by chance.
# shellcheck disable=SC2016
load common

measure() { "$RCEC" run --configs configs --corpora corpora "$@"; }

get_h1() { jq -cr --arg name "$1" '.configurations[] | select(.name == $name).h1 | '"$2" run/run.json; }

# get_cells NAME FILTER: apply a jq filter to each measured cell of a configuration, by pair name.
get_cells() {
  jq -c --arg name "$1" '[.cells[] | select(.configuration == $name and .builds) | '"$2"']' run/run.json
}

# Sets $number to that of the build within its cell. A pair's first build is never in the longer directory.
COUNT='log=$0.$(echo "$PWD" | cksum); echo >>"$log"; number=$(wc -l <"$log")
  case $PWD in *longer*) number=$((number + 1)) ;; esac;'

@test "gcc -gctf, which a plain loop shows to have two outputs, never holds and never moves" {
  need gcc
  mkdir -p configs corpora/ctf/a
  echo 'int a, b;' | tee a.c >corpora/ctf/a/a.c
  local output_count
  output_count=$(for _ in {1..30}; do
    PWD=/proc/self/cwd gcc -gctf -c a.c && sha256sum a.o
  done | sort -u | wc -l)
  ((output_count > 1)) || skip "this gcc's -gctf is deterministic"
  "$RCEC" declare corpora/ctf
  jq -n '{tool: "gcc", configurations: [range(6) | {name: "ctf-\(.)", corpus: "ctf",
    environment: {PWD: "/proc/self/cwd"}, command: ["gcc", "-gctf", "-c", "a.c"], outputs: ["a.o"]}]}' \
    >configs/gcc.json
  run -0 measure --no-trace --out earlier
  run -0 measure --no-trace --out run
  valid run run/run.json
  same "$(jq -sc '[.[].configurations[].h1.registered] | unique' {earlier,run}/run.json)" '["refuted"]'
  run -1 --separate-stderr "$RCEC" compare earlier run --json
  same "$(jq -c '[.moved, ([.rows[] | [.verdict, .reason]] | unique)]' <<<"$output")" \
    '[[],[["differs","unstable"]]]'
}

@test "a cheap row is repeated, a costly one is not, and each verdict states its builds and rate" {
  stand_in third <<<"$COUNT"' echo $((number == 3)) >out'
  stand_in costly <<<'perl -e "1 until (times)[0] > 0.31"; touch out'
  run -0 measure --no-trace --out run
  same "$(get_cells third '[.verdict, .builds, .intermittent]' | jq -c unique)" '[["differs",3,true]]'
  same "$(get_cells costly .builds)" "[2,2,2]"
  # 1 - sqrt(0.05) = 0.776
  same "$(get_h1 costly '[.registered, .builds, .ruled_out_percent]')" '["holds",3,78]'
  same "$(get_h1 third '[.registered, .builds, .ruled_out_percent]')" '["refuted",5,null]'
  same "$(jq .times.repeats.builds run/run.json)" 3
  contains "$output" "Each pass rests on 3 builds, so a difference that is rarer than 78% of builds"
  contains "$(cat run/report.md)" "(3 builds rule out a rate of 78% or more)"
}

@test "--repeat fixes the number of builds" {
  stand_in stable <<<'touch out'
  run -0 measure --repeat 3 --out run
  same "$(get_cells stable .builds)" "[4,4,4]"
  # 1 - 0.05^(1/6) = 0.393
  same "$(get_h1 stable '[.builds, .ruled_out_percent]')" "[7,40]"
}

@test "an intermittent pair across directories refutes H1, though same-dir is identical" {
  stand_in cc <<<"$COUNT"' case $number$PWD in 3*longer*) echo rare ;; esac >out'
  run -0 measure --no-trace --out run
  same "$(verdicts run cc)" "identical differs not-tested identical"
  same "$(get_h1 cc .reason)" "two builds in one directory differ"
  same "$(get_cells cc 'select(.verdict == "identical").builds')" "[20,20]"
}

@test "a cause that neither the directory nor the epoch explains counts from any pair" {
  need_namespaces
  need_ptrace
  local remap='.configurations[0].remap = {flags: ["."]}' random='od -N8 /dev/urandom'
  stand_in two-dirs "$remap" <<<"if [ \"\$1\" ] || [ \"\${PWD##*/}\" = build ]; then echo; else $random; fi >out"
  stand_in clock-free <<<"if [ \"\$SOURCE_DATE_EPOCH\" ]; then echo; else $random; fi >out"
  # Only the first pair with the epoch agrees, so the recheck finds what clock-free showed.
  stand_in lucky <<<"echo \"\$HOME\" >>\"\$0.log\"; if [ \"\$SOURCE_DATE_EPOCH\" ] && [ \$(wc -l <\"\$0.log\") -le 6 ]
    then echo; else $random; fi >out"
  stand_in epoch <<<'echo "${SOURCE_DATE_EPOCH:-$(date +%s)}" >out'
  run -0 measure --repeat 1 --out run
  valid run run/run.json
  same "$(verdicts run two-dirs)" "identical differs identical identical"
  same "$(get_h1 two-dirs '[.registered, .reason, .declare]')" '["refuted","the cause random is confirmed",["random"]]'
  same "$(get_h1 clock-free '[.registered, .with_inputs_held, .declare]')" \
    '["undecided","holds-once-declared",["random"]]'
  same "$(verdicts run lucky), $(get_h1 lucky .registered)" "differs differs not-tested differs, refuted"
  same "$(get_cells lucky '[.rechecked, .causes[].input]')" '[[null,"random"],[true,"random"],[true,"random"]]'
  same "$(get_h1 epoch .registered) $(get_cells epoch .builds)" "holds [2,2,2]"
}

@test "a remedy does not work because one pair with it agrees" {
  need_namespaces
  need_ptrace
  stand_in cc '.configurations[0].remedies = [{name: "useless", pairs: ["same-dir"], flags: ["useless"]},
    {name: "effective", pairs: ["same-dir"], flags: ["effective"]}]' <<E2
case \$1 in
  useless) echo >>"\$0.useless"; echo \$((\$(wc -l <"\$0.useless") > 4)) ;;
  effective) echo ;;
  *) $COUNT echo \$((number == 3)) ;;
esac >out
E2
  run -0 measure --out run
  same "$(get_cells cc '.remedies[]?.outcome')" '["fails","works"]'
}

@test "an intermittent row moves by chance only while its toolchain is unchanged" {
  need_ptrace
  # It counts in a directory that it only lists, which is no part of a fingerprint.
  local script='log=$0.$(echo "$PWD" | cksum | tr -d " "); mkdir -p "$log"; mktemp -d -p "$log"
    [ "$(ls "$log" | wc -l)" = 3 ] && [ -e "$0.unlucky" ] && echo rare >out; touch out'
  stand_in cc <<<"$script"
  measure --no-trace --out first
  touch configs/bin/cc.unlucky
  run -0 measure --no-trace --out second
  contains "$output" "differs 1/1, flaky"
  run -1 --separate-stderr "$RCEC" compare first second --json --out both
  valid compare both/compare.json
  same "$(jq -c '[.moved[].flaky]' <<<"$output")" "[true,true,true]"
  stand_in cc <<<"$script # upgraded"
  measure --no-trace --out third
  run -1 --separate-stderr "$RCEC" compare first third --json
  same "$(jq -c '[.moved[].flaky]' <<<"$output")" "[null,null,null]"
}

@test "--expect accepts either verdict for a row that is declared flaky, and no failed build" {
  echo '{"verdicts": {"cc": {"same-dir": "differs"}}}' >expected.json
  stand_in cc <<<'touch out'
  run -1 measure --no-trace --expect expected.json --out plain
  stand_in cc '.configurations[0].flaky = "a race"' <<<'touch out'
  run -0 measure --no-trace --expect expected.json --out run
  valid run run/run.json
  same "$(get_h1 cc '[.registered, .with_inputs_held, .reason]')" '["undecided","undecided","known to be flaky: a race"]'
  stand_in cc '.configurations[0].flaky = "a race"' <<<false
  run -3 measure --no-trace --expect expected.json --out failed
  contains "$output" "moved: cc same-dir: expected differs, got build-failed"
}
