#!/usr/bin/env bats
# --shard and rcec merge.
# shellcheck disable=SC2016
load common

measure() { "$RCEC" run --no-trace --configs configs --corpora corpora --out "$@" >/dev/null 2>&1; }

# absent NAME SECONDS: add a configuration of that cost, which no machine has to build.
absent() { stand_in "$1" ".tool = \"no-such-tool\" | .configurations[0].seconds = $2" </dev/null; }

names() { jq -r '[.configurations[].name] | join(" ")' "$1/run.json"; }

@test "three merged shards give the verdicts and causes of one whole run" {
  need gcc
  need_namespaces
  stand_in clock <<<'date +%s >out'
  stand_in steady <<<'cat source.txt >out'
  stand_in debug '.configurations[0].remap = {flags: ["-ffile-prefix-map=$BUILD=."]}' \
    <<<'echo "int x;" | gcc -g "$@" -x c -c - -o out'
  absent missing 0.001
  local traced=("$RCEC" run --configs configs --corpora corpora) index pids=()
  for index in 1 2 3; do
    "${traced[@]}" --shard "$index/3" --label "node $index" --out "s$index" &>/dev/null &
    pids+=($!)
  done
  run -0 "${traced[@]}" --out whole
  for index in "${pids[@]}"; do wait "$index"; done
  jq '.machines[0].cpu = "another"' s2/run.json >s2.json
  "$RCEC" bundle s3

  run -0 --separate-stderr "$RCEC" merge s3.tar.zst s1 s2.json --out merged --json
  same "$output" "$(cat merged/run.json)"
  valid run merged/run.json
  local findings='[(.cells[] | [.configuration, .program, .pair, .verdict, [.causes[] | [.input, .status]]]),
    (.configurations[] | del(.machine, .h1.builds, .h1.ruled_out_percent)), .corpora, .protocol, .toolchain_files, .shard, .only]'
  same "$(jq "$findings" merged/run.json)" "$(jq "$findings" whole/run.json)"
  same "$(jq -c '[.cells[].causes[] | select(.status == "confirmed").input] | unique' merged/run.json)" \
    '["build-path","clock"]'
  same "$(jq -r '.machines as $all | [.configurations[] | select($all[.machine].cpu == "another").name]
    | join(" ")' merged/run.json)" "$(names s2)"
  same "$(jq -c '[.machines[] | [.shard, .label]]' merged/run.json)" \
    '[[1,"node 1"],[2,"node 2"],[3,"node 3"]]'
  "$RCEC" merge s1 s2.json s3 --out again
  cmp merged/run.json again/run.json
}

@test "the screen says that a shard is not the whole run" {
  absent a 1
  run -0 "$RCEC" run --configs configs --corpora corpora --out part --shard 1/2
  contains "$output" "This is only shard 1 of 2"
  run -0 "$RCEC" run --configs configs --corpora corpora --out whole --shard 1/1
  lacks "$output" shard
}

@test "shards are even in cost, and do not follow what is installed" {
  absent a 8; absent b 7; absent c 4; absent d 3; absent e 1
  measure one --shard 1/2
  measure two --shard 2/2
  same "$(names one) / $(names two)" "a d e / b c"
  stand_in b '.configurations[0].seconds = 7' <<<'touch out'
  measure installed --shard 1/2
  same "$(jq -c .shard installed/run.json)" "$(jq -c .shard one/run.json)"
  local bad
  for bad in 0/2 3/2 1 1/0 a/b -1/2 1/2/3 1/99999 ""; do
    run -2 "$RCEC" run --shard "$bad" --out never
    contains "$output" "--shard takes I/N"
  done
  [ ! -e never ]
}

@test "more shards than configurations still merge, and each is judged on its own share" {
  absent a 1
  measure one --shard 1/2
  measure two --shard 2/2
  same "$(names two)" ""
  run -0 "$RCEC" merge one two
  same "$(names results/e1-*)" a
  run -0 measure again --shard 2/2 --expect one
}

@test "missing, repeated and mismatched parts are refused by name" {
  absent a 3; absent b 2; absent c 1
  local index
  for index in 1 2 3; do measure "s$index" --shard "$index/3"; done
  refuses() {
    run -2 "$RCEC" merge --out merged "${@:2}"
    contains "$output" "$1"
    [ ! -e merged ]
  }
  refuses "shard 2/3 is missing (b)" s1
  contains "$output" "shard 3/3 is missing (c)"
  cp -r s2 copy
  refuses "shard 2/3 is repeated: s2 and copy" s1 s2 s3 copy
  measure half --shard 2/2
  refuses "s1 is one of 3 shards and half one of 2" s1 half s3
  measure repeated --shard 2/3 --repeat 2
  refuses 's1 and repeated do not match in "protocol"' s1 repeated s3
  measure only-a --only a
  refuses "s2 is a shard and only-a is not" only-a s2 s3
  measure only-ab --only '[ab]'
  refuses "a is repeated: only-a and only-ab" only-a only-ab
  jq '.cells = [] | .configurations = []' s2/run.json >hollow.json
  refuses "hollow.json lacks its configuration b" s1 hollow.json s3
  run -2 "$RCEC" merge s1 s2 s3 --out s1
  contains "$output" "already holds a run"

  echo changed >corpora/text/one/source.txt
  "$RCEC" declare corpora/text
  measure later --shard 2/3
  refuses "s1 and later do not match" s1 later s3
  measure only-c --only c
  refuses "only-a and only-c do not match in corpora.text" only-a only-c
}

@test "disjoint --only runs merge, and so do merged runs" {
  absent a 1; absent b 1; absent c 1
  local name
  for name in a b c; do measure "$name" --only "$name" --label "$name"; done
  run -0 "$RCEC" merge c b --out bc
  run -0 "$RCEC" merge bc a --out abc --label all
  same "$(jq -c '[.label, .only, [.machines[.configurations[].machine].label]]' abc/run.json)" \
    '["all",["a","b","c"],["a","b","c"]]'
}
