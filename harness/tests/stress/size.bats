#!/usr/bin/env bats
# Ten times the usual size. Each command must fit in 1 GB of memory of its own.
# shellcheck disable=SC2016
load ../check

bounded() { (ulimit -d 1000000 && "$@"); }

@test "2,000 cells" {
  stand_in cc '.configurations[0].remap = {flags: ["."]}' <<<'echo "${1:-$PWD}" >out'
  for n in $(seq 499); do cp -r corpora/text/one "corpora/text/p$n"; done
  "$RCEC" declare corpora/text
  run -0 "$RCEC" run --configs configs --corpora corpora --out run
  same "$(jq '[(.cells | length), ([.cells[].causes[] | select(.input == "build-path")] | length)] | @tsv' -r run/run.json)" $'2000\t500'
}

@test "a project of 100,000 files with 10,000 artifacts" {
  need_all_inputs
  for n in $(seq 100); do mkdir "d$n" && (cd "d$n" && seq 1000 | split -l 1 -a 3); done
  project <<<'cd out; seq 10000 | sed "7777s/$/ $(uname -n)/" | split -l 1 -a 4'
  run -1 bounded check
  same "$(outcome) $(record '[(.artifacts, .causes[0].artifacts) | length] | join(" ")')" "unreproducible hostname 10000 1"
}

@test "an artifact of 5 GB" {
  need_all_inputs
  project <<<'truncate -s 5G out/image; uname -n >>out/image'
  run -1 bounded check --vary=-all,+hostname
  same "$(outcome)" "unreproducible hostname"
}

@test "a build that prints gigabytes" {
  project <<<'head -c 3G /dev/zero; echo; echo last; exit 1'
  run -3 bounded check
  contains "$(record .failure.log_tail)" last
}

@test "two files of 5 GB that differ near their ends" {
  for side in a b; do truncate -s 5G "$side" && echo "built in /home/$side$side$side/src" >>"$side"; done
  run -1 --separate-stderr bounded "$RCEC" diff --json a b
  same "$(jq -c '[.differing_bytes, (.roots[] | .kind, .offset)]' <<<"$output")" '[3,"path",5368709120]'
}

@test "30 runs compared, of which one has other bytes" {
  stand_in cc '.configurations[0].remap = {flags: ["."]}' <<<"cat source.txt '$PWD/state' >out"
  for n in $(seq 24); do cp -r corpora/text/one "corpora/text/p$n"; done
  "$RCEC" declare corpora/text
  for n in $(seq -w 30); do
    if [[ $n == 17 ]]; then echo odd; else echo usual; fi >state
    "$RCEC" run --no-trace --configs configs --corpora corpora --out "night-$n" &>/dev/null
  done
  run -1 --separate-stderr bounded "$RCEC" compare --json --out all night-*
  valid compare all/compare.json
  same "$(jq -c '[(.runs | length), (.rows | length), ([.rows[].verdict] | unique[])]' <<<"$output")" '[30,25,"differs"]'
  same "$(jq -c '[.rows[].differences[].runs | any(. == 16)] | unique' <<<"$output")" '[true]'
  rm -r night-17
  run -0 bounded "$RCEC" compare night-*
}
