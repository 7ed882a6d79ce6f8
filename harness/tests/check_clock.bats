#!/usr/bin/env bats
# rcec check: the epoch, the wall clock and the times of files are those that a plain build has.
# shellcheck disable=SC2016,SC2030,SC2031
load check

setup_file() {
  gcc -std=c23 -D_GNU_SOURCE "$BATS_TEST_DIRNAME/programs/system_calls.c" -o "$BATS_FILE_TMPDIR/system_calls"
}

teardown() { [[ -z ${SERVER_PID:-} ]] || kill "$SERVER_PID"; }

# start_tls_server: serve ../served on loopback with a 90-day certificate from today. Sets FETCH.
start_tls_server() {
  need openssl curl
  mkdir ../served && echo payload >../served/file
  openssl req -x509 -newkey ed25519 -nodes -keyout ../key.pem -out ca.pem -days 90 -subj /CN=test \
    -addext subjectAltName=IP:127.0.0.1 2>/dev/null
  (cd ../served && exec openssl s_server -WWW -accept 127.0.0.1:0 -key ../key.pem -cert ../cwd/ca.pem) \
    >../server.log 2>&1 3>&- &
  SERVER_PID=$!
  await grep -q ACCEPT ../server.log
  FETCH="curl -fsS --noproxy '*' --cacert ca.pem https://$(sed -n 's/^ACCEPT //p' ../server.log)/file"
}

@test "a build gets the caller's epoch or none, and the record says which" {
  need_all_inputs
  project <<<'echo "${SOURCE_DATE_EPOCH-none}" >out/a'
  run -0 check --out ../first
  same "$(record .source_date_epoch) $(subjects ../first/statement.json)" "null $(sh build.sh && sha256sum out/a)"
  contains "$(cat ../first/report.md)" 'EPOCH unset'
  export SOURCE_DATE_EPOCH=1600000000
  run -0 check --out ../second
  same "$(record .source_date_epoch) $(subjects ../second/statement.json)" "1600000000 $(sh build.sh && sha256sum out/a)"
}

@test "setting the epoch is offered as a remedy only where a rebuild shows that it works" {
  need_all_inputs
  project <<<'date -u -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}" +%F >out/a'
  run -1 check
  same "$(outcome) $(record '.causes[0].remedies[].outcome')" "unreproducible clock works"
  project <<<'date -u +%F >out/a'
  run -1 check
  same "$(outcome) $(record '.causes[0].remedies[].outcome')" "unreproducible clock fails"
}

@test "no clock is earlier than the real one, and one reaches another year" {
  need_all_inputs
  project <<<"[ \$(date +%s) -ge $(date +%s) ]; touch new; [ new -nt build.sh ]; echo fixed >out/a"
  run -0 check
  same "$(record .milder)" null
  project <<<'date -u +%Y >out/year'
  run -1 check
  same "$(outcome)" "unreproducible clock"
}

@test "a later write is newer for each program, with or without a leak of the clock" {
  need_all_inputs
  need python3
  project <<'EOF'
echo old >out/copied; echo old >out/tested; start=$(date +%s)
echo 'value = "aaaaaaaaaaaaaaaa"' >generated.py; env -u PYTHONDONTWRITEBYTECODE /usr/bin/python3 -Sc 'import generated'
sleep 1.1
pwd >path; cp -u path out/copied
if [ path -nt out/tested ]; then uname -n >out/tested; fi
printf 'value = "%-16s"\n' "$(id -un)" >generated.py; /usr/bin/python3 -Sc 'import generated; print(generated.value)' >out/imported
find path -newermt "@$start" >out/found
EOF
  run -1 check
  same "$(outcome)" "unreproducible build-path hostname user"
  echo 'date -u +%s >out/stamp' >>build.sh
  SOURCE_DATE_EPOCH=1 run -1 check
  same "$(outcome)" "unreproducible build-path clock hostname user"
}

