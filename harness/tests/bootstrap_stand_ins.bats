#!/usr/bin/env bats
# rcec bootstrap: links, stale files and launchers, none of which may stand in for a compiler.
# shellcheck disable=SC2016
load bootstrap

# wrapper NAME LINE: a script here that stands for a parent.
wrapper() { printf '#!/bin/sh\n%s\n' "$2" >"$1" && chmod +x "$1"; }

# made STALE MAIN: the scripted compiler, built by make from MAIN through the generated file STALE,
# of which the source holds an old one. Each stage also compiles a second file, which is never stale.
made() {
  need make
  scripted '.first = ["make CC=\"$PARENT\"; echo $PARENT >out/parent"] | .next = ["make CC=$STAGE/out/cc"]' </dev/null
  rm source/*
  printf '#!/bin/sh\nhead -n 99 "$1"\n' | tee "source/$2" >"source/$1"
  echo "# planted" >>"source/$1"
  echo runtime >source/lib.src
  printf 'out: %s\n\tmkdir out; install $< out/cc; $(CC) lib.src >out/lib\n%s: %s\n\t$(CC) $< >$@\n' "$1" "$1" "$2" >source/Makefile
  amend .
}

@test "a link among the outputs must lead to an output, or be trusted" {
  for target in /bin/true ../../../../../../../../../bin/true /bin ../compile '$PWD/compile' absent; do
    scripted <<<"ln -s $target out/cc"
    run bootstrap --parent cat
    if [[ $target == *compile ]]; then
      same "$(gates) $(record '[.artifacts[].path] | join(" ")')" "passed true null compile out/bin/compile out/cc"
    else
      same "$(gates)" "inconclusive null null link"
    fi
  done
  scripted '.prebuilt = ["out/ld"]' <<<'ln -s /bin/true out/ld; ln -s bin out/sbin; ln -s sbin/compile out/cc; ln -s . out/usr'
  run -0 bootstrap
}

@test "a link that leaves the source is left out of it, unless it is trusted" {
  need make
  tiny '.outputs = ["out"] | .first = ["$PARENT -c tiny.c; make DO=\"$PARENT tiny.c -o tiny\""] |
    .next = ["$STAGE/out/tiny <tiny.c >/dev/null; make DO=\"$STAGE/out/tiny <tiny.c >tiny\""]'
  printf 'out: tiny\n\tmkdir out; install tiny out\ntiny: tiny.c\n\t$(DO)\n' >tiny/Makefile
  gcc tiny/tiny.c -o first && ./first <tiny/tiny.c >clean
  sed 's/4821c8/4809c8/' clean >outside
  ln -s "$PWD/outside" tiny/tiny && ln -s .. tiny/up && ln -s . tiny/here && ln -s here/../clean tiny/around
  ln -s tiny.c tiny/inside && ln -s not-yet tiny/later
  amend .
  run -0 bootstrap
  same "$(record '.artifacts[0].sha256')" "$(sha256sum <clean | cut -c-64)"
  same "$(record '.recipe.links_left_out | join(" ")')" "around tiny up"
  contains "$("$RCEC" report "$BATS_TEST_TMPDIR/record.json")" "Links to outside files were left out of the source: around"
  valid bootstrap "$BATS_TEST_TMPDIR/record.json"
  amend '.prebuilt = ["up"]'
  run -0 bootstrap --parent gcc
  same "$(record '.recipe.links_left_out | join(" ")')" "around tiny"
}

@test "a generated file that make takes to be up to date is named, whatever its name" {
  for stale in a.gen z.gen; do
    made "$stale" m.src
    for option in -j2 --parent=cat; do
      run -2 bootstrap "$option"
      same "$(gates)" "inconclusive null null stale"
      contains "$(record '.doubts[].text')" "$stale"
    done
  done
  amend '.prebuilt = ["z.gen"]'
  run -0 bootstrap
  rm source/z.gen && amend 'del(.prebuilt)'
  run -0 bootstrap
}

@test "a stale file is found though it reproduces itself, is remade elsewhere, or serves only stage 1" {
  made cc.gen cc.src
  cp source/cc.src source/cc.gen && amend .
  run -2 bootstrap
  same "$(gates)" "inconclusive null null stale"
  amend '.next = ["mkdir b; cp lib.src b; make -C b -f ../Makefile VPATH=.. CC=$STAGE/out/cc; mv b/out ."]'
  run -2 bootstrap --parent cat
  same "$(gates)" "inconclusive null null stale"
  made cc.gen cc.src
  amend '.next = ["rm cc.gen; make CC=$STAGE/out/cc"]'
  run -2 bootstrap
  same "$(gates)" "inconclusive null null stale"
}

@test "a generated file that cannot be made again is a doubt, and no failure of the build" {
  for stale in a.gen z.gen; do
    made "$stale" m.src
    sed -i '$s/.*/\tno-such-generator/' source/Makefile && amend .
    run -2 bootstrap
    same "$(gates)" "inconclusive null null stale"
    contains "$(record '.doubts[].text')" "no-such-generator"
  done
  sed -i '$s/.*/\ttac $< >$@/' source/Makefile && amend .
  run -2 bootstrap --parent cat --forbid tac
  same "$(gates)" "inconclusive null null stale"
}

