#!/usr/bin/env bats
# The corpora and configurations that the project ships agree with each other.
load common

@test "each WebAssembly module is what its text assembles to" {
  need wat2wasm
  for text in "$ROOT"/corpora/{wasm/*,faults-wasm/*{,/twin}}/*.wat; do
    wat2wasm --no-check "$text" -o module.wasm
    cmp module.wasm "${text%.wat}.wasm"
  done
}

@test "the WebAssembly checksums give their published check values" {
  need wasm-interp
  run -0 wasm-interp --run-all-exports "$ROOT/corpora/wasm/checksum/checksum.wasm"
  contains "$output" "crc32() => i32:$((0xcbf43926))"
  contains "$output" "adler32() => i32:$((0x091e01de))"
}

@test "each manifest without a generator declares exactly the files of its corpus" {
  for corpus in "$ROOT"/corpora/*/; do
    cd "$corpus"
    [[ $(jq 'has("generator")' manifest.json) == false ]] || continue
    declared=$(jq -r '.programs | to_entries[] | .key as $program
      | .value | to_entries[] | "\(.value)  ./\($program)/\(.key)"' manifest.json | sort)
    same "$(find . -mindepth 2 -type f -exec sha256sum {} + | sort)" "$declared"
  done
}

@test "each generator writes exactly what its manifest declares" {
  cp -R "$ROOT/corpora" .
  "$RCEC" declare corpora/*/
  for manifest in corpora/*/manifest.json; do
    same "$(jq -S . "$manifest")" "$(jq -S . "$ROOT/$manifest")"
  done
}

@test "each configuration has a corpus of at least two programs, or a large one" {
  corpora=$(jq -r '.configurations[].corpus' "$ROOT"/configs/*.json | sort -u)
  [[ -n $corpora ]]
  for corpus in $corpora; do
    jq -e '.programs | length >= 2 or any(length >= 30)' "$ROOT/corpora/$corpus/manifest.json"
  done
}

@test "each expected row has a configuration, which remaps unless the row says not-tested" {
  jq -r '.configurations[] | select(has("experiment") | not) | "\(.name) \(has("remap"))"' "$ROOT"/configs/*.json | sort >configured
  jq -r '(.pairs | index("remapped")) as $pair | .verdicts | to_entries[]
    | "\(.key) \(.value[$pair] != "not-tested")"' "$ROOT/configs/expected/e1.json" | sort >expected
  [[ -s expected ]]
  same "$(comm -13 configured expected)" ""
}