@test "a time that a build sets on a file reads back as it was set" {
  need_all_inputs
  project <<'EOF'
echo text >first; sleep 0.05; cp -p first copy; touch -d "@$(date +%s.%N)" set; sleep 0.05; touch last
[ "$(stat -c %y first)" = "$(stat -c %y copy)" ] && [ set -nt first ] && [ last -nt set ] && echo ordered >out/a
EOF
  run -0 check
  same "$(record .milder)" null
}

@test "a wait for the clock ends, in a loop that sleeps and in one that does not" {
  need_all_inputs
  need perl
  project <<<'perl -e "\$start = time; 1 while time == \$start"; echo done >out/a'
  run -0 check --timeout 60
  project <<<'date +%s.%N >out/stamp; perl -e "\$start = time; select undef, undef, undef, 0.5 while time == \$start"'
  SOURCE_DATE_EPOCH=1 run -1 check --timeout 60
  same "$(outcome)" "unreproducible clock"
}

@test "the nanoseconds of a file's mtime, and a duration, are the clock's and no noise" {
  need_all_inputs
  export SOURCE_DATE_EPOCH=1
  project <<<'touch new; LC_ALL=C stat -c %.9Y new >out/a'
  run -1 check
  same "$(outcome)" "unreproducible clock"
  run -0 check --vary=-clock
  run -0 check --vary=-clock --no-trace
  project <<<'touch new; date -r new +%N >out/a'
  run -1 check
  same "$(outcome)" "unreproducible clock"
  project <<<'start=$(date +%s%N); echo $(($(date +%s%N) - start)) >out/a'
  run -1 check
  same "$(outcome)" "unreproducible clock"
}

@test "sleeps that differ between builds are no cause beside the clock" {
  need_all_inputs
  export SOURCE_DATE_EPOCH=1
  local state=$BATS_TEST_TMPDIR/state fraction
  mkdir "$state" && touch "$state/count"
  # The host name is not in the bytes, so its proof repeats builds.
  for fraction in '0$((count % 3))' '$((count % 2 * 8))'; do
    project <<EOF
count=\$(wc -c <'$state/count'); echo >>'$state/count'; sleep 0.$fraction
date +%s.%N >out/stamp; uname -n | cksum >out/host
EOF
    run -1 check --writable "$state" --vary=-all,+clock,+hostname -j1
    same "$(outcome)" "unreproducible clock hostname"
  done
  project <<<'[ "$(nproc)" != 1 ] || sleep 0.8; date +%s.%N >out/stamp'
  run -1 check --vary=-all,+clock,+cpu-count
  same "$(record '[.causes[] | select(.status == "confirmed").input] | join(" ")')" clock
}

@test "a cause that a frozen clock would hide is still named, and not accepted with the clock" {
  need_all_inputs
  project <<<'touch a; sleep 0.01; touch b; for i in $(seq 20); do touch -c c; done; touch c; LC_ALL=C stat -c %.9Y c >out/stamp; if [ c -nt b ]; then pwd; fi >out/app'
  echo '{"accept": ["clock"]}' >rcec.json
  SOURCE_DATE_EPOCH=1 run -1 check
  same "$(record '.causes[] | select(.artifacts | index("out/app")).input')" build-path
}

@test "the date of a source is caught with the clock left out, and a wait ends with the inodes left out" {
  need_all_inputs
  project <<<'date -u -r build.sh +%F >out/a'
  run -1 check --vary=-clock
  same "$(outcome)" "unreproducible source-mtime"
  project <<<'start=$(date +%s); while [ "$(date +%s)" = "$start" ]; do :; done; echo done >out/a'
  run -0 check --vary=-inode --timeout 60
}

@test "noise that only a running clock lets through is not blamed on the clock" {
  need_all_inputs
  need python3
  project <<<'echo old >out/a; sleep 0.02; /usr/bin/python3 -Sc "import time; print(time.monotonic_ns())" >new; cp -u new out/a'
  run -1 check
  same "$(outcome)" "unreproducible nondeterministic"
}

