#!/usr/bin/env bats
# rcec bootstrap: both gates, and every way in which it must not pass.
# shellcheck disable=SC2016
load bootstrap

@test "the tiny compiler reaches one stage 2 from gcc and clang, which the Statement names" {
  tiny
  run -0 "$RCEC" bootstrap "$ROOT/configs/bootstrap/tiny.json" --out out --keep
  contains "$output" "passed. Fixpoint: holds. Diverse double-compiling: holds."
  valid bootstrap out/bootstrap.json
  valid recipe "$ROOT/configs/bootstrap/tiny.json"
  jq -e '.fixpoint == true and .diverse == true and .parents[0].stages[0] != .parents[1].stages[0]' out/bootstrap.json
  "$RCEC" report out | cmp - out/report.md

  gcc tiny/tiny.c -o first && ./first <tiny/tiny.c >second
  cmp second out/not-for-shipping/clang-3/tiny
  is_statement out/statement.json
  same "$(subjects out/statement.json)" "$(sha256sum <second | cut -c-64)  tiny"
  same "$(ls -A "$TMPDIR")" ""
}

@test "an altered parent reaches a fixpoint, and only the comparison finds its one byte" {
  tiny
  run -1 "$RCEC" bootstrap recipe.json --parent clang --parent altered --out out --keep
  contains "$output" "differs. Fixpoint: holds. Diverse double-compiling: fails."
  [[ $output =~ tiny[^$'\n']*\ 07\ +08 ]]
  jq -e '.fixpoint == true and .diverse == false and .doubts == [] and (.differences | length == 1)' out/bootstrap.json
  same "$(cmp -l out/not-for-shipping/{clang,altered}-2/tiny | awk '{ print $2, $3 }')" "7 10"
  [ ! -e out/statement.json ]
  # Alone, it passes the one gate that it can be given.
  run -0 bootstrap --parent altered
  same "$(gates)" "passed true null"
}

@test "a shipped binary must equal stage 2, also with one parent" {
  tiny '.shipped = {tiny: "release"}'
  gcc tiny/tiny.c -o first && ./first <tiny/tiny.c >release
  run -0 bootstrap --parent gcc
  same "$(gates) $(record .shipped.matches)" "passed true null true"
  sed -i 's/4821c8/4809c8/' release
  run -1 bootstrap --parent gcc
  same "$(gates) $(record .shipped.matches)" "differs true null false"
  run -1 bootstrap
  same "$(gates) $(record '.differences[] | "\(.gate) \(.earliest)"')" "differs true false shipped null"
}

@test "a tree passes on with its modes and links, and only its shipped part is compared" {
  scripted '.next = [["$STAGE/out/cc"]] | .first += ["ln -s bin/compile out/cc"] | .shipped = {"./out/lib/": "lib"}' <<'EOF'
ln -s bin/compile out/cc
mkdir out/lib && echo runtime >"out/lib/a b"
EOF
  mkdir lib && echo runtime >"lib/a b"
  run -0 bootstrap --out out --keep
  is_statement out/statement.json
  same "$(subjects out/statement.json)" "$(cd out/not-for-shipping/cat-2 && sha256sum out/bin/compile out/lib/*)"
  echo extra >lib/more
  run -1 bootstrap
  same "$(record '.differences[].roots[] | "\(.path[0]) \(.kind)"')" "out/lib/more added"
}

@test "a compiler that changes in each generation has no fixpoint" {
  scripted <<<'echo "$(head -n 1 "${0%/*}/../count" 2>/dev/null)x" >out/count'
  run -1 bootstrap
  same "$(gates)" "differs false true"
  same "$(record '.differences[] | [.gate, .roots[0].path[0], .roots[0].a, .roots[0].b] | join(" ")')" "fixpoint out/count x xx"
}

@test "neither a path, a clock nor randomness poses as tampering, with or without namespaces" {
  scripted <<<'{ pwd; echo "$0 $HOME"; date +%s.%N; od -N8 /dev/urandom; ls -fl --full-time compile; } >out/stamp'
  run -0 bootstrap
  same "$(gates)" "passed true true"
  need_namespaces
  run -0 bwrap --unshare-user --disable-userns --dev-bind / / "$RCEC" bootstrap recipe.json
  contains "$output" "Not held: cpu-model, hostname, machine-id, memory-size, pid, shell and user (user namespaces are forbidden"
}

@test "a stage that does not repeat is not called tampering" {
  scripted '.free = ["random"]' <<<'od -N16 /dev/urandom >out/noise'
  run -1 bootstrap
  same "$(gates)" "differs false null noise"
}

@test "parents run side by side" {
  need_namespaces
  mkdir meeting
  scripted '.first += ["touch '"$PWD"'/meeting/$(basename $PARENT); until [ $(ls '"$PWD"'/meeting | wc -l) = 2 ]; do sleep 0.05; done"]' </dev/null
  run -0 bootstrap -j 2 --timeout 30
}

