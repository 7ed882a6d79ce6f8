#!/usr/bin/env bats
# rcec check: the search for causes, and what reaches a build.
# shellcheck disable=SC2016,SC2030,SC2031
load check

@test "a static C program that writes today's date is blamed on the clock" {
  need_all_inputs
  need gcc
  cat >date.c <<'EOF'
#include <stdio.h>
#include <time.h>
int main(void) { time_t now = time(NULL); printf("day %d\n", gmtime(&now)->tm_yday); }
EOF
  project <<<'gcc -static date.c -o date; ./date >out/day'
  run -1 check
  same "$(outcome)" "unreproducible clock"
}

@test "a Go program that writes today's date and lists a directory is blamed on both" {
  need_all_inputs
  PATH=$PATH:/usr/lib/go-1.19/bin:/usr/lib/go-1.22/bin
  need go
  cat >"$BATS_TEST_TMPDIR/main.go" <<'EOF'
package main
import ("fmt"; "os"; "time")
func main() {
	directory, _ := os.Open("data")
	names, _ := directory.Readdirnames(0)
	os.WriteFile("out/list", []byte(fmt.Sprint(names)), 0o644)
	os.WriteFile("out/date", []byte(time.Now().UTC().Format("2006-01-02")), 0o644)
}
EOF
  (cd "$BATS_TEST_TMPDIR" && GOCACHE=$PWD/cache go build -o tool main.go)
  mkdir data && touch data/{a,b,c}
  project <<<"'$BATS_TEST_TMPDIR/tool'"
  run -1 check
  same "$(outcome)" "unreproducible clock file-order"
  same "$(record '[.causes[].artifacts[]] | join(" ")')" "out/date out/list"
}

@test "a value in the bytes takes the fewest builds, a signature five a side, and any other change more" {
  need_all_inputs
  local row
  for row in 'kernel <=5 uname -v' 'kernel <=5 cat /proc/version' 'kernel <=8 uname -r' \
    'umask <=11 touch f; tar c --owner=0 --group=0 --mtime=@0 f' 'hostname >=12 uname -n | cksum | tr 0-9 g-p'; do
    read -r input builds command <<<"$row"
    project <<<"{ $command; } >out/a"
    run -1 check -j2
    same "$(outcome) $(record ".builds $builds")" "unreproducible $input true"
  done
}

@test "two inputs that act only together are both named" {
  need_all_inputs
  project <<<'if [ "$(umask)" != 0022 ] && [ "$(uname -n)" != builder ]; then echo x; fi >out/flag'
  run -1 check
  same "$(outcome)" "unreproducible hostname umask"
  same "$(record '[.causes[].only_with[]] | join(" ")')" "umask hostname"
}

@test "noise does not hide a cause in another file, line or word" {
  need_all_inputs
  project <<'EOF'
noise() { python3 -c 'import time; print(time.monotonic_ns())'; }
echo "stamp $(noise) in $PWD" >out/log
echo "processors: $(nproc)" >>out/log
id -un >out/who
EOF
  run -1 check
  same "$(outcome)" "unreproducible build-path cpu-count nondeterministic user"
  same "$(record '.causes[] | select(.input == "user") | .artifacts | join(" ")')" "out/who"
}

@test "a build that flips a coin which no seed holds blames no input" {
  need_all_inputs
  project <<<'python3 -c "import time; print(time.monotonic_ns() // 1000 % 2)" >out/coin'
  run -1 check --repeat 20
  same "$(outcome)" "unreproducible nondeterministic"
}

@test "an input that only shuffles a hash table or moves an address is not confirmed" {
  need_all_inputs
  need perl
  project <<<'perl -e "%h = (one => 1, two => 2); print keys %h" >out/keys'
  run -1 check --repeat 10
  same "$(record '[.causes[] | select(.status == "confirmed").input] | join(" ")')" "random"
  project <<<'cat /proc/sys/kernel/random/uuid >out/id; cat /proc/version >out/system'
  run -1 check
  same "$(outcome)" "unreproducible kernel random"
  project <<<'perl -e "print \%ENV, \my @list" >out/addresses'
  # Under this seed, random moves the address too, so only the process IDs are left to shake.
  run -1 check --seed 6
  same "$(record '[.causes[] | select(.status == "confirmed").input] | join(" ")')" "aslr"
}

