#!/usr/bin/env bats
# What rcec check publishes: no secrets, intact evidence, a replay that can be pasted, and one
# command's files in each output directory.
# shellcheck disable=SC2016,SC2030,SC2031
load check

# check_umask ARGUMENT...: run a check that varies only the umask, with its reports in ../report.
check_umask() {
  local status=0
  "$RCEC" check --vary=-all,+umask --out ../report "$@" >../terminal.txt || status=$?
  cp ../report/check.json "$BATS_TEST_TMPDIR/record.json"
  return "$status"
}

# assert_unpublished TEXT...: fail if the record, its terminal report or a file holds a TEXT.
assert_unpublished() {
  local text published
  published=$(cat ../report/{check.json,report.md,report.html} ../terminal.txt)
  for text; do lacks "$published" "$text"; done
}

# start_blocked_check: start a check into ../report whose build waits, and set CHECK_PID.
start_blocked_check() {
  "$RCEC" check --keep --out ../report --artifacts out -- sleep 60 2>/dev/null 3>&- &
  CHECK_PID=$!
  await grep -q "FLOCK.* $CHECK_PID " /proc/locks
}

@test "a password inside an inherited URL is hidden, alone and in another URL" {
  export DATABASE_URL=postgres://app:s3cr%40tpw@db.example/main DB_PASS=k9zq
  project <<'EOF'
echo "s3cr%40tpw s3cr@tpw $DB_PASS jdbc://other:unlisted-pw@db.example $(umask)" >out/a
EOF
  run -1 check_umask --artifacts out -- sh build.sh
  contains "$(record '.causes[0].roots[0].a')" '$SECRET $SECRET $DB_PASS jdbc://$SECRET@db.example'
  assert_unpublished s3cr k9zq unlisted-pw
}

@test "tokens in the git configuration of a checkout and its submodules are hidden" {
  need git
  git init -q . && git init -q library
  git -C library -c user.name=a -c user.email=a@example.org commit -q --allow-empty -m first
  git remote add origin https://oauth2:remote-t0ken@git.example/a.git
  git config http.https://git.example/.extraheader "AUTHORIZATION: basic $(printf x:header-t0ken | base64)"
  git config --add http.extraheader "X-Tenant: tenant-t0ken"
  git config --file .gitmodules submodule.absent.url https://listed-t0ken@git.example/b.git
  git -C library remote add origin https://me:nested-t0ken@git.example/c.git
  project <<'EOF'
git config --get-regexp extraheader
echo remote-t0ken header-t0ken listed-t0ken nested-t0ken
exit 1
EOF
  run -3 check_umask --artifacts out -- sh build.sh
  contains "$(record .failure.log_tail)" '$SECRET $SECRET $SECRET $SECRET'
  assert_unpublished t0ken "$(printf x:header-t0ken | base64)"
}

@test "secrets in the command are hidden, also where the build prints them" {
  project <<<'echo "${1#*=} $3 ${4#*=} $API_KEY $(umask)" >out/a'
  run -1 check_umask --artifacts out -- sh -c 'API_KEY=qqkey sh build.sh "$@"' sh \
    '--password=qq pass' --token qqtoken -Dx.password=qqproperty --secret Z
  same "$(record '.command[2:] | join(" ")')" \
    'API_KEY=$SECRET sh build.sh "$@" sh --password=$SECRET --token $SECRET -Dx.password=$SECRET --secret $SECRET'
  contains "$(record '.causes[0].roots[0].a')" '$SECRET $SECRET $SECRET $SECRET'
  assert_unpublished qq
}

@test "a replay with a secret runs only once its variable is set" {
  project <<<'[ "$1" = --password=hunter2 ]; umask >out/a'
  run -1 check_umask --artifacts out -- sh build.sh --password=hunter2
  PATH=$(dirname "$RCEC"):$PATH
  run -2 sh -c "($(record '.causes[0].replay')) || exit 2"
  contains "$output" RCEC_SECRET_1
  RCEC_SECRET_1=hunter2 run -1 sh -c "$(record '.causes[0].replay')"
  contains "$output" "the two builds differ"
}

