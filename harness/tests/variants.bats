#!/usr/bin/env bats
# rcec run: "compilers", "flag_sets", several directories of files, and what rcec declare leaves out.
# shellcheck disable=SC2016
load common

measure() { "$RCEC" run --no-trace --repeat 1 --out run "$@"; }
measure_here() { measure --configs configs --corpora corpora "$@"; }

# get_output NAME PAIR: print the file that the first build of a cell wrote.
get_output() {
  cat "run/outputs/$(jq -r --arg name "$1" --arg pair "$2" \
    '.cells[] | select(.configuration == $name and .pair == $pair).outputs[0].a.sha256' run/run.json)"
}

# create_compiler PATH VERSION: a compiler that writes its version, $CHANNEL and its arguments.
create_compiler() {
  mkdir -p "$(dirname "$1")"
  printf '#!/bin/sh\n[ "$1" != --version ] || exec echo %s$CHANNEL\necho %s$CHANNEL "$@" >out\n' "$2" "$2" >"$1"
  chmod +x "$1"
}

# create_matrix JQ_FILTER: the toolchain cc0, whose one configuration the filter changes.
create_matrix() {
  stand_in cc '.tool = "cc0" | .version = ["cc0", "--version"]
    | .configurations[0] |= (.command = ["cc0", "$FLAGS", "source.txt"] | '"$1)" </dev/null
  create_compiler path/cc0 1.0
  create_compiler path/other-cc 2.0
  create_compiler "configs/opt/new version/cc0" 3.0
  export PATH=$PWD/path:$PATH
}

@test "each compiler is built with each flag set, and recorded with its own version" {
  create_matrix '.remap = {flags: ["-map"]}
    | .compilers = [{name: "1"}, {name: "2", tool: "other-cc"}, {name: "3", tool: "opt/new version/cc0"},
        {name: "beta", environment: {CHANNEL: "-beta"}}, {name: "absent", tool: "cc0-99"}]
    | .flag_sets = [{name: "default", flags: []}, {name: "O2", flags: ["-O2", "-D$PROGRAM"]}]'
  valid toolchain configs/cc.json
  run -0 measure_here --keep-outputs
  valid run run/run.json
  same "$(jq -r '.configurations[] | "\(.name)=\(.version)"' run/run.json | xargs)" \
    "cc-1-O2=1.0 cc-1-default=1.0 cc-2-O2=2.0 cc-2-default=2.0 cc-3-O2=3.0 cc-3-default=3.0 $(
    )cc-absent-O2=null cc-absent-default=null cc-beta-O2=1.0-beta cc-beta-default=1.0-beta"
  same "$(get_output cc-1-default same-dir)" "1.0 source.txt"
  same "$(get_output cc-2-O2 same-dir)" "2.0 -O2 -Done source.txt"
  same "$(get_output cc-3-O2 remapped)" "3.0 -O2 -Done -map source.txt"
  same "$(get_output cc-beta-default remapped)" "1.0-beta -map source.txt"
  same "$(verdicts run cc-absent-O2)" "not-installed not-installed not-installed not-installed"
  run -0 "$RCEC" doctor --configs configs
  contains "$output" "Put cc0-99 on PATH."
}

@test "a compiler replaces the tool in a shell command and in a variable" {
  create_matrix '.compilers = [{name: "2", tool: "other-cc"}, {name: "3", tool: "opt/new version/cc0"}]
    | .environment = {CC: "cc0"} | .command = ["sh", "-c", "cc0 a && mv out a && $$CC b && cat a >>out"]'
  run -0 measure_here --keep-outputs
  same "$(get_output cc-2 same-dir | xargs)" "2.0 b 2.0 a"
  same "$(get_output cc-3 same-dir | xargs)" "3.0 b 3.0 a"
}