@test "a stack address is blamed on aslr alone" {
  need_all_inputs
  need gcc
  echo 'int printf(const char *, ...); int main(void) { int x; printf("%p", &x); }' >stack.c
  project <<<'gcc stack.c -o stack; cd out; "$OLDPWD/stack" >address'
  run -1 check
  same "$(outcome)" "unreproducible aslr"
}

@test "calls are answered into a part of the stack that has never been touched" {
  need_all_inputs
  need gcc
  cat >deep.c <<'EOF'
#include <sys/syscall.h>
#include <unistd.h>
int main(void)
{
    char *far = (char *)__builtin_frame_address(0) - 1000000;
    return syscall(SYS_getrandom, far, 16, 0) != 16 || syscall(SYS_clock_gettime, 0, far - 1000000) != 0;
}
EOF
  project <<<'gcc deep.c -o out/deep; out/deep'
  run -0 check
}

@test "each wall clock is held and varied, and the monotonic one runs" {
  need_all_inputs
  need python3
  project <<'EOF'
python3 - <<'END'
import time
start = time.monotonic()
time.sleep(0.01)
assert time.monotonic() > start
for clock in (time.CLOCK_REALTIME, 5, time.CLOCK_TAI):
    print(time.clock_gettime_ns(clock), file=open(f"out/{clock}", "w"))
END
EOF
  run -1 check
  same "$(outcome) $(record '.causes[0].artifacts | length')" "unreproducible clock 3"
}

@test "the seeded /dev/urandom is still a device" {
  need_all_inputs
  project <<<'exec 7</dev/urandom; perl -e "-c STDIN or die" <&7; head -c 2000000 <&7 | tail -c 8 >out/key'
  run -1 check
  same "$(outcome)" "unreproducible random"
}

@test "a process ID, a duration and each way to count CPUs are caught" {
  need_all_inputs
  project <<'EOF'
echo $$ >out/pid
start=$(date +%s); /bin/true; echo $(($(date +%s) - start)) >out/duration
getconf _NPROCESSORS_ONLN >out/getconf; grep -c ^processor /proc/cpuinfo >out/cpuinfo
grep -c '^cpu[0-9]' /proc/stat >out/stat; nproc --all >out/possible
EOF
  run -1 check
  same "$(outcome)" "unreproducible clock cpu-count pid"
  same "$(record '[.causes[].artifacts[]] | join(" ")')" "out/duration out/cpuinfo out/getconf out/possible out/stat out/pid"
}

@test "the count of cores in a package follows cpu-count, and their model cpu-model" {
  need_all_inputs
  grep -qE '^cpu cores.*: ([2-9]|[0-9]{2,})$' /proc/cpuinfo || skip "no package has several cores"
  project <<'EOF'
grep -m1 '^cpu cores' /proc/cpuinfo >out/cores
grep -m1 '^model name' /proc/cpuinfo >out/model
grep -m1 -oE '^cpu[0-9]+' /proc/stat >out/first
EOF
  run -1 check
  same "$(outcome)" "unreproducible cpu-count cpu-model"
  same "$(record '[.causes[].artifacts[]] | join(" ")')" "out/cores out/model"
}

