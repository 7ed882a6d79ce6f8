# shellcheck shell=bash
# What the tests of rcec bootstrap share.
load check

# bootstrap [OPTION...]: run recipe.json, and keep the record for `record`.
bootstrap() { "$RCEC" bootstrap recipe.json --json "$@" >"$BATS_TEST_TMPDIR/record.json"; }

# gates: the verdict, the two gates, then the kind of each doubt.
gates() { record '[.verdict, .fixpoint, .diverse, .doubts[].kind] | map(tostring) | join(" ")'; }

# tree_hash DIRECTORY: the hash that pins a directory, by other tools than rcec.
tree_hash() {
  local name
  (cd "$1" && find . ! -type d -printf '%P\0' | LC_ALL=C sort -z | while IFS= read -rd '' name; do
    if [ -L "$name" ]; then
      echo "$(echo "a link to $(readlink "$name")" | sha256sum | cut -c-64)  $name"
    else
      sha256sum "$name"
    fi
  done | sha256sum | cut -c-64)
}

# amend JQ_FILTER: change recipe.json, and pin its source as it is now.
amend() {
  local recipe
  recipe=$(jq --arg hash "$(tree_hash "$(jq -r .source.path recipe.json)")" ".source.sha256 = \$hash | $1" recipe.json)
  echo "$recipe" >recipe.json
}

need_x86() { [[ $(uname -m) == x86_64 ]] || skip "the tiny compiler writes x86-64"; }

# tiny [JQ_FILTER]: copy the tiny compiler and its recipe here.
tiny() {
  need gcc clang
  need_ptrace
  need_x86
  cp -R "$ROOT/configs/bootstrap/tiny" .
  cp "$ROOT/configs/bootstrap/tiny.json" recipe.json
  amend "${1:-.}"
}

# scripted [JQ_FILTER] <SCRIPT: a quick compiler, whose parents are cat and sed. It copies its source
# to out/bin/compile, and then runs the script, which may write more into out/.
scripted() {
  need_ptrace
  mkdir -p source
  { printf '#!/bin/sh -e\nmkdir -p out/bin\nhead -n 99 compile >out/bin/compile\nchmod +x out/bin/compile\n'; cat; } >source/compile
  cat >recipe.json <<'END'
{"source": {"path": "source"}, "parents": {"cat": {"command": ["cat"]}, "sed": {"command": ["sed", ""]}},
 "first": ["mkdir -p out/bin; $PARENT compile >out/bin/compile; chmod +x out/bin/compile; echo $PARENT >out/parent"],
 "next": [["$STAGE/out/bin/compile"]], "outputs": ["out"]}
END
  amend "${1:-.}"
}