@test "a stage that fails, hangs or writes nothing is named, with its log" {
  scripted '.parents.sed.first = ["$PARENT compile; echo no luck; exit 4"]' </dev/null
  run -3 "$RCEC" bootstrap recipe.json --out out
  contains "$output" "Stage 1 from sed failed: sh exited with status 4."
  contains "$output" "no luck"
  contains "$(cat "out/$(jq -r '.parents[1].stages[0].failure.log' out/bootstrap.json)")" "no luck"
  jq -e '[.fixpoint, .diverse, .parents[].fixpoint] == [null, null, true, null]' out/bootstrap.json

  scripted <<<'if [ -e "${0%/*}/../mark" ]; then echo stuck; sleep 99; fi; touch out/mark'
  run -3 "$RCEC" bootstrap recipe.json --parent cat --timeout "$HANG_LIMIT"
  contains "$output" "Stage 3 from cat failed: \$STAGE/out/bin/compile timed out after $HANG_LIMIT s."
  contains "$output" "stuck"

  echo "left over" >source/old
  scripted '.outputs += ["old"]' </dev/null
  run -3 "$RCEC" bootstrap recipe.json
  contains "$output" "Stage 1 from cat failed: the build did not write the file old."
  contains "$output" "were left out of the source"
}

@test "stages that something else built do not pass" {
  tiny '.next = ["cp $STAGE/tiny . && cat tiny.c >/dev/null"]'
  run -2 bootstrap --parent gcc
  same "$(gates)" "inconclusive null null stage-unused"
  amend '.next = ["$STAGE/tiny <tiny.c >/dev/null; gcc tiny.c -o tiny"]'
  run -2 bootstrap --parent gcc
  same "$(gates)" "inconclusive null null parent-reused"
  amend '.trusts = ["gcc"] | .next = ["cp $STAGE/tiny old; gcc --version; ./old <tiny.c >tiny; chmod +x tiny"]'
  run -0 bootstrap --parent gcc
}

@test "a stage that skips its parent, its stage or its source does not pass" {
  scripted '.first = ["mkdir -p out/bin; true $PARENT; cp compile out/bin; chmod +x out/bin/*"]' </dev/null
  run -2 bootstrap
  same "$(gates)" "inconclusive null null parent-unused"
  scripted '.next = ["test -e $STAGE/out; sh compile"]' </dev/null
  run -2 bootstrap
  same "$(gates)" "inconclusive null null stage-unused"
  scripted '.next = ["mkdir out; cp -R $STAGE/out/bin out"]' </dev/null
  run -2 bootstrap
  same "$(gates)" "inconclusive null null stage-unused source-unread"
  scripted '.first += ["ln -s /bin/sh sh"] | .outputs += ["sh"]' <<<'ln -s /bin/sh sh'
  run -2 bootstrap
  same "$(gates)" "inconclusive null null link"
}

@test "an old program, library or object in the source cannot stand in for what a stage builds" {
  need make ar
  tiny '.outputs = ["out"] | .first = ["$PARENT --version; make DO=\"$PARENT tiny.c -o tiny\""] |
    .next = ["$STAGE/out/tiny <tiny.c >/dev/null; make DO=\"$STAGE/out/tiny <tiny.c >tiny\""]'
  printf 'out: tiny\n\tchmod +x tiny; touch tiny; mkdir out; mv tiny out\ntiny: tiny.c\n\t$(DO)\n' >tiny/Makefile
  gcc tiny/tiny.c -o first && ./first <tiny/tiny.c >clean
  sed 's/4821c8/4809c8/' clean >tiny/tiny
  amend .
  run -0 bootstrap
  same "$(record '.artifacts[0].sha256')" "$(sha256sum <clean | cut -c-64)"

  scripted <<<'head lib/runtime main.o >out/linked'
  mkdir source/lib && ar rc source/lib/runtime recipe.json && echo old >source/main.o
  amend .
  run -3 "$RCEC" bootstrap recipe.json --out out
  contains "$output" "Compiled files were left out of the source: lib/runtime and main.o."
  valid bootstrap out/bootstrap.json
  amend '.prebuilt = ["./lib/", "*.o"]'
  run -0 bootstrap
}

@test "a stage may replace or remove the compiler that it ran, and the source that it read" {
  tiny '.next = ["cp $STAGE/tiny .; ./tiny <tiny.c >new; chmod +x new; mv new tiny"]'
  run -0 bootstrap --parent gcc
  gzip tiny/tiny.c
  amend '.first = ["gunzip tiny.c.gz"] + .first |
    .next = ["gunzip tiny.c.gz; mv $STAGE/tiny old; ./old <tiny.c >tiny; chmod +x tiny; rm old"]'
  run -0 bootstrap --parent gcc
}

@test "a removed copy does not hide a parent in a later stage" {
  scripted <<<'cp "$(command -v cat)" copy; ./copy compile; rm copy'
  run -2 bootstrap
  same "$(gates)" "inconclusive null null parent-reused"
}

@test "parents are not blamed for stages that only pass stage 1 on" {
  scripted '.next = ["head compile; cp -R $STAGE/out ."] | .first += ["cp /bin/true out"]' </dev/null
  run -2 bootstrap
  same "$(gates)" "inconclusive null null stage-unused"
}

