# shellcheck shell=bash
# What the tests of rcec diff share.

# roots A B [OPTION...]: one line for each root: kind, place, symbol or attribute, and both values.
roots() {
  "$RCEC" diff --json "$@" |
    jq -r '.roots[] | [.kind, (.path | join(">")), .symbol // .attribute // "", .a, .b] | join("|")'
}

# in_two_folders COMMAND: run it in a/ and in a longer directory, with $n as 1 and 2; keep each "out".
in_two_folders() {
  local n=1 directory
  for directory in a b-is-a-folder-with-a-long-name; do
    mkdir -p "$directory"
    (cd "$directory" && eval "$1")
    mv "$directory/out" "$n"
    n=2
  done
  # shellcheck disable=SC2034 # the tests read them
  A=$PWD/a B=$PWD/b-is-a-folder-with-a-long-name
}
