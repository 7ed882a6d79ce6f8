#!/usr/bin/env bats
# rcec run: globs and directories in "outputs", and the files that a build leaves undeclared.
# shellcheck disable=SC2016
load common

measure() { "$RCEC" run --configs configs --corpora corpora --out run "$@"; }

# get_cell NAME FILTER: apply a jq filter to a configuration's same-dir cell.
get_cell() {
  jq -cr --arg name "$1" '.cells[] | select(.configuration == $name and .pair == "same-dir") | '"$2" run/run.json
}

get_h1() { jq -r --arg name "$1" '.configurations[] | select(.name == $name).h1.'"$2" run/run.json; }

@test "a glob and a directory cover the inner classes that a plain javac writes" {
  need javac
  mkdir -p configs corpora/java/main plain
  echo 'public class Main { class Inner {} Object o = new Object() {}; }' >corpora/java/main/Main.java
  "$RCEC" declare corpora/java
  jq -n '{tool: "javac", configurations: [
    {name: "glob", corpus: "java", command: ["javac", "Main.java"], outputs: ["./*.class"]},
    {name: "directory", corpus: "java", command: ["javac", "-d", "plain", "Main.java"], outputs: ["plain/"]}]}' \
    >configs/javac.json
  javac -d plain corpora/java/main/Main.java
  run -0 measure --no-trace --repeat 1
  valid run run/run.json
  local sums='.outputs[] | "\(.a.sha256)  \(.path)"'
  same "$(get_cell directory "$sums" | sort)" "$(sha256sum plain/* | sort)"
  same "$(get_cell glob "$sums" | sort)" "$(cd plain && sha256sum -- * | sort)"
  same "$(get_cell glob '.outputs | length')" 3
  same "$(verdicts run glob)" "identical identical not-tested identical"
}

@test "a difference in any matched file, name or link is found, and traced" {
  need_namespaces
  local write='mkdir -p lib/deep; echo fixed >lib/a.o;'
  stand_in nested '.configurations[0].outputs = ["lib"]' <<<"$write pwd >lib/deep/b.o"
  stand_in shallow '.configurations[0] += {outputs: ["lib/*.o"], ignore: ["lib/deep"]}' <<<"$write pwd >lib/deep/b.o"
  stand_in deep '.configurations[0].outputs = ["**/*.o"]' <<<"$write pwd >lib/deep/b.o"
  stand_in named '.configurations[0].outputs = ["."]' <<<'touch "$(basename "$PWD").o"'
  stand_in linked '.configurations[0].outputs = ["lib"]' <<<"$write"' ln -s "$PWD/lib/a.o" lib/link'
  stand_in target '.configurations[0].outputs = ["out"]' <<<'mkdir real; pwd >real/a; ln -s real out'
  run -0 measure --keep-outputs
  valid run run/run.json
  local name
  for name in nested deep named linked target; do
    same "$name $(verdicts run "$name")" "$name identical differs not-tested identical"
  done
  same "$(verdicts run shallow), $(get_h1 shallow registered)" "identical identical not-tested identical, holds"
  same "$(jq -c '[.cells[].causes[] | [.input, .status]] | [length, unique]' run/run.json)" \
    '[5,[["build-path","confirmed"]]]'
  same "$(get_cell named '[.outputs[].path]')" '["build.o"]'
  contains "$(cat run/report.md)" "| named | two-dirs | one/build.o | only the first build wrote it |"
}

@test "a pattern that matches only sources, or a link that leads outside, fails the build" {
  stand_in sources '.configurations[0].outputs = ["*.txt"]' <<<'touch out'
  stand_in empty '.configurations[0].outputs = ["lib"]' <<<'mkdir lib'
  stand_in external '.configurations[0].outputs = ["*.o"]' <<<'touch a.o; ln -s /bin/sh b.o'
  stand_in removed <<<'rm -r "$PWD"'
  run -3 measure --no-trace
  same "$(get_cell sources .failure.reason)" "the build did not write the file *.txt"
  same "$(get_cell empty .failure.reason)" "the build did not write the file lib"
  same "$(get_cell external .failure.reason)" "the build did not write the file *.o"
  same "$(get_cell removed .failure.reason)" "the build did not write the file out"
}

@test "the sensitivity table does not take an unchanged source for an output" {
  stand_in sources '.configurations[0].outputs = ["*.txt"]' <<<'touch out'
  stand_in rewritten '.configurations[0].outputs = ["*.txt"]' <<<'echo more >>source.txt'
  stand_in added '.configurations[0].outputs = ["*.txt"]' <<<'touch out.txt'
  run -3 measure sensitivity
  same "$(jq -c '[.cells[] | select(.failure) | [.configuration, .failure.reason]]' run/run.json)" \
    '[["sources","the build did not write the file *.txt"]]'
  same "$(jq -c '[.cells[] | select(.configuration == "sources").verdict] | unique' run/run.json)" \
    '["build-failed"]'
}

