#!/usr/bin/env bats
# A new user's first steps, each on its own copy of a minimal Debian 12. The clone is of HEAD.
# SYSTEM_ROOT names a directory in which that system is made once and then kept.
# shellcheck disable=SC2016,SC2153
load ../common
# shellcheck source=ci/debian-root.bash
source "$ROOT/ci/debian-root.bash"

MINIMAL=${SYSTEM_ROOT:-$BATS_FILE_TMPDIR/minimal}
TOOLS=$BATS_FILE_TMPDIR/mnt

# GCC and CMake know their own path, so they are installed under the one that they will have.
setup_file() {
  (($(id -u) == 0)) || return 0
  debian_root_make "$MINIMAL" bookworm
  mkdir "$TOOLS"
  bwrap --dev-bind / / --bind "$TOOLS" /mnt "$ROOT/ci/install-tools" /mnt/tools
}

# as_root SCRIPT, as_user SCRIPT: run it in this test's system.
inside() { debian_root_run system --ro-bind "$TOOLS" /mnt --chdir / -- "$@"; }
as_root() { inside sh -ec "PATH=/usr/local/bin:\$PATH; $1"; }
as_user() { inside su --login reader --command "set -e; $1"; }

fresh_system() {
  (($(id -u) == 0)) || skip "debootstrap needs root"
  cp -a "$MINIMAL" system
  as_root 'useradd --create-home reader'
}

# Nothing but make, GCC and CMake is installed for it.
fresh_clone() {
  fresh_system
  git clone --quiet "file://$ROOT" system/opt/rcec
  as_root 'apt-get update -q && apt-get install -qy --no-install-recommends make'
  as_root 'ln -s /mnt/tools/bin/* /usr/local/bin'
}

# The installed program traces a cause and checks a project, for a user who has no other file of it.
use_it() {
  as_user 'mkdir "any directory"; cd "any directory"; rcec run --only gcc-O2-g --out run
    echo "uname -n >out" >build.sh; rcec check --json --artifacts out -- sh build.sh >check.json || :'
  cd "system/home/reader/any directory" || return
  same "$(verdicts run gcc-O2-g)" "identical differs identical identical"
  same "$(jq -c '[.cells[].causes[] | [.input, .status]] | unique' run/run.json)" '[["build-path","confirmed"]]'
  same "$(jq -c '[.causes[] | [.input, .status]]' check.json)" '[["hostname","confirmed"]]'
}

@test "the package works for an ordinary user, and leaves nothing when it is purged" {
  fresh_system
  cp "${RCEC%/*}"/rcec_*.deb system/opt/rcec.deb
  as_root 'apt-get update -q && apt-get install -qy --no-install-recommends /opt/rcec.deb
    /usr/share/rcec/ci/install-toolchains gcc'
  (use_it)
  as_root 'dpkg --purge rcec'
  same "$(find system/usr system/etc -name '*rcec*')" ""
}

@test "make e1 works alone, and so does the installed program once the clone is gone" {
  fresh_clone
  as_root 'cd /opt/rcec; make e1 ARGS="--only gcc-O2 --out /opt/run"; make install'
  same "$(verdicts system/opt/run gcc-O2)" "identical identical identical identical"
  rm -rf system/opt/rcec
  use_it
}

@test "Debian's own GCC is refused by name, and its clang 19 serves" {
  fresh_clone
  rm system/usr/local/bin/*
  as_root 'apt-get install -qy --no-install-recommends gcc clang-19'
  run -2 as_root 'cd /opt/rcec; make e1'
  contains "$output" "cc is not GCC 16 or later"
  as_root 'cd /opt/rcec; make e1 CC=clang-19 ARGS="--only gcc-O2 --out /opt/run"'
  same "$(verdicts system/opt/run gcc-O2)" "identical identical identical identical"
}

@test "make test works alone" {
  fresh_clone
  # apt's output would drown that of a test that fails.
  as_root 'cd /opt/rcec; make test' >log 2>&1 || { sed -n '/^== \|\*\*\*/,$p' log && false; }
  echo "# $(tail -n 1 log)" >&3
}
