#!/usr/bin/env bats
# The version that a record gives each configuration.
# shellcheck disable=SC2016
load common

# get_field NAME KEY: a key of that configuration in the record.
get_field() { jq -r --arg name "$1" --arg key "$2" '.configurations[] | select(.name == $name)[$key]' run/run.json; }

measure() { "$RCEC" run --no-trace --repeat 1 --configs configs --corpora corpora --out run; }

@test "a row that runs another version of its tool is recorded with that one" {
  need clang
  local variant path
  for path in /usr/bin/clang-[0-9]*; do
    [[ $("$path" -dumpversion) == "$(clang -dumpversion)" ]] || variant=${path##*/}
  done
  [[ ${variant:-} ]] || skip "there is no second version of clang"
  mkdir -p configs corpora/c/a
  echo 'int a;' >corpora/c/a/a.c
  "$RCEC" declare corpora/c
  jq -n --arg cc "$variant" '{tool: "clang", version: ["clang", "--version"], configurations: [
    {name: "plain", command: ["clang", "-c", "a.c"]},
    {name: "direct", command: [$cc, "-c", "a.c"]},
    {name: "absolute", command: ["/usr/bin/\($cc)", "-c", "a.c"]},
    {name: "shell", command: ["sh", "-c", "true && \($cc) -c a.c"]},
    {name: "before", before: [[$cc, "-c", "a.c"]], command: ["true"]},
    {name: "choice", choices: {CC: ["clang-0", $cc]}, probe: ["$CC", "-v"], command: ["$CC", "-c", "a.c"]},
    {name: "variable", environment: {CC: $cc}, command: ["sh", "-c", "$$CC -c a.c"]},
    {name: "file", command: ["sh", "-c", ": >clang-0; clang -c a.c"]},
    {name: "missing", command: ["clang-0", "-c", "a.c"]}] | map(. + {corpus: "c", outputs: ["a.o"]})}' \
    >configs/clang.json
  run -0 measure
  valid run run/run.json
  local name
  for name in direct absolute shell before choice variable; do
    same "$name $(get_field "$name" version)" "$name $("$variant" --version | head -1)"
  done
  for name in plain file; do
    same "$name $(get_field "$name" version) $(get_field "$name" compiler)" "$name $(clang --version | head -1) null"
  done
  same "$(get_field direct compiler) $(get_field missing installed)" "$variant false"
  contains "$(get_field missing problem)" "clang-0 fails its version command"
}

@test "a row's environment or own command decides its version, and an unnamed tool's is assumed" {
  stand_in cc '.version = ["bin/cc", "version"] | .configurations[0] as $row | .configurations += [
    $row + {name: "nightly", environment: {CHANNEL: "2.0"}},
    $row + {name: "own", version: ["echo", "3.0"]},
    $row + {name: "script", command: ["touch", "out"]}]' <<<'[ -z "$1" ] || echo "cc ${CHANNEL:-1.0}"; touch out'
  run -0 measure
  same "$(jq -c '[.configurations[] | [.version, .version_is_assumed]]' run/run.json)" \
    '[["cc 1.0",null],["cc 2.0",null],["3.0",null],["cc 1.0",true]]'
  contains "$(cat run/report.md)" "| script | cc 1.0 (assumed) |"
}

@test "a first line without a number is followed by the line that has the version" {
  stand_in late '.version = ["printf", "x86_64 driver\nCopyright 2005-2025\n  release 13.0, V13.0.88\n"]' <<<'touch out'
  stand_in early '.version = ["printf", "cc 7\nbuilt with gcc 12.2\n"]' <<<'touch out'
  run -0 measure
  same "$(get_field late version)" "x86_64 driver; release 13.0, V13.0.88"
  same "$(get_field early version)" "cc 7"
}
