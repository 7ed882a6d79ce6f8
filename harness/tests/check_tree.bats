#!/usr/bin/env bats
# rcec check: the user's tree, its options, and every way in which it must not pass.
# shellcheck disable=SC2016
load check

# A project whose object file leaks the directory, and is not rebuilt if it is there.
leaky_makefile() {
  need_all_inputs
  need make gcc
  echo 'int main(void) { return 0; }' >main.c
  printf 'out/app: main.o\n\tgcc main.o -o $@\nmain.o: main.c\n\tgcc -g -c main.c\n' >Makefile
  project <<<'make -s'
}

@test "the tree is never written to, and the copy keeps modes, links and git describe" {
  need_all_inputs
  need git
  echo 'echo tool' >tool && chmod 755 tool
  echo shared >../outside
  ln -s tool near && ln -s "$PWD/tool" absolute && ln -s ../outside far
  project <<EOF
{ ./near; readlink near; cat far; git describe --tags --dirty; } >out/a
[ "\$(xargs <out/a)" = "tool tool shared v1" ] || [ "\$(xargs <out/a)" = "tool tool shared v1-dirty" ]
echo changed >>absolute; git tag inside; rm -r .git
! touch '$PWD/intruder' 2>/dev/null
EOF
  commit first && git tag v1
  before=$(find . -printf '%p %T@ %m %s\n' | sort)
  run -0 check
  same "$(find . -printf '%p %T@ %m %s\n' | sort)" "$before"
  same "$(ls -A "$TMPDIR")" ""
}

@test "a subfolder of a linked work tree sees its checkout" {
  need_all_inputs
  need git
  mkdir -p main/part && echo common >main/common
  (cd main/part && project <<<'cat ../common >out/a; git describe --tags --dirty | grep -qx v2')
  (cd main && commit first && git tag v2 && git worktree add -q ../linked)
  cd linked/part
  run -0 check
}

@test "a command that names the project by its absolute path works on the copy" {
  need_all_inputs
  echo 'echo fixed >"$(dirname "$0")/made"' >make.sh
  run -0 "$RCEC" check --artifacts "$PWD/made" -- sh "$PWD/make.sh"
  [ ! -e made ]
}

@test "an already built tree does not pass: ignored files stay out, and others are named" {
  leaky_makefile
  sh build.sh
  run -2 check
  same "$(outcome) $(record '.doubts[].files[]')" "inconclusive main.o"
  printf '*.o\nout\n' >.gitignore
  commit first
  run -1 check
  same "$(outcome)" "unreproducible build-path"
}

@test "a generated header that is left over is named" {
  need_all_inputs
  need make
  printf 'GEN = who.h\nout/a: $(GEN)\n\tcp $< $@\n$(GEN):\n\tuname -n | dd of=$@ status=none\n' >Makefile
  project <<<'make -s'
  sh build.sh
  run -2 check
  same "$(outcome) $(record '.doubts[].files[]')" "inconclusive who.h"
}

@test "old outputs are named behind a link, in the middle of a chain, and from a script's own test" {
  need_all_inputs
  need make python3
  mkdir link chain script
  printf 'lib.so: lib.so.1\n\tln -s $< $@\nlib.so.%%:\n\tuname -n | dd of=$@ status=none\n' >link/Makefile
  printf 'lib.so: x.bin\n\tcp $< $@\n%%.bin: %%.o\n\tcp $< $@\n%%.o: %%.q\n\tuname -n >$@\n' >chain/Makefile
  touch chain/x.q && uname -n >chain/x.o
  printf 'lib.so:\n\tpython3 gen.py\n' >script/Makefile
  printf '%s\n' 'import os, shutil' 'if not os.path.exists("gen.h"): print(os.uname()[1], file=open("gen.h", "w"))' \
    'shutil.copy("gen.h", "lib.so")' >script/gen.py
  make -s -C link && make -s -C script
  for pair in link:lib.so.1 chain:x.o script:gen.h; do
    cd "$BATS_TEST_TMPDIR/cwd/${pair%:*}"
    run -2 --separate-stderr "$RCEC" check --json --artifacts lib.so -- make
    same "$(jq -r '.doubts[].files[]' <<<"$output")" "${pair#*:}"
  done
}

@test "an old output that no script names is found by its age, and one that is added to by its effect" {
  need_all_inputs
  echo text >a.txt
  project <<<'for f in *.txt; do o=$f.made; [ -e "$o" ] || uname -n >"$o"; done; cat ./*.made >out/a'
  sleep 0.02 && sh build.sh
  run -2 check
  same "$(record '.doubts[].files[]')" a.txt.made
  rm a.txt.made
  project <<<'f=list; echo line >>"$f"; cp "$f" out/a'
  sh build.sh
  run -2 check
  same "$(record '.doubts[].files[]')" list
}