@test "a source that the build rewrites is an output, even if its mtime is restored" {
  need_namespaces
  stand_in glob '.configurations[0].outputs = ["*.txt"]' \
    <<<'touch -r source.txt out.txt; pwd >>source.txt; touch -r out.txt source.txt'
  run -0 measure --no-trace --repeat 1
  same "$(verdicts run glob)" "identical differs not-tested identical"
  rm -r run
  run -0 measure sensitivity
  same "$(jq -r '.cells[] | select(.verdict == "differs").input' run/run.json)" build-path
}

@test "an undeclared file that differs is named, and H1 does not hold until it is ignored" {
  stand_in stable <<<'echo fixed | tee out >side'
  stand_in leaky <<<'echo fixed >out; date +%s%N >side; chmod 0 side'
  stand_in edits <<<'echo fixed >out; date +%s%N >>source.txt'
  stand_in ignored '.configurations[0].ignore = ["s*"]' <<<'echo fixed >out; date +%s%N >side'
  run -0 measure --no-trace
  valid run run/run.json
  contains "$output" "identical, but undeclared files differ"
  same "$(verdicts run leaky)" "identical identical not-tested identical"
  same "$(get_cell leaky .undeclared_outputs.differing) $(get_cell edits .undeclared_outputs.differing)" \
    '["side"] ["source.txt"]'
  same "$(get_h1 leaky registered) $(get_h1 leaky with_inputs_held)" "undecided undecided"
  contains "$(get_h1 leaky reason)" 'side in "outputs" or "ignore"'
  same "$(get_h1 stable registered) $(get_h1 ignored registered)" "holds holds"
  contains "$(cat run/report.md)" "| leaky | same-dir | one/side | it differs, and is not declared |"
}

@test "compare matches outputs by their unredacted names, and sees undeclared files" {
  mkdir hidden
  stand_in named '.configurations[0].outputs = ["*.o"]' <<<'touch long-module-name.o'
  stand_in side <<<"touch out; ls '$PWD/hidden' >side"
  stand_in random '.configurations[0].outputs = ["*.o"]' <<<'touch "$(date +%s%N).o"'
  MODULE=long-module-name measure --no-trace
  same "$(get_cell named '.outputs[0].path')" '$MODULE.o'
  mv run first
  touch hidden/file
  measure --no-trace
  jq '.machines[0].cpu = "another"' run/run.json >far.json
  run -1 --separate-stderr "$RCEC" compare first far.json --json --out compared
  valid compare compared/compare.json
  same "$(jq -c '[.rows[] | [.configuration, .verdict, .reason, .undeclared_outputs_differ]]' <<<"$output")" \
    '[["named","identical",null,null],["random","differs","unstable",null],["side","identical",null,true]]'
  same "$(jq -r '.h1[].verdict' <<<"$output" | xargs)" "holds refuted undecided"
}

@test "an audit takes a glob too" {
  stand_in lang '.configurations[0] += {experiment: "conformance", corpus: "suite", outputs: ["*.sh"],
    run: ["sh", "built.sh"]}' <<<'grep -q skip source || cp source built.sh'
  mkdir -p corpora/suite/{built,skipped}
  echo '{"r1": "A rule."}' >corpora/suite/rules.json
  echo 'echo 4' >corpora/suite/built/source
  echo 'echo 4 # skip' >corpora/suite/skipped/source
  jq -n '{rule: "r1", band: "must-accept", prints: "4\n"}' | tee corpora/suite/{built,skipped}/case.json
  "$RCEC" declare corpora/suite
  run -1 measure conformance
  same "$(jq -r '.cells[].verdict' run/run.json | xargs)" "passed failed"
  contains "$output" "did not write the file *.sh"
}

@test "E1, the sensitivity table and an audit follow a link by the same rule" {
  stand_in external <<<'ln -s /bin/sh out'
  stand_in internal <<<'echo fixed >real; ln -s "$PWD/real" out'
  local failures='[.cells[] | select(.failure) | [.configuration, .failure.reason]] | unique'
  local experiment
  for experiment in e1 sensitivity; do
    run -3 measure "$experiment"
    same "$(jq -c "$failures" run/run.json)" '[["external","the build did not write the file out"]]'
    same "$(jq '[.cells[] | select(.verdict == "differs")] | length' run/run.json)" 0
    rm -r run
  done
  stand_in gate '.configurations[0] += {experiment: "e2", corpus: "faults"}' <<<'ln -s /bin/sh out'
  mkdir -p corpora/faults/fault/twin
  echo wrong >corpora/faults/fault/source
  echo correct >corpora/faults/fault/twin/source
  "$RCEC" declare corpora/faults
  run -3 measure e2
  same "$(jq -c "$failures" run/run.json)" '[["gate","the build did not write the file out"]]'
}
