#!/usr/bin/env bats
# rcec run, killed at random moments.
# shellcheck disable=SC2016
load ../common

OPTIONS=(run --configs configs --corpora corpora)
outcome() { jq -c '[.cells[] | [.configuration, .program, .pair, .verdict, [.causes[].input]]]' "$1/run.json"; }
whole_lines() { [[ ! -e run/unfinished/journal ]] || head -n "$(wc -l <run/unfinished/journal)" run/unfinished/journal; }

@test "fifty kills, each followed by --resume, lose nothing and change no verdict" {
  need_namespaces
  for n in $(seq 25); do
    stand_in "clock-$n" <<<'sleep 0.2; date +%s >out'
    stand_in "folder-$n" <<<'sleep 0.2; pwd >out'
  done
  "$RCEC" "${OPTIONS[@]}" -j 16 --out calm 2>/dev/null
  RANDOM=1
  kills=0
  for ((round = 1; kills < 50; round++)); do
    rm -rf run
    until [[ -e run/run.json ]] || ((kills == 50)); do
      kept=$(whole_lines)
      "$RCEC" "${OPTIONS[@]}" -j 4 --out run --resume >/dev/null 2>&1 &
      sleep "$((RANDOM % 3)).$((RANDOM % 1000))"
      kill -KILL $! 2>/dev/null && kills=$((kills + 1))
      wait $! || true
      [[ -e run/run.json || $(whole_lines) == "$kept"* ]]
    done
    run -0 "$RCEC" "${OPTIONS[@]}" -j 16 --out run --resume
    same "$(outcome run)" "$(outcome calm)"
  done
  same "$(ls -A "$TMPDIR")" ""
}

@test "two runs at once, into two directories and into one" {
  stand_in directory <<<'sleep 0.3; pwd >out'
  "$RCEC" "${OPTIONS[@]}" --out one &
  "$RCEC" "${OPTIONS[@]}" --out two
  wait $!
  same "$(outcome one)" "$(outcome two)"
  statuses=$(for _ in 1 2; do { "$RCEC" "${OPTIONS[@]}" --out both >/dev/null 2>&1 && echo 0 || echo $?; } & done | sort | xargs)
  same "$statuses" "0 2"
  same "$(outcome both)" "$(outcome one)"
}