@test "a flag set reaches a step in before, and a directory or output may have the tool's name" {
  create_matrix '.compilers = [{name: "2", tool: "other-cc"}] | .flag_sets = [{name: "a", flags: ["-a"]}]
    | .before = [["cc0", "$FLAGS"]] | .command = ["true", "--root=\($ENV.PWD)/sdk/cc0", "made-by-cc0"]'
  mkdir -p sdk/cc0
  run -0 measure_here --keep-outputs
  same "$(get_output cc-2-a same-dir)" "2.0 -a"
  same "$(jq .configurations[0].version_is_assumed run/run.json)" true
}

@test "H1 is undecided for a compiler that the builds never run" {
  need_ptrace
  create_matrix '.compilers = [{name: "linked", tool: "linked-cc"}, {name: "unused", tool: "unused-cc"}]
    | .environment = {CC: "cc0"} | .command = ["other-cc"]'
  create_compiler path/unused-cc 4.0
  ln -s other-cc path/linked-cc
  run -0 measure_here
  valid run run/run.json
  same "$(jq -c '[.configurations[] | [.version_is_assumed, .h1.registered, .h1.with_inputs_held]]' run/run.json)" \
    '[[true,"holds","holds"],[true,"undecided","undecided"]]'
  contains "$(cat run/report.md)" "the build of one never ran the selected compiler"
}

@test "a matrix that cannot mean what it says is refused" {
  assert_refused() {
    create_matrix "$1"
    run -2 measure_here
    contains "$output" "$2"
  }
  assert_refused '.command = ["make"] | .compilers = [{name: "2", tool: "other-cc"}]' \
    'configs/cc.json: configurations[0].compilers[0]: no command or variable names the tool "cc0"'
  local compilers='.compilers = [{name: "2", tool: "other-cc"}] | .environment = {CC: "cc0"}'
  assert_refused "$compilers | .command[0] = \"$PWD/path/cc0\"" "\"command\" names \"$PWD/path/cc0\", which"
  assert_refused "$compilers | .command = [\"sh\", \"-c\", \"cc0 a && $PWD/path/cc0 b\"]" '"other-cc" does not replace'
  assert_refused "$compilers"' | .command[0] = "cc0-7"' '"command" names "cc0-7"'
  local flag_sets='.flag_sets = [{name: "a", flags: ["-a"]}]'
  assert_refused "$flag_sets"' | .command = ["sh", "-c", "cc0 $$FLAGS"]' 'configurations[0]: "flag_sets" needs $FLAGS in "command"'
  assert_refused "$flag_sets"' | .before = [["cc0"]] | .command = ["true"]' '"flag_sets" needs $FLAGS'
  assert_refused "$flag_sets"' | .remedies = [{name: "r", command: ["cc0"]}]' 'needs $FLAGS in remedies[0].command'
  assert_refused '.compilers = [{name: "a"}, {name: "a", tool: "other-cc"}]' '"cc-a" is already in'
  assert_refused '.compilers = [{name: "a", environment: {A: "$PROGRAM"}}]' '$PROGRAM is not a placeholder'
  assert_refused '.flag_sets = [{name: "a", flags: ["$TYPO"]}]' 'flag_sets[0].flags[0]: $TYPO is not'
  assert_refused '.compilers = [range(40) | {name: "\(.)"}] | .flag_sets = [range(26) | {name: "\(.)", flags: []}]' \
    "give 1040 rows; the limit is 1000"
  assert_refused '.name = "n" * 100 | .compilers = [{name}] | .flag_sets = [{name, flags: []}]' \
    "302 characters; the limit is 255"
}

@test "a flag set decides the verdict of a real compiler" {
  need gcc
  mkdir configs
  jq '.configurations |= [.[] | select(.name == "gcc-O2")
    | .flag_sets = [{name: "plain", flags: []}, {name: "debug", flags: ["-g"]}]]' \
    "$ROOT/configs/gcc.json" >configs/gcc.json
  run -0 measure --configs configs
  same "$(verdicts run gcc-O2-plain)" "identical identical identical identical"
  same "$(verdicts run gcc-O2-debug)" "identical differs identical identical"
}

