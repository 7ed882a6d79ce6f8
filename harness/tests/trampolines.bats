#!/usr/bin/env bats
# A call that goes through a trampoline gets what a call that is stopped gets.
# shellcheck disable=SC2016
load check

setup_file() {
  command -v gcc >/dev/null || return 0
  gcc -std=c23 -D_GNU_SOURCE "$BATS_TEST_DIRNAME/programs/guarded.c" -o "$BATS_FILE_TMPDIR/guarded"
}

@test "the C library's stat and open agree with the bare system calls, under each clock" {
  need_all_inputs
  need gcc
  cp "$BATS_FILE_TMPDIR/guarded" .
  mkdir "$BATS_TEST_TMPDIR/outside" && touch source "$BATS_TEST_TMPDIR/outside/old"
  ln -s source link
  project <<EOF
touch written; touch -d 2099-01-01 future; touch -d 2001-01-01 past; mkfifo pipe
./guarded source link written future past pipe . /usr /usr/bin/env /etc/passwd /dev/null missing \
  '$BATS_TEST_TMPDIR/outside/old' >out/count
EOF
  run -2 check --replay held/clock=2 --keep --out "$BATS_TEST_TMPDIR/kept"
  same "$(cat "$BATS_TEST_TMPDIR"/kept/not-for-shipping/*/out/count | xargs)" "13 13"
}

@test "a held build has no io_uring, through which it would pass the holds" {
  need_all_inputs
  need gcc
  gcc -x c -o ring - <<'EOF'
#include <linux/io_uring.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
int main() { printf(syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){}) < 0 ? "%#m" : "ring"); }
EOF
  [ "$(./ring)" = ring ] || skip "this system has no io_uring"
  project <<<'./ring >out/a; grep -x ENOSYS out/a'
  run -0 check
}

@test "a program's later opens of the random device are seeded too" {
  need_all_inputs
  need perl
  project <<'EOF'
perl -e 'open my $first, "<", "build.sh"; for (1..3) { open my $f, "<", "/dev/urandom"; read $f, $x, 8; print $x }' >out/key
EOF
  run -1 check
  same "$(outcome) $(record '.causes[0].roots | length > 0')" "unreproducible random true"
}

@test "a signal handler that interrupts a trampoline is still held" {
  need_all_inputs
  need gcc
  cat >alarm.c <<'EOF'
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
static time_t now;
static void note(int number) { now = time(NULL); }
int main(void)
{
    close(open("alarm.c", O_RDONLY));
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = note}, NULL);
    ualarm(20000, 20000);
    open("pipe", O_RDONLY);
    printf("%ld\n", now);
}
EOF
  gcc alarm.c -o alarm
  project <<<'mkfifo pipe; ./alarm >out/time'
  run -1 check
  same "$(outcome)" "unreproducible clock"
}

@test "a program that filters its own system calls makes none for a trampoline" {
  need_all_inputs
  need gcc
  cat >strict.c <<'EOF'
#include <seccomp.h>
#include <sys/stat.h>
int main(void)
{
    struct stat status;
    stat("/usr/bin/env", &status);
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_rule_add(filter, SCMP_ACT_KILL_PROCESS, SCMP_SYS(statx), 0);
    return seccomp_load(filter) || stat("/usr/bin/env", &status);
}
EOF
  gcc strict.c -o strict -lseccomp
  project <<<'./strict; echo done >out/a'
  run -0 check --source strict
}

@test "the clock and randomness are held where process_vm_readv is forbidden, as in Docker 20.10" {
  need_all_inputs
  need gcc
  gcc -x c -o ../confine - -lseccomp <<'EOF'
#include <errno.h>
#include <seccomp.h>
#include <unistd.h>
int main(int count, char **argv)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(process_vm_readv), 0);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(process_vm_writev), 0);
    return seccomp_load(filter) || execv(argv[1], argv + 1);
}
EOF
  project <<<'date -u +%Y >out/year; head -c 8 /dev/urandom >out/key'
  ../confine "$RCEC" check --json --seed 1 --repeat 1 --artifacts out -- sh build.sh >../record.json || :
  same "$(outcome)" "unreproducible clock random"
}
