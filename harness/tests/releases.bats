#!/usr/bin/env bats
# Records and bundles that a release wrote. Each directory of releases/ holds some, and in
# tables.txt each CSV row of that release's reports on them, after the file's and the table's name.
# Nothing there is ever regenerated.
load common

RELEASES=$BATS_TEST_DIRNAME/releases

# list_values <ROWS: print the numbers, hashes and versions, sorted.
list_values() { grep -oE '[[:alnum:].]*[0-9][[:alnum:].]*' | sort; }

@test "each released record and bundle opens with every row and value that its release showed" {
  local release file table expected
  for release in "$RELEASES"/*; do
    for file in "$release"/*.json "$release"/*.tar.zst; do
      "$RCEC" report "$file" --out "${file##*/}"
      [[ $file != *.json ]] || valid "$(jq -r .kind "$file")" "$file"
    done
    while read -r file table; do
      expected=$(sed -n "s/^$file $table //p" "$release/tables.txt")
      tail -n +2 "$file/tables/$table.csv" >rows
      same "$file $table: $(comm -23 <(list_values <<<"$expected") <(list_values <rows))" "$file $table: "
      (($(wc -l <rows) >= $(wc -l <<<"$expected")))
    done < <(cut -d' ' -f1,2 "$release/tables.txt" | uniq)
  done
}

@test "released bundles compare, and a released run makes a bundle" {
  run -1 --separate-stderr "$RCEC" compare --json "$RELEASES"/0.1.0/{host,debootstrap}.tar.zst
  contains "$output" "g++-O2-g"
  mkdir run
  cp "$RELEASES/0.1.0/e1.json" run/run.json
  "$RCEC" bundle run
  same "$("$RCEC" report run.tar.zst --format csv)" "$("$RCEC" report run --format csv)"
}