@test "a link or a variable that leads out of the copy reaches no old output, and writes nothing" {
  leaky_makefile
  need git
  mkdir ../objects && ln -s ../objects linked
  project <<<'[ -e linked/main.o ] || gcc -g -c main.c -o linked/main.o; gcc linked/main.o -o out/app'
  run -1 check
  same "$(outcome) $(ls ../objects)" "unreproducible build-path "
  sh build.sh && rm -r out
  run -2 check
  contains "$(record '.doubts[].files[]')" main.o
  project <<<'[ -e "$WORKSPACE/gen" ] || uname -n >"$WORKSPACE/gen"; cp "$WORKSPACE/gen" out/a; helper'
  mkdir -p venv/bin && cp /bin/true venv/bin/helper && echo old >gen
  printf 'gen\nvenv\n' >.gitignore && commit first
  WORKSPACE=$PWD PATH=$PWD/venv/bin:$PATH run -1 check
  same "$(outcome)" "unreproducible hostname"
}

@test "--out takes no source out of the copy, and a program named make gets the held clock" {
  need_all_inputs
  mkdir docs && cp /bin/date docs/make
  project <<<'docs/make -u +%F >out/day'
  run -1 check --out docs
  same "$(outcome)" "unreproducible clock"
}

@test "a cause is accepted by its real names, for each value of its input, and can be replayed" {
  need_all_inputs
  export PROJECT_NAME=longproject
  project <<<'umask | grep -c 002$ >out/$PROJECT_NAME.a || true; umask | grep -c 077 >out/b || true'
  echo '{"accept": [{"input": "umask", "artifacts": ["out/long*"]}]}' >rcec.json
  run -1 check --artifacts out/longproject.a
  same "$(record '.causes[0].artifacts | join(" ")')" 'out/longproject.a out/b'
  echo '{"accept": [{"input": "umask", "artifacts": ["out/long*", "out/b"]}]}' >rcec.json
  run -0 check --artifacts out/longproject.a
  PATH=$(dirname "$RCEC"):$PATH run -1 sh -c "$(record '.causes[0].replay')"
  contains "$(record '.causes[0].replay')" '--artifacts out/longproject.a'
}

@test "prebuilt files that the build cannot make are sources" {
  need_all_inputs
  cp /bin/true first && cp /bin/false second && cp /bin/true unused
  project <<<'cat first second >out/a'
  run -0 check
  run -0 check --source '*'
  same "$(record .builds)" 3
}

@test "a warm ccache hides nothing" {
  need ccache
  leaky_makefile
  export CCACHE_DIR=$BATS_TEST_TMPDIR/ccache CCACHE_NOHASHDIR=1
  sed -i 's/gcc -g/ccache &/' Makefile
  sh build.sh && rm -r main.o out
  run -1 check
  same "$(outcome)" "unreproducible build-path"
}

@test "a cache outside the project stays cold, and one that is warm or --writable is named" {
  need_all_inputs
  export STORE=$BATS_TEST_TMPDIR/store
  project <<<'[ -e "$STORE" ] || uname -n >"$STORE"; cp "$STORE" out/a'
  run -1 check
  same "$(outcome)" "unreproducible hostname"
  for option in --writable="$BATS_TEST_TMPDIR" --seed=1; do
    run -2 check "$option"
    same "$(outcome) $(record '.doubts[].files[]')" 'inconclusive $STORE'
    lacks "$(record '.doubts[].text')" Remove
  done
}

@test "a pattern that matches nothing is an error, and a file that one build writes is a difference" {
  need_all_inputs
  project <<<'echo a >out/a; [ "$TZ" = UTC ] || echo b >extra'
  run -2 check --artifacts 'out/*.so'
  contains "$output" "the artifact 'out/*.so' matches no file"
  run -1 check --artifacts extra
  same "$(outcome) $(record '.causes[0].roots[0].kind')" "unreproducible timezone added"
  run -2 check --artifacts ../../elsewhere
  contains "$output" "is outside the project"
}

@test "an artifact that is a link is followed, or else doubted" {
  need_all_inputs
  echo 'mkdir -p lib/deep; uname -n >lib/deep/real.so; ln -s lib/deep/real.so app; ln -s "/tmp/x" loose' >build.sh
  run -1 "$RCEC" check --artifacts app -- sh build.sh
  run -1 "$RCEC" check --artifacts '**/*.so' -- sh build.sh
  run -2 "$RCEC" check --artifacts loose -- sh build.sh
  contains "$output" "only their text was compared"
}