@test "inherited values change no artifact name, pattern or evidence" {
  export NAME=powerbus VERSION=1.2.3-rc1 SOME_TIMEOUT=1000000000
  project <<'EOF'
echo "$NAME $(umask)" >"out/$NAME"
if [ "$(umask)" = 0022 ]; then byte='\0'; else byte='\1'; fi
for i in 1 2 3 4 5 6 7 8 9 10 11 12; do printf "$byte"; done >"out/z-$VERSION.bin"
EOF
  run -1 check_umask --artifacts out --artifacts out/powerbus -- sh build.sh
  same "$(record '[.patterns, .artifacts[].path, .causes[0].artifacts] | flatten | join(" ")')" \
    "out out/powerbus out/powerbus out/z-1.2.3-rc1.bin out/powerbus out/z-1.2.3-rc1.bin"
  same "$(record '.causes[0].roots | map(.a) | join(" ")')" "powerbus 0022 000000000000000000000000"
  assert_unpublished '$NAME' '$VERSION' SOME_TIMEOUT
}

@test "the replay in each report expands to the original argv in another shell" {
  need git
  mkdir sub ../tools ../bin
  printf '#!/bin/sh\nprintf "%%s\\0" "$@"\n' >../bin/rcec && chmod +x ../bin/rcec
  local bin=$BATS_TEST_TMPDIR/bin checkout format line
  checkout=$(pwd -P)
  git init -q . && touch sub/file && git add sub && cd sub
  local command=(sh -c $'mkdir out\n\tumask >out/a # it\'s <b>&amp;\n' "$BATS_TEST_TMPDIR/tools/gen"
    "$checkout/sub/file" "$checkout/other" "$HOME/x" powerbus '\x41' $'\xff' '')
  OLDPWD=$BATS_TEST_TMPDIR/tools NAME=powerbus run -1 check_umask --artifacts out -- "${command[@]}"
  printf '%s\0' "${command[@]}" >"$bin/expected"
  record '.causes[0].replay' >"$bin/record"
  grep -e --replay ../terminal.txt >"$bin/terminal"
  grep -e --replay ../report/report.md >"$bin/markdown"
  /usr/bin/python3 -c 'import html, re, sys
print(html.unescape(re.search("<code>([^<]*--replay[^<]*)</code>", sys.stdin.read())[1]))' \
    <../report/report.html >"$bin/html"
  for format in record terminal markdown html; do
    line=$(<"$bin/$format")
    lacks "$line" "$checkout"
    env -i HOME="$HOME" PATH="$bin:$PATH" sh -c "$line" | sed -z '1,/^--$/d' | cmp - "$bin/expected"
  done
}

@test "a second command is refused while a check writes to the output directory" {
  project <<<'echo a >out/a'
  start_blocked_check
  local arguments outputs=()
  for arguments in "check --out ../report --keep --artifacts out -- sh build.sh" \
    "diff --out ../report build.sh missing" "compare --out ../report missing missing" \
    "bootstrap --out ../report $ROOT/configs/bootstrap/tiny.json" \
    "report --out ../report $ROOT/report-gen/tests/records/check.json"; do
    # shellcheck disable=SC2086
    run "$RCEC" $arguments
    outputs+=("$status $output")
  done
  local files
  files=$(ls -A ../report)
  kill "$CHECK_PID"
  wait "$CHECK_PID" || true
  same "$(printf '%s\n' "${outputs[@]}" | sort -u)" \
    "2 rcec: another rcec is writing to ../report; choose another directory with --out"
  same "$files" ""
}

@test "a killed check leaves its output directory usable, and a finished one does not" {
  project <<<'echo a >out/a'
  run -0 check_umask --keep --artifacts out -- sh build.sh
  run -2 check_umask --keep --artifacts out -- sh build.sh
  contains "$output" "already exists"
  ls ../report/not-for-shipping/1-*/out/a
  rm ../report/*.*
  project <<<'echo b >out/b'
  run -0 check_umask --keep --artifacts out -- sh build.sh
  same "$(ls ../report/not-for-shipping/1-*/out)" b
  rm -r ../report
  start_blocked_check
  kill -KILL "$CHECK_PID"
  ends_with 137 "$CHECK_PID"
  run -0 check_umask --artifacts out -- sh build.sh
}