@test "an empty file, left by a failure in a pipe, is no fixpoint" {
  tiny '.next = ["head tiny.c; $STAGE/tiny <absent.c | cat >tiny; chmod +x tiny; $STAGE/tiny <tiny.c >/dev/null"]'
  run -2 bootstrap --parent gcc
  same "$(gates)" "inconclusive null null stage-unused"
}

@test "a recipe can pin the directory that it lies in" {
  scripted '.source.path = "."' </dev/null
  mv recipe.json source && cd source
  run -0 bootstrap
}

@test "reads are seen also on a disk that keeps no access times" {
  unshare -rm mount -t tmpfs -o noatime none "$TMPDIR" || skip "no file system can be mounted here"
  scripted '.next = ["sh $STAGE/out/bin/compile"]' </dev/null
  run -0 unshare -rm sh -c 'mount -t tmpfs -o noatime none "$TMPDIR" && "$0" bootstrap recipe.json' "$RCEC"
}

@test "one compiler under several names is one parent" {
  scripted </dev/null
  ln -s "$(command -v cat)" link && cp "$(command -v cat)" copy
  printf '#!/bin/sh\nexec /bin/cat "$@"\n' | tee wrapper >second && echo >>second && chmod +x wrapper second
  for pair in cat:./link ./copy:cat cat:./wrapper ./wrapper:./second; do
    run -2 bootstrap --parent "a=${pair%:*}" --parent "b=${pair#*:}"
    same "$(gates)" "inconclusive true null kin"
  done
  amend '.first += ["echo a third compiler did it >out/parent"]'
  run -2 bootstrap
  same "$(gates)" "inconclusive true null kin"
  amend '.first += ["rm out/parent"]'
  run -0 bootstrap --parent cat --parent b=./link --parent sed
  same "$(gates) $(record '.parents[1].kin')" "passed true true cat"
}

@test "where nothing can be traced, equal stages do not pass" {
  scripted </dev/null
  same "$(untraced "'$RCEC' bootstrap recipe.json --json | jq -c '[.verdict, .fixpoint, .doubts[].kind]'")" \
    '["inconclusive",null,"untraced"]'
}

@test "a forbidden tool fails any stage, or with --forbid-next any but the first" {
  scripted <<<'sort /dev/null || true'
  run -1 "$RCEC" bootstrap recipe.json --forbid sed
  contains "$output" "Stage 1 from sed failed: it tried to run the forbidden tool sed."
  run -0 "$RCEC" bootstrap recipe.json --forbid-next sed --forbid tac
  contains "$output" "No stage after the first ran or read what is forbidden: sed."
  run -2 bootstrap --forbid-next sorrt
  same "$(gates)" "inconclusive true true forbid"
  amend '.forbid_next = ["sort"]'
  run -1 bootstrap
  same "$(gates) $(record '.forbidden_used[].tool')" "forbidden null null sort"
}

@test "a source that is not the pinned one is refused, with its hash" {
  scripted </dev/null
  mkdir source/.git && echo index >source/.git/index
  run -0 bootstrap --parent cat
  rm -r source/.git
  echo >$'source/new\\\nline'
  run -2 bootstrap
  contains "$output" "is not what was pinned. If the source is correct, pin it as $(tree_hash source)"
  amend ".source = {path: \"gone\", fetch: \"make it\", sha256: \"$(sha256sum <source/compile | cut -c-64)\"}"
  run -2 bootstrap
  contains "$output" "make it gets it, or name it with --source"
  run -0 bootstrap --source source/compile
}

@test "a bad recipe is refused before any build, with its key" {
  refused() {
    scripted "$1" </dev/null
    run -2 bootstrap "${@:3}"
    contains "$output" "$2"
    lacks "$output" "stage 1"
  }
  refused '.next = ["make"]' 'recipe.json: next: no step uses $STAGE'
  refused '.next = ["$PARENT $STAGE"]' 'next[0]: $PARENT is not a placeholder'
  refused '.parents.cat.first = ["true"]' 'parents.cat.first: no step uses $PARENT'
  refused '.parents.cat.command = ["absent"]' "parents.cat: there is no program 'absent'"
  refused '.parents[].default = false' "none is a default"
  refused '.outputs = ["a/../.."]' "outputs: 'a/../..' must be a path inside"
  refused '.shipped = {other: "recipe.json"}' "shipped: 'other' is not among the outputs"
  refused '.shipped = {out: "absent"}' "shipped: cannot read"
  refused '.environment.PATH = "/opt/bin:$PATH"' 'environment.PATH: $PATH is not expanded here'
  refused '.environment.LIB = "${STAGE}/lib"' 'environment.LIB: $STAGE is not expanded here'
  refused '.free = ["clok"]' "Did you mean 'clock'?"
  refused '.output = []' "Did you mean 'outputs'?"
  refused 'del(.source.sha256)' "is not pinned"
  refused . "there is no parent 'cow'; choose from cat, sed" --parent cow
  refused . "is not a name of up to 64" --parent ../a=cat
  refused . "given twice" --parent cat --parent cat
}
