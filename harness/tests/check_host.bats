#!/usr/bin/env bats
# rcec check: the facts of the host, what a pass covers, and advice that follows the evidence.
# shellcheck disable=SC2016,SC2030,SC2031
load check

artifacts_of() { record ".causes[] | select(.input == \"$1\") | .artifacts | join(\" \")"; }

@test "each way to ask for the size of memory is varied" {
  need_all_inputs
  project <<<'getconf _PHYS_PAGES >out/sysinfo; grep MemTotal /proc/meminfo >out/total; grep MemFree /proc/meminfo >out/free; ulimit -m >out/limit'
  run -1 check
  same "$(outcome) $(artifacts_of memory-size)" "unreproducible memory-size out/free out/limit out/sysinfo out/total"
}

@test "each identifier of the machine is varied, and the real ID reaches no record" {
  need_all_inputs
  project <<<'cat /etc/machine-id >out/id || :; cat /proc/sys/kernel/random/boot_id >out/boot'
  run -1 check
  same "$(outcome) $(artifacts_of machine-id)" "unreproducible machine-id out/boot out/id"
  lacks "$(record .)" "$(cat /proc/sys/kernel/random/boot_id)"
}

@test "the addresses of network interfaces are varied in /sys, ioctl and netlink" {
  need_all_inputs
  need python3
  interface=$(grep -lv '^00:00:00:00:00:00' /sys/class/net/*/address | head -n 1 | cut -d/ -f5)
  [[ $interface && $(hostname -I) ]] || skip "this machine has only a loopback interface"
  project <<EOF
cat /sys/class/net/$interface/address >out/sys; hostname -I >out/netlink
/usr/bin/python3 -c 'import fcntl, socket; print(fcntl.ioctl(socket.socket(), 0x8927, b"$interface".ljust(40, b"\0"))[18:24].hex(":"))' >out/ioctl
cmp out/sys out/ioctl
EOF
  run -1 check
  same "$(outcome) $(artifacts_of machine-id)" "unreproducible machine-id out/ioctl out/netlink out/sys"
}

@test "a machine without /etc/localtime or a machine ID has them varied too" {
  need_all_inputs
  cp -a /etc ../etc 2>/dev/null || true
  rm -f ../etc/localtime ../etc/machine-id
  project <<<'env -u TZ date -d @0 +%R >out/zone; cat /etc/machine-id >out/id || :; id -un >/dev/null'
  run -1 --separate-stderr bwrap --dev-bind / / --bind ../etc /etc "$RCEC" check --json --repeat 1 --artifacts out -- sh build.sh
  same "$(jq -r '[.causes[].input] | join(" ")' <<<"$output")" "machine-id timezone"
}

@test "inode numbers are a cause, as values and as an order, while hard links stay links" {
  need_all_inputs
  project <<<'touch a b; ln a c; [ a -ef c ] && ! [ a -ef b ] && tar --sort=name -cf - a b c | tar -tvf - | grep -c "link to" >out/links'
  run -0 check
  echo 'ls -i a >out/number; stat -c %d . >out/device; uname -n >out/host' >>build.sh
  run -1 check
  same "$(outcome) $(artifacts_of inode)" "unreproducible hostname inode out/device out/number"
}

@test "the file system's type, size and links, and the name in git's configuration, are varied" {
  need_all_inputs
  need git
  export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache} HOME=$BATS_TEST_TMPDIR/home
  mkdir "$HOME" && git config --global user.name Somebody
  project <<<'stat -f -c %t . >out/type; stat -f -c %b . >out/size; perl -e "print((stat q(out))[3] == 1)" >out/links; git config user.name >out/name'
  [[ $(stat -c %h .) != 1 ]] || skip "this file system counts no links of directories"
  run -1 check
  same "$(outcome) $(artifacts_of filesystem)" "unreproducible filesystem user out/links out/size out/type"
}

@test "the branch, a detached HEAD and the remote are varied, and the commit and its tags are not" {
  need_all_inputs
  need git
  project <<<'git describe --tags --dirty >out/a; git rev-parse HEAD >>out/a'
  commit first && git tag v1
  run -0 check
  for command in 'git symbolic-ref -q HEAD >/dev/null && echo attached' 'git config remote.origin.url | cut -c1-4' \
    'git name-rev --name-only --exclude=v1 HEAD'; do
    project <<<"{ $command || :; } >out/a"
    run -1 check
    same "$(outcome)" "unreproducible git-state"
  done
}

@test "an input that does not apply is neither counted nor a doubt" {
  need_all_inputs
  project <<<'echo fixed >out/a'
  run -0 check
  same "$(record '[(.not_varied | length), (.varied | index("git-state"))] | tostring')" "[0,null]"
}

@test "an ordinary caller's build is also run as root" {
  need_all_inputs
  project <<<'if [ "$(id -u)" = 0 ]; then echo root; fi >out/a'
  run -1 --separate-stderr bwrap --unshare-user --uid 1000 --gid 1000 --dev-bind / / \
    "$RCEC" check --json --repeat 1 --artifacts out -- sh build.sh
  same "$(jq -r '.causes[] | "\(.input): \(.values.b)"' <<<"$output")" "user: root (0)"
}

@test "the varied kernel is one that a static glibc accepts" {
  need_all_inputs
  project <<<'printf "3.2\n%s\n" "$(uname -r)" | sort -CV; echo fixed >out/a'
  run -0 check
}

@test "native is replaced for a compiler, and for no other program" {
  need_all_inputs
  need gcc
  project <<<'/bin/echo -march=native >out/flags; gcc -mtune=native -Q --help=target | grep mtune= >out/tuning'
  run -1 check
  same "$(outcome) $(artifacts_of cpu-model)" "unreproducible cpu-model out/tuning"
  echo '-O2 "-march=native"' >flags
  project <<<'gcc @flags -Q --help=target | grep march= >out/a'
  run -1 check
  same "$(outcome)" "unreproducible cpu-model"
}

@test "a path with a non-ASCII character is tried, and an ASCII one if that breaks the build" {
  need_all_inputs
  project <<<'pwd | LC_ALL=C grep -c "[^ -~]" >out/a || :'
  run -1 check
  same "$(outcome) $(record '.causes[0].detail')" \
    "unreproducible build-path Only a path with a non-ASCII character changes the output."
  project <<<'if pwd | LC_ALL=C grep "[^ -~]"; then exit 1; fi; echo fixed >out/a'
  run -0 check
  same "$(record '.milder[].untested')" "a path with a non-ASCII character"
}

@test "the advice on umask says whether the checkout's modes or the build's mask leaked" {
  need_all_inputs
  project <<<'stat -c %a build.sh >out/a'
  run -1 check
  contains "$(record '.causes[0].detail')" "The modes of the checkout leak"
  lacks "$(record '.causes[0].fix')" "umask 022"
  project <<<'touch new; stat -c %a new >out/a'
  run -1 check
  contains "$(record '.causes[0].fix')" "umask 022"
}

@test "a pass names the host's facts that were read and not varied, and none for a C build" {
  need_all_inputs
  need gcc make
  echo 'int main(void) { return 0; }' >app.c
  project <<<'make -s CFLAGS= LDFLAGS= app; ls -l app >/dev/null; tar cf /dev/null app; mv app out'
  run -0 check
  same "$(record '.host_facts | length')" 0
  project <<<'grep -c . /proc/uptime /proc/meminfo >out/a'
  run -0 "$RCEC" check --repeat 1 --artifacts out -- sh build.sh
  contains "$output" "Read, and not varied: /proc/uptime (by grep)."
}

@test "CPUID is varied where the CPU can fault on it, and is named elsewhere" {
  need_all_inputs
  need gcc
  [[ $(uname -m) == x86_64 ]] || skip "only x86-64 has CPUID"
  local programs=$BATS_TEST_DIRNAME/programs mock=$BATS_TEST_TMPDIR/mock
  gcc -std=gnu2x -D_GNU_SOURCE -pthread "$programs/cpuid_faulting.c" -o "$mock"
  cp "$programs/print_cpuid.c" .
  project <<<'gcc -std=gnu2x -O print_cpuid.c -o probe; ./probe >/dev/null; ./probe mock >out/a'
  run -1 "$mock" "$RCEC" check --json --repeat 1 --keep --out ../report --artifacts out -- sh build.sh
  same "$(jq -r '.causes[] | "\(.input) \(.status)"' ../report/check.json)" "cpu-model confirmed"
  same "$(jq .host_facts ../report/check.json)" "[]"
  same "$(find ../report -name a -type f -exec cat {} + | sort -u)" $'sse2=1 sse4.2=0\nsse2=1 sse4.2=1'

  project <<<'gcc -std=gnu2x -O print_cpuid.c -o probe; ./probe >out/a'
  if grep -qw cpuid_fault /proc/cpuinfo; then
    run -1 check
    same "$(outcome)" "unreproducible cpu-model"
    return
  fi
  run -0 check
  same "$(record '.host_facts[] | "\(.path) \(.program)"')" "CPUID probe"
  project <<<'getconf LEVEL2_CACHE_SIZE >out/a'
  run -0 check
  same "$(record '.host_facts[] | "\(.path) \(.program)"')" "CPUID getconf"
}

@test "a race between threads is named, and accepted as nondeterministic" {
  need_all_inputs
  need gcc
  gcc -x c -D_GNU_SOURCE -pthread -o ../race - <<'EOF'
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>
static _Atomic int is_started;
static void *start(void *unused) { usleep(1000); is_started = 1; return unused; }
int main(void)
{
    cpu_set_t cpus;
    pthread_t worker;
    long polls = 0;
    sched_getaffinity(0, sizeof cpus, &cpus);
    if (CPU_COUNT(&cpus) > 1 && pthread_create(&worker, NULL, start, NULL) == 0)
        while (!is_started) polls++;
    printf("polls: %ld\n", polls);
}
EOF
  project <<<"'$BATS_TEST_TMPDIR/race' >out/total"
  echo '{"accept": ["nondeterministic"]}' >rcec.json
  run -0 check
  same "$(outcome)" "unreproducible threads"
}

@test "keys that a hash table orders within one line get the advice to sort" {
  need_all_inputs
  need perl
  project <<<'perl -e "%h = map { \$_ => 1 } a .. p; print keys %h" >out/keys'
  run -1 check
  contains "$(record '.causes[] | select(.input == "random").fix')" "Sort before iterating"
}

@test "std::random_device gets no advice about parallel jobs" {
  need_all_inputs
  need g++
  g++ -x c++ -o ../draw - <<<$'#include <cstdio>\n#include <random>\nint main() { printf("%u", std::random_device()()); }'
  project <<<"'$BATS_TEST_TMPDIR/draw' | cat >out/a"
  run -1 check
  [[ $(outcome) =~ ^unreproducible\ (nondeterministic|random)$ ]]
  lacks "$(record '.causes[0].fix')" "parallel"
}

@test "an address that leaks beside the directory is a cause of its own" {
  need_all_inputs
  need gcc
  gcc -x c -o ../order - <<<'int printf(const char *, ...); int main(void) { printf("%d\n", (int)((long)main >> 12 & 1)); }' -pie -fPIE
  project <<<"{ pwd; '$BATS_TEST_TMPDIR/order'; } >out/a"
  run -1 check --repeat 10
  same "$(outcome) $(record '[.causes[].only_with // empty] | length')" "unreproducible aslr build-path 0"
}

@test "an optional file in the home is a cause, and no build changes it" {
  need_all_inputs
  export HOME=$BATS_TEST_TMPDIR/home
  mkdir "$HOME" && echo 'LEVEL=3' >"$HOME/.buildrc"
  project <<<'if [ -f ~/.buildrc ]; then . ~/.buildrc; fi; echo "${LEVEL:-0}" >out/a'
  run -1 check
  same "$(outcome)" "unreproducible home"
  contains "$(record '.causes[0].detail')" "A file directly in your home"
  project <<<'echo LEVEL=4 >>~/.buildrc; echo fixed >out/a'
  run -0 check
  same "$(cat "$HOME/.buildrc")" LEVEL=3
}

@test "the variables that vary the heap are no cause in a dump of the environment" {
  need_all_inputs
  project <<<'env | sort | cksum >out/a'
  run -1 check --vary=-all,+environment,+heap
  same "$(record '[.causes[] | select(.status == "confirmed").input] | join(" ")')" environment
}
