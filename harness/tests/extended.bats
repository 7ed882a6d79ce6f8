#!/usr/bin/env bats
# The extended matrix: its generated programs, its profiles and a few of its cheap rows.
load common

measure() { "$RCEC" run e1-extended --no-trace --out run "$@"; }

# generate AWK LANGUAGE SEED: write the program into ./mixer.
generate() { "$1" -v language="$2" -v seed="$3" -f "$ROOT/corpora/generate.awk"; }

# generates_as_declared AWK
generates_as_declared() {
  need "$1"
  for language in c c++ rust go; do
    generate "$1" "$language" 1
    same "$(find mixer -type f -exec sha256sum {} + | sort)" \
      "$(jq -r '.programs.mixer | to_entries[] | "\(.value)  mixer/\(.key)"' \
        "$ROOT/corpora/$language-large/manifest.json" | sort)"
    (($(find mixer -type f | wc -l) >= 30))
    (($(find mixer -type f -exec cat {} + | grep -c .) >= 20000))
    rm -r mixer
  done
}

# build ROW PROGRAM [FLAG...]: run a row's own commands here, with more flags for the last.
build() {
  # shellcheck disable=SC2016
  bash -ec "$(jq -r --arg row "$1" --arg program "$2" '.configurations[] | select(.name == $row)
    | .before[]?, .command + $ARGS.positional | map(select(. != "$FLAGS") | sub("[$]PROGRAM"; $program))
    | @sh' "$ROOT/configs/${1%%-*}.json" --args -- "${@:3}")"
}

# uses_profile ROW SUFFIX FLAG: the profile changes the code, and no build goes on without it.
uses_profile() {
  measure --only "$1" || true
  [[ $(verdicts run "$1") != not-installed* ]] || skip "$1 is not installed"
  same "$(verdicts run "$1")" "identical differs identical identical"
  cp "$ROOT"/corpora/c/*/* "$ROOT"/corpora/c-profiled/profiles/*/* .
  for program in calculator concordance; do
    build "$1" "$program"
    objcopy -O binary -j .text "$program" guided
    build "$1" "$program" "$3"
    objcopy -O binary -j .text "$program" plain
    run -1 cmp guided plain
  done
  cp "calculator.$2" "concordance.$2"
  run -1 build "$1" concordance
  contains "$output" profile
  rm "calculator.$2"
  run -1 build "$1" calculator
  contains "$output" "calculator.$2"
}

@test "mawk generates the declared programs: 20,000 lines in many files" {
  generates_as_declared mawk
}

@test "gawk generates the same bytes" {
  generates_as_declared gawk
}

@test "the generated C program runs every one of its lines" {
  need gcc gcov
  generate awk c 1
  cd mixer
  gcc --coverage ./*.c -o mixer
  run -0 ./mixer
  same "$output" 3cd174c7
  gcov --stdout ./*.gcda >lines
  (($(grep -cE '^ *[0-9]+:' lines) > 10000))
  run -1 grep -m 5 '#####' lines
}

@test "the generator refuses an unknown language and a bad seed" {
  run -2 generate awk cobol 1
  contains "$output" "language must be"
  run -2 generate awk c 0
  contains "$output" "seed must be"
  [[ ! -e mixer ]]
}

@test "a changed generator is refused" {
  need gcc
  cp -R "$ROOT/corpora" .
  sed -i 's/48271/16807/' corpora/generate.awk
  run -2 measure --corpora corpora --only gcc-large-lto
  contains "$output" "corpora/c-large/mixer/unit00.c has changed"
}

@test "a shared library, an LTO archive and a source named by absolute path get their verdicts" {
  need gcc gcc-ar
  measure --only gcc-shared-library --only gcc-lto-archive --only gcc-absolute
  same "$(verdicts run gcc-shared-library)" "identical differs identical identical"
  same "$(verdicts run gcc-lto-archive)" "differs differs differs differs"
  same "$(verdicts run gcc-absolute)" "identical differs identical identical"
}

# hash_plain_build ROW CORPUS PROGRAM DIRECTORY: build the program there, and print a digest of all files.
hash_plain_build() (
  rm -rf "$4" && cp -R "$ROOT/corpora/$2/$3" "$4" && cd "$4" || exit
  SOURCE_DATE_EPOCH=1735689600 build "$1" "$3" && sha256sum -- * | sha256sum
)

# assert_plain_verdicts CORPUS PROGRAM ROW...: same-dir and two-dirs are as plain builds have them.
assert_plain_verdicts() {
  local rows=("${@:3}") row directory hash expected
  local -A first
  for row in "${rows[@]}"; do first[$row]=$(hash_plain_build "$row" "$1" "$2" plain); done
  # This takes at least the gap of the protocol.
  run -0 measure --repeat 1 "${rows[@]/#/--only=}"
  for row in "${rows[@]}"; do
    expected=$row
    for directory in plain another; do
      hash=$(hash_plain_build "$row" "$1" "$2" "$directory")
      [[ $hash == "${first[$row]}" ]] && expected+=" identical" || expected+=" differs"
    done
    same "$row $(jq -r --arg row "$row" --arg program "$2" '.cells[] | select(.configuration == $row
      and .program == $program and (.pair | IN("same-dir", "two-dirs"))).verdict' run/run.json | xargs)" "$expected"
  done
}

@test "the cross builds write Mach-O and PE, and get the verdicts of plain builds" {
  need clang lld
  assert_plain_verdicts c-freestanding crc clang-macho clang-macho-g clang-pe clang-pe-pdb
  same "$(verdicts run clang-pe-pdb)" "identical differs identical identical"
  same "$(head -c 2 another/crc.exe)" MZ
  hash_plain_build clang-macho c-freestanding crc macho
  same "$(od -An -tx1 -N4 macho/crc | xargs)" "cf fa ed fe"
}

@test "a precompiled header gets the verdicts of plain builds" {
  need gcc
  assert_plain_verdicts c-headers point gcc-pch
}

@test "the trigger of split DWARF gets the verdicts of plain builds" {
  need gcc
  assert_plain_verdicts c-triggers scalarized gcc-split-dwarf-object
}

@test "the expected verdicts name each extended row, which remaps unless they say not-tested" {
  local expected=$ROOT/configs/expected/e1-extended.json
  valid expect "$expected"
  same "$(jq -r '.configurations[] | select(.experiment == "e1-extended") | "\(.name) \(has("remap"))"' "$ROOT"/configs/*.json | sort)" \
    "$(jq -r '(.pairs | index("remapped")) as $pair | .verdicts | to_entries[]
      | "\(.key) \(.value[$pair] != "not-tested")"' "$expected" | sort)"
}

@test "gcc's profile guides the build, and a wrong or missing one stops it" {
  uses_profile gcc-pgo gcda -fno-profile-use
}

@test "clang's profile guides the build, and a wrong or missing one stops it" {
  uses_profile clang-pgo proftext -fno-profile-instr-use
}
