# shellcheck shell=bash
# The stored records, and variations on them.

RECORDS=$ROOT/report-gen/tests/records
# shellcheck disable=SC1003,SC2016
HOSTILE='=1+1</script><img src=x>&lt; "|" __DATE__ [a](b) `c` $x$ \input{y} %#~^ ]]> é中'

# hostile NAME: print that record with markup and a control character in front of each free text.
hostile() {
  jq --arg text "$HOSTILE" --argjson fixed "$(jq -s '[.. | .enum? | arrays[]]' "$ROOT"/docs/schema/*)" '
    def closed: IN("experiment", "group", "corpora") or test("sha256");
    def spoil: if type == "string" then (if IN($fixed[]) then . else $text + "\u001b" + . end)
      elif type == "array" then map(spoil)
      elif type == "object" then with_entries(if .key | closed then . else .value |= spoil end)
      else . end;
    spoil' "$RECORDS/$1.json"
}

# widened COPIES: print the E1 record with each configuration repeated under new names.
widened() {
  jq -c --argjson copies "$1" '
    .configurations = [range($copies) as $i | .configurations[] | .name += "-\($i)"]
    | .cells = [range($copies) as $i | .cells[] | .configuration += "-\($i)"]' "$RECORDS/e1.json"
}
