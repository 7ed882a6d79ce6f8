#!/usr/bin/env bats
# rcec check where every program of the build uses an older or a newer glibc than Debian 12's.
# Before 2.33 stat makes other system calls, and before 2.36 the loader reads the kernel's version
# from the vDSO. From 2.41, getrandom is a function of the vDSO.
# GLIBC_ROOTS names a directory in which the Debian systems are made once and then kept.
# shellcheck disable=SC2016,SC2153
load ../cases
# shellcheck source=ci/debian-root.bash
source "$ROOT/ci/debian-root.bash"

ROOTS=${GLIBC_ROOTS:-$BATS_FILE_TMPDIR}

# rcec keeps this system's loader and libraries, which the other systems have under /opt/host.
setup_file() {
  local libraries
  libraries=/opt/host/usr/lib/$(uname -m)-linux-gnu
  cp "$RCEC" "$BATS_FILE_TMPDIR/rcec"
  patchelf --set-interpreter "/opt/host$(realpath "$(patchelf --print-interpreter "$RCEC")")" "$BATS_FILE_TMPDIR/rcec"
  patchelf --force-rpath --set-rpath "$libraries" "$BATS_FILE_TMPDIR/rcec"
}

# run_in_release COMMAND...: run it in the chosen system, in the present directory.
run_in_release() {
  debian_root_run "$RELEASE_ROOT" --ro-bind /usr /opt/host/usr --ro-bind "$BATS_FILE_TMPDIR/rcec" /opt/rcec \
    --bind "$BATS_TEST_TMPDIR"{,} --chdir "$PWD" -- \
    env ${SOURCE_DATE_EPOCH:+"SOURCE_DATE_EPOCH=$SOURCE_DATE_EPOCH"} "$@"
}

run_rcec() { run_in_release /opt/rcec "$@"; }

# use_release RELEASE GLIBC_VERSION: choose that Debian system, in which `check` then runs.
use_release() {
  (($(id -u) == 0)) || skip "debootstrap needs root"
  RELEASE_ROOT=$ROOTS/$1
  RCEC=run_rcec
  debian_root_make "$RELEASE_ROOT" "$1" bubblewrap gcc libc6-dev locales make strace tzdata
  same "$(run_in_release getconf GNU_LIBC_VERSION)" "glibc $2"
}

score_cases() {
  score aboutbox fontset lockwait stampline probe-docs phrasebook deskcalc idtable swatches ringbuf pager gpio-lib
}

# check_library_calls [GCC_OPTION...]: each function leaks its own input, and holding it stops that.
check_library_calls() {
  cp "$ROOT/harness/tests/programs/library_calls.c" ..
  run_in_release gcc -D_GNU_SOURCE ../library_calls.c -o ../library_calls "$@"
  project <<<"'$BATS_TEST_TMPDIR/library_calls'"
  SOURCE_DATE_EPOCH=1 run -1 check
  same "$(record '.causes[] | "\(.input) \(.status): \(.artifacts | join(" "))"')" \
    "clock confirmed: out/clock_gettime out/fstat out/gettimeofday out/stat out/time
kernel confirmed: out/uname
random confirmed: out/getentropy out/getrandom"
  SOURCE_DATE_EPOCH=1 run -0 check --vary=-clock,-kernel,-random
}

@test "glibc 2.31: projects get their known causes" {
  use_release bullseye 2.31
  score_cases
}

@test "glibc 2.31: the clock, randomness and the kernel's version are held and blamed, also in a static program" {
  use_release bullseye 2.31
  check_library_calls
  check_library_calls -static
}

@test "glibc 2.41: projects get their known causes" {
  use_release trixie 2.41
  score_cases
}

@test "glibc 2.41: the clock, randomness and the kernel's version are held and blamed, also in a static program" {
  use_release trixie 2.41
  check_library_calls
  check_library_calls -static
}

@test "glibc 2.41: getrandom uses the vDSO here, and is seeded with the clock left free too" {
  use_release trixie 2.41
  cat >../draw.c <<'EOF'
#include <stdio.h>
#include <sys/random.h>
int main(void)
{
    unsigned long value;
    for (int i = 0; i < 100; i++)
        if (getrandom(&value, sizeof value, 0) < 0 || printf("%lx\n", value) < 0)
            return 1;
}
EOF
  run_in_release gcc ../draw.c -o ../draw
  run_in_release strace -o ../calls -e trace=getrandom ../draw >/dev/null
  (($(wc -l <../calls) < 100)) || skip "this kernel has no getrandom in its vDSO"
  project <<<"'$BATS_TEST_TMPDIR/draw' >out/a"
  run -1 check --free clock
  same "$(outcome)" "unreproducible random"
  run -0 check --free clock --vary=-random
}
