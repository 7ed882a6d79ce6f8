#!/usr/bin/env bats
# The installed program, its help and its completion.
load common

make_here() { MAKEFLAGS='' make -s -C "$ROOT" -o all -o "${RCEC%/*}/rcec" BUILD="${RCEC%/*}" "$@"; }

commands() { "$RCEC" --help | awk '/^  [a-z]/ { print $1 }'; }

@test "the installed program runs on its own files, and uninstall removes them all" {
  need gcc
  umask 077
  make_here install DESTDIR="$PWD/sta ge" PREFIX=/opt/rcec
  same "$(find "sta ge/opt/rcec/share/rcec" ! -perm -o+r)" ""
  run -0 "sta ge/opt/rcec/bin/rcec" run --only gcc-O2 --no-trace --out run
  same "$(verdicts run gcc-O2)" "identical identical identical identical"
  echo >>"sta ge/opt/rcec/share/rcec/corpora/c/calculator/calculator.c"
  run -2 "sta ge/opt/rcec/bin/rcec" run --only gcc-O2
  contains "$output" "share/rcec/corpora/c/calculator/calculator.c has changed"
  contains "$(cat "sta ge/opt/rcec/share/man/man1/rcec.1")" '.B \-\-no\-trace'
  make_here uninstall DESTDIR="$PWD/sta ge" PREFIX=/opt/rcec
  same "$(find "sta ge" ! -type d)" ""
}

@test "every command has help with an example, and there is a version" {
  [ "$(commands | wc -l)" -ge 6 ]
  for command in $(commands); do
    run -0 "$RCEC" "$command" --help
    contains "$output" $'Example:\n  rcec '"$command"
  done
  same "$("$RCEC" help diff)" "$("$RCEC" diff --help)"
  same "$("$RCEC" --version)" "$(sed -n '1s/ (\(.*\)).*/ \1/p' "$ROOT/ci/package/debian/changelog")"
}

@test "a mistyped command, option, experiment or input gets a suggestion" {
  run -2 "$RCEC" chekc
  contains "$output" "Did you mean 'check'?"
  run -2 "$RCEC" run --json --no-trac
  contains "$output" "Did you mean '--no-trace'?"
  run -2 "$RCEC" run sensitivty
  contains "$output" "Did you mean 'sensitivity'?"
  run -2 "$RCEC" check --vary=-timzone
  contains "$output" "Did you mean 'timezone'?"
  run -2 "$RCEC" xylophone
  lacks "$output" "Did you mean"
}

@test "bash completes commands and options" {
  # shellcheck source=ci/package/rcec.bash
  source "$ROOT/ci/package/rcec.bash"
  COMP_WORDS=(rcec che) COMP_CWORD=1
  _rcec "$RCEC"
  same "${COMPREPLY[*]}" check
  COMP_WORDS=(rcec run --j) COMP_CWORD=2
  _rcec "$RCEC"
  same "${COMPREPLY[*]}" "--jobs --json"
}

# zsh_completes LINE: type the line and a tab into a real zsh, and print what the line becomes.
zsh_completes() {
  mkdir -p functions
  cp "$ROOT/ci/package/rcec.zsh" functions/_rcec
  PATH=${RCEC%/*}:$PATH timeout 30 zsh -fs -- "$1" <<'EOF'
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell 'fpath=(./functions $fpath); autoload compinit; compinit -u -D; bindkey -e'
zpty -w shell 'keep() { print -r -- $BUFFER >line; exit }; zle -N keep; bindkey "^G" keep; echo RE""ADY'
zpty -r shell seen '*READY*'
zpty -wn shell "$1"$'\t\C-g'
zpty -r shell >/dev/null
cat line
EOF
}

@test "zsh completes commands, options and files" {
  need zsh
  touch some-file
  same "$(zsh_completes 'rcec che')" "rcec check "
  same "$(zsh_completes 'rcec run --no-t')" "rcec run --no-trace "
  same "$(zsh_completes 'rcec run --job')" "rcec run --jobs "
  same "$(zsh_completes 'rcec diff som')" "rcec diff some-file "
}
