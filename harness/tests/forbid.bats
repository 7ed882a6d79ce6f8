#!/usr/bin/env bats
# rcec check: --forbid, and the Statement of a pass.
# shellcheck disable=SC2016
load check

# tool: put a program named "stamp" on PATH, which leaves a mark if it ever runs.
tool() {
  need gcc
  need_ptrace
  TOOLS=$BATS_TEST_TMPDIR/tools
  mkdir "$TOOLS"
  gcc -x c -o "$TOOLS/real-stamp-12" - <<EOF
#include <stdio.h>
int main(void) { return !fopen("$TOOLS/ran", "w"); }
EOF
  ln -s real-stamp-12 "$TOOLS/stamp"
  PATH=$TOOLS:$PATH
}

# caught ACT SCRIPT [TOOL]: the script, whose failure the build ignores, must fail the check.
caught() {
  project <<<"($2) || true; echo fixed >out/a"
  run -1 check --forbid "${3:-stamp}"
  same "$2: $(record '[.verdict, (.forbidden_used[] | .act)] | join(" ")')" "$2: build-failed $1"
  [ ! -e "$TOOLS/ran" ]
}

@test "a forbidden tool is caught by any name, path or copy, and never runs" {
  tool
  ln -s "$TOOLS/stamp" "$TOOLS/other-name"
  cp "$TOOLS/stamp" copy
  printf '#!%s\n' "$TOOLS/other-name" >script && chmod +x script
  caught run stamp
  valid check "$BATS_TEST_TMPDIR/record.json"
  caught run "env -i $TOOLS/real-stamp-12"
  caught run other-name
  caught run ./copy
  caught run ./script
  caught run ./copy "$TOOLS/other-name"
  caught read 'cp "$(command -v stamp)" new; echo >>new; ./new'
  caught read "$(ldd /bin/sh | grep -o '/[^ ]*ld-linux[^ ]*') $TOOLS/stamp"
  caught run 'printf "#!/bin/sh\n" >stamp; chmod +x stamp; ./stamp'
}

@test "a static program cannot start a forbidden tool, by its path or by a descriptor" {
  tool
  gcc -static -D_GNU_SOURCE -x c -o caller - <<'EOF'
#include <fcntl.h>
#include <unistd.h>
int main(int count, char **words)
{
    return count > 2 ? fexecve(open(words[1], O_PATH), words, environ) : execv(words[1], words);
}
EOF
  caught run "./caller $TOOLS/stamp"
  caught run "./caller $TOOLS/stamp by-descriptor"
}

@test "a forbidden script is caught when its interpreter reads it" {
  tool
  printf '#!/bin/sh\ntouch "%s/ran"\n' "$TOOLS" >"$TOOLS/generate" && chmod +x "$TOOLS/generate"
  caught run generate generate
  caught read "sh $TOOLS/generate" generate
  caught read ". generate" generate
}

# launcher NAME <LINES: put a shell script on PATH.
launcher() { { echo '#!/bin/sh' && cat; } >"$TOOLS/$1" && chmod +x "$TOOLS/$1"; }

@test "a forbidden launcher stands for the program that it starts" {
  tool
  launcher sibling <<<"exec $TOOLS/stamp \"\$@\""
  local text
  for text in "exec '$TOOLS/real-stamp-12' --root=/ \"\$@\"" 'stamp "$@"' 'exec sibling "${@}" -x' \
    $'if true; then exec stamp -a \\\n  -b ${1+"$@"}; fi\nexit 1' $'exec front "$@"\nexec stamp $*' \
    $'stamp "$@" -x 2>&1 # why\nexit $?' '[ $# = 0 ] || exec stamp "$@"; exit 1'; do
    launcher front <<<"$text"
    caught run real-stamp-12 front
    caught run sibling front
  done
}