@test "the year of a source is caught in a checkout of today, whose index is clean" {
  need_all_inputs
  need git
  project <<<'git diff-index --quiet HEAD --; [ "$(stat -c %Y build.sh)" -le "$(date +%s)" ]; echo clean >out/a'
  commit first
  run -0 check
  same "$(record .milder)" null
  project <<<'date -u -r build.sh +%Y >out/a'
  commit second
  run -1 check
  same "$(outcome)" "unreproducible source-mtime"
}

@test "outside git, a file that is older than the epoch keeps its mtime" {
  need_all_inputs
  touch -d @1500000000 archived
  project <<<'stat -c %Y archived >out/a'
  SOURCE_DATE_EPOCH=1600000000 run -0 check
  run -1 check
  same "$(outcome)" "unreproducible source-mtime"
}

@test "a download with a certificate from today passes, and a year that is written is still caught" {
  need_all_inputs
  start_tls_server
  project <<<"$FETCH >out/file"
  run -0 check
  contains "$(record '.milder[].untested')" "network connection"
  valid check "$BATS_TEST_TMPDIR/record.json"
  echo 'date -u +%Y >out/year' >>build.sh
  run -1 check
  same "$(outcome) $(record '.causes[0].artifacts[]')" "unreproducible clock out/year"
  project <<<"$FETCH | cat >out/file"
  run -0 check
  project <<<"[ \$(uname -n) = builder ] || $FETCH --cacert build.sh || :; uname -n >out/file"
  run -1 check
  same "$(outcome)" "unreproducible hostname"
}

@test "a certificate that expires within a year gets a milder clock, and the report says so" {
  need_all_inputs
  need openssl
  openssl req -x509 -newkey ed25519 -nodes -keyout /dev/null -subj /CN=test -days 90 -out root.pem 2>/dev/null
  project <<<'openssl verify -CAfile root.pem root.pem >out/a'
  run -0 "$RCEC" check --repeat 1 --artifacts out -- sh build.sh
  contains "$output" "Not tested: another year in a program that verifies signatures"
  echo 'date -u +%Y >out/year' >>build.sh
  run -1 check
  same "$(outcome)" "unreproducible clock"
  project <<<"[ \$(date +%s) -lt $(($(date +%s) + 86400)) ]; echo fixed >out/a"
  run -0 check
  same "$(record '[.milder[].untested] | join("; ")')" \
    "a clock that is days ahead and runs fast; another month or year; a checkout of another date"
}

@test "adjtimex, the old getdents and openat2 reach no real value" {
  need_all_inputs
  [[ $(uname -m) == x86_64 ]] || skip "the old getdents is a call of x86-64"
  mkdir data && touch data/{a,b,c}
  project <<<"for call in adjtimex getdents openat2; do '$BATS_FILE_TMPDIR/system_calls' \$call >out/\$call; done"
  run -1 check --keep --out ../kept
  same "$(outcome) $(record '[.causes[].artifacts[]] | join(" ")')" \
    "unreproducible clock file-order random out/adjtimex out/getdents out/openat2"
  same "$(xargs <../kept/not-for-shipping/1-held/out/getdents)" ". 4 .. 4 a 8 b 8 c 8"
}

@test "a wait for an absolute time lasts as long as it should, under each clock" {
  need_all_inputs
  project <<<"'$BATS_FILE_TMPDIR/system_calls' deadlines >out/a"
  run -0 check --timeout 30
  same "$(record .milder)" null
  run -2 check --timeout 30 --replay pinned=1/pinned=2,clock=1
  same "$(record '.doubts[].kind')" replay
}

@test "the replaced vDSO has the kernel's version and getcpu" {
  need_all_inputs
  [[ $(uname -m) == x86_64 ]] || skip "only x86-64 has getcpu in its vDSO"
  project <<<"'$BATS_FILE_TMPDIR/system_calls' vdso >out/a"
  run -0 check --out ../report
  sh build.sh
  same "$(xargs <out/a)" "Linux $(uname -r | cut -d. -f1) getcpu 0"
  same "$(subjects ../report/statement.json)" "$(sha256sum out/a)"
}
