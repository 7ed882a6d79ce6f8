#!/usr/bin/env bats
# The bootstrap of Debian's tcc. `make test-tcc` downloads its source, and runs this.
load ../common

RECIPE=$ROOT/configs/bootstrap/tcc.json

@test "tcc reaches the same stage 2 from gcc, clang and Debian's tcc, with no assembler or linker" {
  run -0 "$RCEC" bootstrap "$RECIPE" --forbid-next as --forbid-next ld --out out
  jq -e '.fixpoint == true and .diverse == true and (.parents | length == 3 and all(has("kin") | not))' out/bootstrap.json
}

@test "with an altered parent the fixpoint holds, and the comparison shows the wrong byte" {
  run -1 "$RCEC" bootstrap "$RECIPE" --parent tcc --parent altered --out out
  contains "$output" "Fixpoint: holds. Diverse double-compiling: fails."
  contains "$output" "parse_escape_string"
  same "$(jq -c '[.differences[].roots[] | [.path[0], .a, .b, .bytes]]' out/bootstrap.json)" '[["out/tcc","07","08",1]]'
}