@test "--configs and --corpora are repeatable, and a name in two directories is refused" {
  stand_in first <<<'touch out'
  mkdir -p more/corpora
  mv configs more/
  mv corpora/text more/corpora/other
  sed -i 's/"text"/"other"/' more/configs/first.json
  stand_in second <<<'pwd >out'
  ln -s configs alias
  local options=(--configs more/configs --configs alias --corpora more/corpora --corpora ./corpora/)
  run -0 measure_here "${options[@]}"
  same "$(verdicts run first)" "identical identical not-tested identical"
  same "$(verdicts run second)" "identical differs not-tested identical"
  run -0 --separate-stderr "$RCEC" doctor --configs configs --configs more/configs --json
  same "$(jq -c '[.configurations[].name]' <<<"$output")" '["first","second"]'
  rm -r run
  run -2 measure_here "${options[@]}" --corpora missing
  contains "$output" "--corpora $PWD/missing: no such directory"
  cp -r corpora/text more/corpora/
  run -2 measure_here "${options[@]}"
  contains "$output" "both $PWD/corpora/text and $PWD/more/corpora/text exist"
  cp configs/second.json more/configs/
  run -2 measure_here "${options[@]}"
  contains "$output" 'the configuration "second" is already in'
  run -2 measure_here --configs corpora
  contains "$output" "$PWD/corpora holds no toolchain"
}

@test "declare names what it drops, and --all-files keeps it from then on" {
  stand_in cc <<<'find . -type f ! -name out | sort >out'
  mkdir corpora/text/one/.cargo
  touch corpora/text/one/{.cargo/config.toml,.env,source.txt~}
  run -0 "$RCEC" declare corpora/text
  contains "$output" "dropped 3 paths"
  contains "$output" $'  one/.cargo\n  one/.env\n  one/source.txt~'
  measure_here --keep-outputs
  same "$(get_output cc same-dir)" ./source.txt
  mkdir corpora/text/.two
  run -0 "$RCEC" declare --all-files corpora/text
  contains "$output" $'cannot start with a dot or end with a tilde\n  .two'
  rmdir corpora/text/.two
  run -0 "$RCEC" declare corpora/text
  lacks "$output" dropped
  valid manifest corpora/text/manifest.json
  rm -r run
  measure_here --keep-outputs
  same "$(get_output cc same-dir | xargs)" "./.cargo/config.toml ./.env ./source.txt ./source.txt~"
  rm -r run
  echo changed >corpora/text/one/.env
  run -2 measure_here
  contains "$output" "one/.env has changed"
}

@test "a program's settings give its arguments and its working directory, and must be valid and used" {
  local arguments='.configurations[0].command += ["$ARGUMENTS"]' settings=corpora/text/one/rcec-program.json
  stand_in cc "$arguments" <<<'{ ls -d ../../empty; echo "$1"; cat "$2"; echo "${PWD##*/}"; } >out'
  echo '{"arguments": ["$$a b", "$BUILD/source.txt"], "directory": "x/y", "directories": ["empty"]}' >"$settings"
  valid program "$settings"
  "$RCEC" declare corpora/text
  run -0 measure_here --keep-outputs
  same "$(get_output cc two-dirs)" $'../../empty\n$a b\nsome source\ny'
  rm -r run
  stand_in cc </dev/null
  run -2 measure_here
  contains "$output" 'no command uses $ARGUMENTS'
  stand_in cc "$arguments"' | .configurations[0].source_folder = "src"' </dev/null
  run -2 measure_here
  contains "$output" '"source_folder" would invalidate'
  for directory in ../x /x a//b a/.. a/ .; do
    jq -n --arg directory "$directory" '{arguments: [], $directory}' >"$settings"
    run -2 "$RCEC" declare corpora/text
    contains "$output" "rcec-program.json: directory:"
  done
  echo '{"arguments": ["$HOME"]}' >"$settings"
  run -2 "$RCEC" declare corpora/text
  contains "$output" 'rcec-program.json: arguments[0]: $HOME is not a placeholder'
}