@test "a reference build that fails or hangs is build-failed, with the end of its log" {
  project <<<'seq 100; echo "no such header" >&2; exit 2'
  run -3 check
  same "$(outcome) $(record '.builds, .failure.works_if_free' | xargs)" "build-failed 2 null"
  contains "$(record .failure.log_tail)" $'100\nno such header'
  valid check "$BATS_TEST_TMPDIR/record.json"
  project <<<'sleep 100'
  run -3 check --timeout 0.3
  contains "$(record .failure.reason)" "timed out after 0.3 s"
}

@test "the build inherits the environment, and none of it reaches the record" {
  need_all_inputs
  export API_TOKEN=tok-0123456789abcdef
  project <<'EOF'
[ -n "$API_TOKEN" ]; echo "$API_TOKEN built by $USER with $PATH" >out/a
printf '\001\002%s\003' "$(umask)$API_TOKEN" >out/b
[ "$TZ" = UTC ] || { env; exit 1; }
EOF
  run -1 check --out ../report
  contains "$(record '.causes[].roots[].a')" '$API_TOKEN built by'
  run -1 grep -r -e 0123456789 -e '30 31 32 33 34' -e 3031323334 -e "$BATS_TEST_TMPDIR" -e "$HOME/" ../report
  run -3 "$RCEC" check --json --artifacts out -- sh -c "echo $API_TOKEN; false"
  lacks "$output" 0123456789
}

@test "rcec.json holds the command and the accepted causes, and a cause that is gone is reported" {
  need_all_inputs
  project <<<'uname -n >out/host; date -u +%F >out/day'
  printf '\xef\xbb\xbf{"command": "sh build.sh", "artifacts": "out",\r\n"accept": ["domain_host", "umask",
    {"input": "clock", "artifacts": ["out/d*"], "reason": "a nightly"}]}\r\n' >rcec.json
  run -0 "$RCEC" check
  contains "$output" "hostname (confirmed, accepted)"
  contains "$output" "no longer a cause: umask"
  echo 'date -u +%F >out/other' >>build.sh
  run -1 "$RCEC" check
  run -0 "$RCEC" check --vary=-all,+domain_host,+build_path --vary +umask
  echo '{"accept": ["clok"]}' >rcec.json
  run -2 "$RCEC" check
  contains "$output" "rcec.json: accept[0]: 'clok' is not an input"
}

@test "bad usage is explained" {
  run -2 "$RCEC" check --artifacts out make
  contains "$output" "put -- before the build command"
  run -2 "$RCEC" check -- make
  contains "$output" "--artifacts"
  run -2 "$RCEC" check --vary=-clok --artifacts out -- make
  contains "$output" "'clok' is not an input"
}

@test "--repeat makes every build that it promises, also with nothing left to vary" {
  need_all_inputs
  project <<<'echo fixed >out/a'
  run -0 check --repeat 4
  same "$(record '[.builds, .seeds] | join(" ")')" "9 9"
  run -0 check --repeat 2 --vary=-all
  same "$(record '[.builds, .seeds] | join(" ")')" "5 1"
}

@test "Ctrl-C leaves no build and no work directory" {
  # With this shell's ID in it, the command is that of no other test on the machine.
  local build="sleep 100.$$"
  project <<<"exec $build"
  "$RCEC" check --artifacts out -- sh build.sh &
  await pgrep -fx "$build"
  kill -INT $!
  ends_with 130 $!
  run -1 pgrep -fx "$build"
  same "$(ls -A "$TMPDIR")" ""
}

@test "the command's own log may lie in the project" {
  need_all_inputs
  project <<<'cat log >out/a'
  echo earlier >log
  check 2>>log
  contains "$(cat log)" "build 3"
  : >log
  check 2>&1 | tee log
  same "$(outcome)" reproducible
}

@test "a build may unpack an archive of another owner's files" {
  need_all_inputs
  echo text >file
  tar --owner=1234 --group=1234 -cf vendored.tar file
  project <<<'tar -xf vendored.tar -C out'
  run -0 check
}

@test "a change to the locale that rcec made is no old output" {
  need_all_inputs
  project <<<'file=$LOCPATH/fr_FR.UTF-8/LC_CTYPE; [ -f "$file" ]; chmod u+r "$file" || :; echo fixed | sort >out/a'
  # rcec makes the locale only where the system has none.
  run -0 bwrap --dev-bind / / --tmpfs /usr/lib/locale --ro-bind-try /usr/lib/locale/C.utf8{,} \
    "$RCEC" check --seed 1 --repeat 1 --artifacts out -- sh build.sh
}
