#!/usr/bin/env bats
# The record of each project in cases/ against its summary in records.json. Roots depend on the
# toolchain's version, so `make test` leaves this to `make test-golden`.
load ../cases

@test "each project's record has its golden summary" {
  PATH=/usr/lib/go-1.19/bin:$PATH:/usr/sbin
  local golden=$BATS_TEST_DIRNAME/records.json project
  for project in $(jq -r 'keys[]' "$golden"); do
    score "$project"
    diff -u --label "$project" <(jq -S --arg name "$project" '.[$name]' "$golden") --label record \
      <(jq -Sf "$BATS_TEST_DIRNAME/summary.jq" "$BATS_TEST_TMPDIR/record.json") >>differences || true
  done
  same "$(<differences)" ""
}
