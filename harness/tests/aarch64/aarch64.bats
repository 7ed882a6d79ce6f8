#!/usr/bin/env bats
# rcec on AArch64. `make test-aarch64` runs these in a virtual machine.
# shellcheck disable=SC2016
load ../cases

# compile NAME [OPTION...] <SOURCE: compile a C program into the test's directory.
compile() { gcc -x c -D_GNU_SOURCE -o "$BATS_TEST_TMPDIR/$1" - "${@:2}"; }

@test "this is AArch64, and every input but cpu-count can be varied" {
  same "$(uname -m)" aarch64
  project <<<'echo fixed >out/a'
  run -0 check
  same "$(outcome)" reproducible
}

@test "E1 gives gcc's verdicts, and traces the difference to the build path" {
  mkdir -p corpora/c
  programs=("$ROOT"/corpora/c/*/)
  cp -r "${programs[0]}" corpora/c
  "$RCEC" declare corpora/c
  run -0 "$RCEC" run e1 --configs "$ROOT/configs" --corpora corpora --only gcc-O2 --only gcc-O2-g --out run
  same "$(verdicts run gcc-O2)" "identical identical identical identical"
  same "$(verdicts run gcc-O2-g)" "identical differs identical identical"
  same "$(jq -c '[.cells[].causes[] | [.input, .status]] | unique' run/run.json)" '[["build-path","confirmed"]]'
  same "$(jq -r '[.cells[].fingerprint.target | values] | unique[]' run/run.json)" elf64-aarch64
}

@test "case: aslr, with an address as its root" {
  score idtable
  contains "$(record '.causes[0].roots[].kind')" address
}
@test "case: clock" { score probe-docs; }
@test "case: file-order" { score deskcalc; }
@test "case: build-path" { score boardcfg; }
@test "case: source-mtime" { score phrasebook; }
@test "case: timezone" { score cleanenv; }
@test "case: machine-id" { score nodeseed; }
@test "case: inode" { score ramdisk; }
@test "case: filesystem" { score pkgsize; }
@test "case: cpu-model" { score vecscale; }
@test "case: reproducible" { score fontset; }
@test "case: a wait for the clock" { score lockwait; }

@test "a static program reads the held clock without a system call, and returns from a signal handler" {
  compile clock -static <<'EOF'
#include <signal.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <time.h>
static struct timespec now;
static void read_clock(int number) { clock_gettime(CLOCK_REALTIME, &now); }
int main(void)
{
    signal(SIGUSR1, read_clock);
    raise(SIGUSR1);
    printf("%ld\n", now.tv_sec / 86400);
    return getauxval(AT_SYSINFO_EHDR) == 0 || now.tv_nsec >= 1000000000;
}
EOF
  project <<<"'$BATS_TEST_TMPDIR/clock' >out/day"
  run -1 check --keep --out ../kept
  same "$(outcome)" "unreproducible clock"
  (($(<../kept/not-for-shipping/1-held/out/day) >= $(date +%s) / 86400 - 1))
}

@test "the virtual counter is seeded, and its frequency is the real one" {
  [[ $(printf '6.12\n%s\n' "$(uname -r)" | sort -V | head -n 1) == 6.12 ]] ||
    skip "Linux before 6.12 cannot trap the counter"
  compile counter <<'EOF'
#include <stdio.h>
int main(void)
{
    unsigned long count, frequency;
    __asm__ volatile("mrs xzr, cntvct_el0; mrs %0, cntvct_el0; mrs %1, cntfrq_el0" : "=r"(count), "=r"(frequency));
    printf("%lu %lx\n", frequency, count);
}
EOF
  project <<<"'$BATS_TEST_TMPDIR/counter' >out/a; grep -q '^$(../counter | cut -d' ' -f1) ' out/a"
  run -1 check
  same "$(outcome)" "unreproducible random"
}

@test "the order of a Go map is random" {
  project <<<"'${RCEC%/*}/go-map' 2>out/a"
  run -1 check
  same "$(outcome)" "unreproducible random"
}

@test "-mcpu=native gets the name of a core" {
  echo 'int counter;' >counter.c
  project <<<'gcc -mcpu=native -mtune=native -S counter.c -o out/counter.s'
  run -1 check
  same "$(outcome) $(record .milder)" "unreproducible cpu-model null"
}

@test "a pass names a program of the build that reads the CPU's ID registers" {
  compile probe <<<'int main(void) { long id; __asm__ volatile("mrs %0, midr_el1" : "=r"(id)); }'
  compile plain <<<'int main(void) {}'
  project <<<"for name in probe plain; do cp '$BATS_TEST_TMPDIR/'\$name .; ./\$name; done; echo fixed >out/a"
  run -0 check
  same "$(record '.host_facts[] | "\(.path) \(.program)"')" "CPUID probe"
}
