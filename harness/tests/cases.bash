# shellcheck shell=bash
# The projects in cases/, whose causes are known.
load "$(dirname "${BASH_SOURCE[0]}")/check"

# score NAME...: each project gets exactly its causes.
score() {
  need_all_inputs
  local name label tools options variables
  for name; do
    label=$ROOT/harness/tests/cases/$name/expect.json
    mapfile -t tools < <(jq -r '.needs[]' "$label")
    need "${tools[@]}"
    mapfile -t options < <(jq -r 'select(.by_chance) | "--repeat=20"' "$label")
    cp -r "${label%/*}/src" "$name"
    mapfile -t variables < <(jq -r '(if .needs_unset_epoch then {} else {SOURCE_DATE_EPOCH: "1735689600"} end)
      + .environment + {LC_ALL: "C"} | to_entries[] | "\(.key)=\(.value)"' "$label")
    (cd "$name" && sh -ec "$(jq -r '.setup // ":"' "$label")" && export "${variables[@]?}" &&
      { check "${options[@]}" || true; })
    valid check "$BATS_TEST_TMPDIR/record.json"
    same "$name: $(record '[.verdict, ([.causes[] | select(.status == "confirmed").input
        | sub("^(pid|random|threads)$"; "nondeterministic")] - '"$(jq -c '.tolerated // []' "$label")"'
        | unique[])] | join(" ")')" \
      "$name: $(jq -r '[if .causes == [] then "reproducible" else "unreproducible" end, .causes[]] | join(" ")' "$label")"
  done
}