@test "stages that differ once, by chance, do not pass on the second try" {
  scripted '.next += ["echo >>'"$PWD"'/count; [ $(wc -l <'"$PWD"'/count) != 2 ] || touch out/stray"]' </dev/null
  run -2 bootstrap --parent cat
  same "$(gates)" "inconclusive null null stale"
  contains "$(record '.doubts[].text')" "or on chance"
}

@test "a compiler that is run, or copied, but given nothing to compile has not built the stage" {
  tiny '.next = ["$STAGE/tiny </dev/null >/dev/null; head tiny.c; cp $STAGE/tiny ."]'
  run -2 bootstrap --parent gcc
  same "$(gates)" "inconclusive null null stage-unused"
  amend '.next = ["cat tiny.c | $STAGE/tiny >tiny; chmod +x tiny"]'
  run -0 bootstrap --parent gcc
  amend '.first = ["$PARENT --version; clang tiny.c -o tiny"]'
  run -2 bootstrap --parent gcc
  same "$(gates)" "inconclusive null null parent-unused"
  scripted '.next = ["head compile; cp -R $STAGE/out ."]' </dev/null
  run -2 bootstrap --parent cat
  same "$(gates)" "inconclusive null null stage-unused"
  amend '.next = ["export LIB=$STAGE/out/bin; sh -c '"'"'. $$LIB/compile'"'"'"]'
  run -0 bootstrap --parent cat
}

@test "two compilers behind one launcher are two parents, and a later stage may use the launcher" {
  need ccache
  tiny '.first = ["$PARENT -c tiny.c; $PARENT tiny.o -o tiny"] | .next = ["env true"] + .next'
  wrapper launch 'exec "$@"'
  for launcher in ccache env "sh $PWD/launch"; do
    run -0 bootstrap --parent "a=$launcher gcc" --parent "b=$launcher clang"
    same "$(gates)" "passed true true"
  done
  same "$(record '.parents[].compilers[]')" "$(realpath "$(gcc -print-prog-name=cc1)" "$(command -v clang)")"
}

@test "one compiler behind two launchers is one parent, and is named" {
  need ccache
  tiny
  wrapper low 'exec nice gcc -O1 "$@"'
  wrapper piped 'sed "" "$3" | gcc -O1 -x c - "$1" "$2"'
  wrapper copied 'cat "$3" >"$TMPDIR/copy.c"; timeout 99 gcc "$TMPDIR/copy.c" "$1" "$2"'
  for pair in "./low:ccache gcc" ./piped:./copied; do
    run -2 bootstrap --parent "a=${pair%:*}" --parent "b=${pair#*:}"
    same "$(gates)" "inconclusive true null kin"
    contains "$(record '.doubts[].text')" "$(realpath "$(gcc -print-prog-name=cc1)")"
  done
}

@test "compilers within one program cannot be told apart, and the doubt says so" {
  scripted </dev/null
  run -2 bootstrap --parent "a=sed -n p" --parent "b=sed -e s/^//"
  same "$(gates)" "inconclusive true null kin"
  contains "$(record '.doubts[].text')" "cannot tell"
}

@test "a launcher does not hide its compiler in a later stage" {
  scripted <<<'cat compile >out/again'
  run -2 bootstrap --parent "a=nice cat"
  same "$(gates)" "inconclusive null null parent-reused"
}