@test "the sources' order by age, plain C, the kernel's stamp and every zone's date are caught" {
  need_all_inputs
  touch -d '2020-01-01 00:00:00.5' a.txt b.txt
  project <<'EOF'
stat -c "%Y %n" ./*.txt | sort -rn -s -k1,1 | cut -d" " -f2 >out/by-age
printf '\303\251' | wc -m >out/characters
uname -v >out/stamp
date -d '2020-06-01 09:45 UTC' +%F >out/date
EOF
  run -1 check
  same "$(outcome)" "unreproducible kernel locale source-mtime timezone"
  same "$(record '[.causes[].artifacts[]] | join(" ")')" "out/stamp out/characters out/by-age out/date"
}

@test "a generated source that is up to date in the tree is so in every copy" {
  need_all_inputs
  need make
  printf 'a.c: b.y\n\tfalse\nc.c: d.y\n\tfalse\n' >Makefile
  touch -d 2020-01-01 b.y c.c d.y && touch -d 2021-01-01 a.c
  project <<<'make a.c c.c; echo made >out/a'
  run -0 check --source '*.c'
}

@test "make still sees which file is newer, and timed waits still last" {
  need_all_inputs
  need make python3
  printf 'out/copy: value\n\tcp value $@\n' >Makefile
  project <<'EOF'
echo plain >value; make -s; sleep 0.02; uname -n >value; make -s
python3 - <<'END'
import multiprocessing, time
start = time.monotonic()
multiprocessing.Semaphore(0).acquire(timeout=0.1)
assert 0.09 < time.monotonic() - start < 20
END
EOF
  run -1 check
  same "$(outcome)" "unreproducible hostname"
  same "$(record '.not_varied | length')" 0
}

@test "a large directory is listed whole, in order, also while it is being emptied" {
  need_all_inputs
  project <<'EOF'
mkdir many; (cd many; seq 3000 | xargs touch)
ls -f many | wc -l >out/count; test "$(cat out/count)" = 3002
perl -e 'opendir D, "many"; readdir D for 1..2000; rewinddir D; unlink "many/$_" while defined($_ = readdir D)'
rmdir many
EOF
  run -0 check
}

@test "a stripped program leads back to the earliest file that differs, and the replay works" {
  need_all_inputs
  need gcc
  echo 'int main(void) { return 0; }' >main.c
  project <<<'pwd >unused.txt; sleep 0.02; gcc -g -c main.c; gcc -Wl,--build-id main.o -o out/app; strip out/app'
  run -1 check --out "$BATS_TEST_TMPDIR/kept" --keep
  same "$(outcome)" "unreproducible build-path"
  same "$(record '.causes[0].earliest | [.path, .roots[0].a, .roots[0].b] | join(" ")')" \
    'main.o $BUILD $OTHER_BUILD'
  contains "$(cat "$BATS_TEST_TMPDIR/kept/report.md")" "The earliest file that differs is main.o"
  contains "$(cat "$BATS_TEST_TMPDIR/kept/report.html")" 'class="strip"'
  run -1 cmp "$BATS_TEST_TMPDIR"/kept/not-for-shipping/*/out/app
  PATH=$(dirname "$RCEC"):$PATH run -1 sh -c "$(record '.causes[0].replay')"
  contains "$output" "the two builds differ"
}

@test "a variation that breaks the build is named, and the other inputs are still judged" {
  need_all_inputs
  project <<<'[ "$LANG" = C.UTF-8 ] || { echo "wrong language"; exit 1; }; echo fixed >out/a'
  run -2 check
  same "$(outcome)" "inconclusive"
  same "$(record '.not_varied[] | [.input, .failure.log_tail] | join(": ")')" "locale: wrong language"
  run -0 check --vary=-locales
  echo 'uname -n >out/b' >>build.sh
  run -1 check
  same "$(outcome)" "unreproducible hostname"
}

@test "without namespaces it judges what it can, and says what it could not" {
  need_namespaces
  confined() {
    bwrap --unshare-user --disable-userns --dev-bind / / "$RCEC" check --repeat 1 "$@" --artifacts out -- sh build.sh
  }
  project <<<'echo fixed >out/a'
  run -2 --separate-stderr confined
  contains "${lines[0]}" "inconclusive"
  contains "${lines[0]}" "Not varied: cpu-model, hostname, machine-id, memory-size, pid, shell and user (user namespaces are forbidden; allow them with"
  run -0 confined --vary=-cpu-model,-hostname,-machine-id,-memory-size,-pid,-shell,-user,-cpu-count
  project <<<'pwd >out/a; date -u +%F >out/b; echo $$ >out/c'
  confined --json >"$BATS_TEST_TMPDIR/record.json" || true
  same "$(outcome)" "unreproducible build-path clock nondeterministic?"
}

@test "inside another rcec, the inputs that need a tracer are not varied" {
  need_all_inputs
  echo 'echo fixed >a' >inner.sh
  project <<<"'$RCEC' check --json --repeat 1 --artifacts a -- sh inner.sh | jq -r '.verdict, .not_varied[].input' >out/a"
  run -2 check --replay held/held --out "$BATS_TEST_TMPDIR/kept" --keep
  contains "$(xargs <"$BATS_TEST_TMPDIR/kept/not-for-shipping/1-held/out/a")" "inconclusive clock cpu-model file-order filesystem inode machine-id memory-size pid random"
}

@test "the columns of a terminal table stay aligned after wide characters" {
  need_all_inputs
  project <<<'pwd >out/中文'
  run -1 "$RCEC" check --repeat 1 --artifacts out -- sh build.sh
  same "$(sed -n 's/ path  .*//p' <<<"$output" | LC_ALL=C.UTF-8 wc -L)" \
    "$(sed -n 's/ Kind  .*//p' <<<"$output" | wc -L)"
}
