#!/usr/bin/env bats
# Toolchain files, manifests and options that are wrong, or saved another way.
# shellcheck disable=SC2016
load common

measure() { "$RCEC" run --no-trace --configs configs --corpora corpora "$@"; }

# refused JQ_FILTER MESSAGE: a toolchain changed by the filter is refused with the message.
refused() {
  stand_in cc "$1" </dev/null
  run -2 measure
  contains "$output" "configs/cc.json: $2"
  [ ! -e results ]
}

@test "a bad toolchain file gets its file, key and cause" {
  refused '.configurations[0].ouputs = []' "configurations[0].ouputs: unknown key"
  refused '.colour = 1' "colour: unknown key"
  refused 'del(.tool)' 'the key "tool" is missing'
  refused '.configurations[0].command = "cc -O2"' "configurations[0].command: must be an array"
  refused '.configurations[0].command[1] = 2' "configurations[0].command[1]: must be a string"
  refused '.configurations[0].outputs = []' "configurations[0].outputs: must not be empty"
  refused '.configurations[0].outputs = ["a/../../x"]' 'configurations[0].outputs[0]: "a/../../x" is not'
  refused '.configurations[0].outputs = ["./source.txt"]' "cc: the output ./source.txt is already a source"
  refused '.configurations[0].name = "a/b"' 'configurations[0].name: "a/b" is not a name'
  refused '.configurations[0].experiment = "e1-extnded"' 'configurations[0].experiment: must be one of ["e1", "e1-extended", '
  refused '.configurations[0].experiment = "sensitivity"' 'configurations[0].experiment: must be one of'
  refused '.configurations[0].remap = {}' "configurations[0].remap: must not be empty"
  refused '.configurations[0].timeout = 0' "configurations[0].timeout: must be at least"
  refused '.configurations[0].command[1] = "$BUILDS"' 'configurations[0].command[1]: $BUILDS is not a placeholder'
  refused '.configurations[0].corpus = "c"' "cc: corpus: no such directory"
  refused '.configurations += .configurations' 'the configuration "cc" is already in'
}

@test "broken JSON gets its line" {
  stand_in cc </dev/null
  printf '{\n"tool": "a",\n"tool": "b"}' >configs/cc.json
  run -2 measure
  contains "$output" "configs/cc.json:3: not valid JSON: duplicate"
  printf '{}' | iconv -t UTF-16 >configs/cc.json
  run -2 measure
  contains "$output" "save it as UTF-8"
}

@test "files saved on Windows read the same" {
  stand_in cc '.tool = "no-such-compiler"' </dev/null
  measure --out clean
  sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' configs/cc.json corpora/text/manifest.json
  sed -i -E 's/[0-9a-f]{64}/\U&/' corpora/text/manifest.json
  measure --out windows
  same "$(jq 'del(.times)' windows/run.json)" "$(jq 'del(.times)' clean/run.json)"
}

@test "a changed, added or missing program is refused, with the command that declares it" {
  stand_in cc '.tool = "no-such-compiler"' </dev/null
  for change in 'echo more >>one/source.txt' 'touch one/extra.h' 'cp -r one two' 'rm two/extra.h' \
    'rm -r two' 'rm manifest.json'; do
    (cd corpora/text && eval "$change")
    run -2 measure
    contains "$output" "rcec declare $PWD/corpora/text"
    "$RCEC" declare corpora/text
    run -0 measure
  done
  sed -i -E 's/[0-9a-f]{64}/abc/' corpora/text/manifest.json
  run -2 measure
  contains "$output" 'manifest.json: programs.one.extra.h: "abc" is not a SHA-256'
}

@test "bad options are named before anything is built" {
  stand_in cc </dev/null
  run -2 measure --only cc --only 'gc*'
  contains "$output" "--only 'gc*' matches no configuration; there are: cc"
  run -2 measure -j 0
  contains "$output" "--jobs must be from 1"
  run -2 measure e7
  contains "$output" "'e7' is not an experiment"
  run -2 measure --resume
  contains "$output" "no unfinished run"
  echo '{"pairs": ["same-dir"], "verdicts": {"cc": ["same"]}}' >e.json
  run -2 measure --expect e.json
  contains "$output" "e.json: verdicts.cc[0]: must be one of"
  [ ! -e results ]
}

@test "the shipped files are valid, and hold each configuration of the study" {
  for file in "$ROOT"/configs/*.json; do valid toolchain "$file"; done
  valid expect "$ROOT/configs/expected/e1.json"
  same "$(jq -rs '[.[].configurations[] | select((.experiment // "e1") == "e1").name] | sort[]' "$ROOT"/configs/*.json)" \
    "$(jq -r '.verdicts | keys[]' "$ROOT/configs/expected/e1.json")"
}

@test "the schemas that the program reads use only the keywords that it checks" {
  run -0 jq -rs '
    def schemas: ., ((.properties, ."$defs") // {} | .[] | schemas),
      (.items, .additionalProperties, .propertyNames | objects | schemas);
    [.[] | schemas | keys[]] - ["$schema", "$defs", "$ref", "title", "description", "type", "enum",
      "pattern", "minimum", "maximum", "items", "minItems", "properties", "required",
      "additionalProperties", "propertyNames", "minProperties"] | unique[]' \
    "$ROOT"/docs/schema/*.schema.json
  same "$output" ""
}
