#!/usr/bin/env bats
# What a record says of the toolchain and of each output's sections.
# shellcheck disable=SC2016
load common

measure() { "$RCEC" run --no-trace --configs configs --corpora corpora --out run "$@"; }

# files RUN: print "SHA256  PATH" for each file of the run's first fingerprint.
files() {
  jq -r '.toolchain_files as $lists | first(.cells[].fingerprint.folders // empty) | to_entries[]
    | .key as $directory | $lists[.value] | to_entries[] | "\(.value)  \($directory)\(.key)"' "$1/run.json"
}

@test "gcc's fingerprint holds the true hash of all that it used, and sections have theirs" {
  need gcc objcopy
  need_ptrace
  run -0 "$RCEC" run --no-trace --only gcc-O2 --out run --keep-outputs
  valid run run/run.json
  files run >used
  local file
  for file in "$(command -v gcc)" "$(gcc -print-prog-name=cc1)" \
    "$(command -v "$(gcc -print-prog-name=as)")" "$(command -v "$(gcc -print-prog-name=ld)")" \
    "$(gcc -print-file-name=crtbeginS.o)" "$(gcc -print-file-name=libc.so.6)" \
    /usr/include/stdio.h; do
    contains "$(cat used)" "$(sha256sum <"$file" | cut -c1-64)"
  done
  grep '  /' used | sha256sum --check --quiet
  lacks "$(cat used)" calculator
  same "$(jq -c '[.cells[] | select(.fingerprint) | .pair]' run/run.json)" '["remapped","remapped"]'
  jq -e 'all(.cells[].fingerprint // empty; .target | startswith("elf"))' run/run.json
  same "$(jq '.times | .builds - (.repeats.builds // 0)' run/run.json)" 14

  objcopy -O binary -j .text "run/outputs/$(jq -r '.cells[1].outputs[0].a.sha256' run/run.json)" text
  same "$(jq -r '.cells[1].outputs[0].a.section_sha256[".text"]' run/run.json)" \
    "$(sha256sum <text | cut -c1-64)"
}

@test "a fingerprint leaves out what the build wrote, and what would identify the machine" {
  need_ptrace
  echo table >table
  stand_in cc <<EOF
echo \$\$ >'$PWD/own'\$\$; echo \$\$ >"\$TMPDIR/own"
cat '$PWD/own'\$\$ "\$TMPDIR/own" /etc/passwd /proc/version >/dev/null; cat source.txt '$PWD/table' >out
EOF
  HOME=$PWD run -0 measure
  # shellcheck disable=SC2088
  same "$(files run | cut -c67- | grep -v '^/\(usr\|lib\|bin\)\|^\$' | sort | xargs)" \
    "~/configs/bin/cc ~/table"
  [ ! -e run/outputs ]
}

@test "a compiler that fails while it is watched is still measured, without a fingerprint" {
  need_ptrace
  stand_in shy <<<'grep -q "^TracerPid:.0" /proc/self/status && touch out'
  run -0 measure
  same "$(verdicts run shy)" "identical identical not-tested identical"
  contains "$(jq -c '.cells[].fingerprint // empty' run/run.json)" '{"problem":"while it was watched'
}

@test "where ptrace is refused, the cells are measured and the record says so" {
  need gcc
  gcc -x c - -o no-ptrace -lseccomp <<'EOF'
#include <errno.h>
#include <seccomp.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(ptrace), 0);
    return seccomp_load(filter) || execv(argv[1], argv + 1);
}
EOF
  stand_in cc <<<'touch out'
  # LeakSanitizer needs ptrace too.
  LSAN_OPTIONS=detect_leaks=0 run -0 ./no-ptrace "$RCEC" run --no-trace --configs configs --corpora corpora --out run
  same "$(verdicts run cc)" "identical identical not-tested identical"
  same "$(jq -c '.cells[].fingerprint // empty' run/run.json)" \
    '{"problem":"cannot trace the build: Operation not permitted"}'
  rm -r run
  run -0 measure --no-fingerprint
  same "$(jq -c '.cells[].fingerprint // empty' run/run.json)" \
    '{"problem":"the run had --no-fingerprint"}'
}

@test "a resumed run keeps the fingerprints of its finished cells" {
  need_ptrace
  stand_in a-done '.configurations[0].seconds = 1' <<<'touch out'
  stand_in b-waits <<<"[ -e '$PWD/go' ] || sleep 60; touch out"
  "$RCEC" run --no-trace --configs configs --corpora corpora --out run -j 8 2>/dev/null &
  await grep -qs '"fingerprint"' run/unfinished/journal
  kill $!
  wait $! || true
  touch go
  run -0 measure --resume
  contains "$(files run)" "$(sha256sum <configs/bin/a-done | cut -c1-64)"
  same "$(jq '[.cells[].fingerprint.sha256 // empty] | length' run/run.json)" 2
}