@test "a launcher whose program cannot be told gives no pass by its name, and blames no other" {
  need_all_inputs
  tool
  project <<<'echo fixed | sort >out/a'
  local text
  for text in 'exec "$(dirname "$0")/stamp" "$@"' 'exec sort list "$@"' 'A=1 ./stamp "$@"' \
    'exec stamp "$1"' 'stamp "$@" | sort' 'stamp | sort "$@"' 'PATH=/opt; exec sort "$@"' \
    $'main() {\n  sort "$@"\n}\nmain "$@"' $'cat <<END\nexec sort "$@"\nEND' 'x="$(stamp "$@")"'; do
    launcher shim <<<"$text"
    run -2 check --forbid shim
    contains "$(record '.verdict, .doubts[].text')" $'inconclusive\nThe forbidden tool \'shim\' is a script'
  done
  run -0 check --forbid "$TOOLS/shim" --forbid "$TOOLS/stamp"
}

@test "a script that does its own work, or is not for a shell, is no launcher" {
  need_all_inputs
  tool
  project <<<'echo fixed | sort >out/a'
  launcher own <<<$'# exec sort "$@"\nexec 2>&1\nsort() {\n  echo "$@"\n}\nsort "$@"'
  launcher long < <(printf 'true \\\n%.0s' {1..20000})
  printf '#!/usr/bin/perl\nsort $@\n' >"$TOOLS/other" && chmod +x "$TOOLS/other"
  run -0 check --forbid own --forbid long --forbid other
}

@test "an attempt in a varied build alone fails the check, and is named on the screen" {
  tool
  project <<<'[ "$TERM" != xterm ] || stamp || true; echo fixed >out/a'
  echo '{"command": "sh build.sh", "artifacts": "out", "forbid": ["stamp"]}' >rcec.json
  run -1 "$RCEC" check --out "$BATS_TEST_TMPDIR/out"
  contains "$output" "build-failed: it tried to run the forbidden tool stamp."
  contains "$output" "stamp is forbidden, and a build tried to run it as "
  [ ! -e "$BATS_TEST_TMPDIR/out/statement.json" ]
}

@test "an old output does not hide the tool that writes it" {
  need_all_inputs
  tool
  need make
  cp /bin/true main.o
  printf 'out/a: main.o\n\tcp main.o $@\nmain.o:\n\tstamp && cp /bin/true $@\n' >Makefile
  project <<<'make -s'
  run -2 check --forbid stamp
  same "$(record '.doubts[] | [.kind, .files[]] | join(" ")')" "reused main.o"
}

@test "a tool that cannot be watched gives no pass" {
  need_all_inputs
  need_ptrace
  project <<<'echo fixed >out/a'
  run -2 check --forbid gccc
  contains "$(record '.verdict, .doubts[].text')" $'inconclusive\nThe forbidden tool \'gccc\' is no program on PATH'
  run -2 check --forbid ./absent
  contains "$output" "cannot forbid './absent': there is no program at that path"
  mkdir inner && mv build.sh inner
  same "$(untraced "cd inner; '$RCEC' check --json --vary=-all --forbid sort --artifacts out -- sh build.sh | jq -c '[.verdict, .doubts[].kind]'")" \
    '["inconclusive","forbid"]'
}

@test "a pass writes a Statement of its files, and what it did not use" {
  need_all_inputs
  tool
  project <<<'command -v stamp >/dev/null; echo one >out/a; echo two >"out/b c"; ln -s a out/link'
  run -0 "$RCEC" check --forbid stamp --out ../passed --artifacts out -- sh build.sh
  contains "$output" "No build ran or read what is forbidden: stamp."
  is_statement ../passed/statement.json
  sh build.sh
  same "$(subjects ../passed/statement.json)" "$(sha256sum out/a "out/b c")"
  same "$(jq -c '[.predicateType, .predicate.verdict, .predicate.forbidden]' ../passed/statement.json)" \
    '["urn:rcec:check:v1","reproducible",["stamp"]]'
  for damage in '._type = "x"' '.subject = []' 'del(.subject[0].digest)' '.predicateType = "no uri"'; do
    jq "$damage" ../passed/statement.json >../damaged.json
    run ! is_statement ../damaged.json
  done
}

@test "an accepted cause gets no Statement, and an old Statement is never left beside a new record" {
  need_all_inputs
  project <<<'pwd >out/a'
  echo '{"accept": ["build-path"]}' >rcec.json
  run -0 check --out ../accepted
  [ ! -e ../accepted/statement.json ]
  mkdir ../old && touch ../old/statement.json
  run -2 check --out ../old
  contains "$output" "statement.json already exists"
}
