#!/usr/bin/env bats
# The scripts ci/install-*, on a made-up machine: its PATH holds a few real utilities and
# stand-ins for the installers, which keep their state in the current directory.
load common

# stand_in NAME: make a program of the script on standard input.
stand_in() {
  { echo "#!$BASH"; cat; } >"bin/$1"
  chmod +x "bin/$1"
}

# A project with two package groups, on a Debian machine where root has installed nothing yet.
machine() {
  mkdir -p bin project/ci/packages project/configs
  cp "$ROOT"/ci/{install-packages,install-toolchains,setup.bash} project/ci
  printf '# Compilers\ncc\r\n\n  libc-dev # headers\n' >project/ci/packages/build.txt
  printf 'cc\nbats' >project/ci/packages/test.txt
  for tool in bash basename chmod dirname env flock grep jq ln mkdir mv paste rm sleep sort touch true uname; do
    ln -s "$(type -P "$tool")" bin
  done
  touch calls dpkg-status lists-fresh
  stand_in id <<<'echo 0'
  stand_in sudo <<<'SUDO=sudo exec "$@"'
  stand_in dpkg-query <<<"grep . '$PWD/dpkg-status'"
  stand_in apt-get <<'END'
cd "$STATE"
if [[ " $* " == *" --simulate "* ]]; then [[ (-e lists-fresh || -e lists-stale) && $* != *retired* ]]; exit; fi
if [[ " $* " == *" update "* ]]; then
  echo "${SUDO:+sudo }update" >>calls
  touch lists-fresh
  [[ ! -e broken-source ]]
  exit
fi
[[ $DEBIAN_FRONTEND == noninteractive && " $* " == *" --yes "* ]] || exit 1
while [[ $1 != -- ]]; do shift; done
shift
echo "${SUDO:+sudo }install $*" >>calls
echo "apt-get is running"
[[ -e lists-fresh && $* != *unobtainable* ]] || exit 100
printf '%s installed\n' "$@" >>dpkg-status
if [[ $1 == jq ]]; then mv jq bin; fi
END
  stand_in micromamba <<'END'
[[ " $* " == *" --override-channels --channel conda-forge "* ]] || exit 1
while [[ $1 != --prefix ]]; do shift; done
prefix=$2
while [[ $1 != conda-forge ]]; do shift; done
shift
echo "create $*" >>"$STATE/calls"
[[ ! -e $prefix ]] || exit 1
mkdir -p "$prefix/bin" "$prefix/conda-meta"
for pin; do
  touch "$prefix/conda-meta/${pin/=/-}-h0.json" "$prefix/bin/${pin%=*}"
  chmod +x "$prefix/bin/${pin%=*}"
done
if [[ -e $STATE/signal ]]; then kill -s "$(<"$STATE/signal")" "$PPID"; exit 1; fi
if [[ -e $STATE/slow ]]; then sleep 0.3; fi
[[ $* != *unobtainable* ]]
END
  toolchains="$PWD/my home/.local/share/rcec/toolchains"
}

# toolchain NAME INSTALL: add a config whose tool is NAME.
toolchain() { echo "{\"tool\": \"$1\", \"install\": $2}" >"project/configs/$1.json"; }

on_machine() { env -i --default-signal=INT PATH="$PWD/bin" HOME="$PWD/my home" STATE="$PWD" "$@"; }
install_packages() { on_machine project/ci/install-packages "$@"; }
install_toolchains() { on_machine project/ci/install-toolchains "$@"; }

# calls_were CALL...: the installers were asked for exactly this.
calls_were() { same "$(<calls)" "$(printf '%s\n' "$@")"; }

@test "packages: says first what is missing, installs only that, and is then silent" {
  machine
  printf 'libc-dev installed\nbats config-files\n' >dpkg-status
  run -0 install_packages build test
  same "$output" $'Installing with apt-get: bats cc\napt-get is running'
  run -0 install_packages build test
  same "$output" ""
  calls_were "install bats cc"
}

@test "packages: standard output is left to the command that follows" {
  machine
  same "$(install_packages build)" ""
  calls_were "install cc libc-dev"
}

@test "packages: absent lists are fetched first, even if one source is broken" {
  machine
  mv lists-fresh broken-source
  run -0 install_packages build
  calls_were update "install cc libc-dev"
}

@test "packages: stale lists are fetched again" {
  machine
  mv lists-fresh lists-stale
  run -0 install_packages build
  calls_were "install cc libc-dev" update "install cc libc-dev"
}

@test "packages: one that apt cannot install fails the command" {
  machine
  echo unobtainable >project/ci/packages/lint.txt
  run -1 install_packages lint
  contains "$output" "apt-get could not install: unobtainable"
}

@test "packages: of alternatives, the first that the release has is installed, once" {
  machine
  echo 'go-retired|go-new|go-newer # A comment.' >project/ci/packages/lint.txt
  rm lists-fresh
  run -0 install_packages lint
  run -0 install_packages lint
  same "$output" ""
  calls_were update "install go-new"
}

@test "packages: a user goes through sudo" {
  machine
  stand_in id <<<'echo 1000'
  rm lists-fresh
  run -0 install_packages build
  same "${lines[0]}" "Installing with sudo apt-get: cc libc-dev"
  calls_were "sudo update" "sudo install cc libc-dev"
}

@test "packages: a user without sudo gets the command for root" {
  machine
  stand_in id <<<'echo 1000'
  stand_in sudo <<<'exit 1'
  run -1 install_packages build
  contains "$output" "apt-get install --no-install-recommends cc libc-dev"
  rm bin/sudo
  run -1 install_packages build
  contains "$output" "apt-get install --no-install-recommends cc libc-dev"
  calls_were
}

@test "packages: another system gets the list, and the build may try" {
  machine
  rm bin/apt-get bin/dpkg-query
  run -0 install_packages build test
  contains "$output" "bats cc libc-dev"
}

@test "packages: an unknown group, or none, is an error that lists the groups" {
  machine
  run -2 install_packages build tests
  same "$output" "There is no package group 'tests'. Choose from: build test"
  run -2 install_packages
  contains "$output" "Choose from: build test"
  calls_were
}

@test "packages: the build group brings every library that the Makefile links" {
  need dpkg-query pkg-config
  read -ra libraries < <(sed -n 's/^LIBRARIES := //p' "$ROOT/Makefile")
  ((${#libraries[@]} > 0))
  for library in "${libraries[@]}"; do
    owner=$(dpkg-query --search "$(pkg-config --variable=pcfiledir "$library")/$library.pc")
    contains "$(<"$ROOT/ci/packages/build.txt")" "${owner%%:*}"
  done
}

@test "toolchains: each goes its own way, and a second run installs nothing" {
  machine
  toolchain ada '{"apt": ["ada", "ada-libs"]}'
  toolchain bliss '{"manual": "Ask its makers for a tape."}'
  toolchain coral '{"conda": ["coral=6.6", "coral-std=6.6"]}'
  for _ in first second; do
    run -0 install_toolchains
    contains "$output" "ada: installed"
    contains "$output" "bliss: must be installed by hand. Ask its makers for a tape."
    contains "$output" "coral: installed in $toolchains/coral"
    calls_were "install ada ada-libs" "create coral=6.6 coral-std=6.6"
  done
}

@test "toolchains: names pick some, and an unknown one stops all" {
  machine
  toolchain ada '{"apt": ["ada"]}'
  toolchain coral '{"conda": ["coral=6.6"]}'
  run -2 install_toolchains ada carol
  same "$output" "There is no toolchain 'carol'. Choose from: ada coral"
  run -0 install_toolchains coral
  calls_were "create coral=6.6"
}

@test "toolchains: the directory follows RCEC_TOOLCHAINS, then XDG_DATA_HOME" {
  machine
  toolchain coral '{"conda": ["coral=6.6"]}'
  run -0 on_machine XDG_DATA_HOME="$PWD/data" RCEC_TOOLCHAINS="$PWD/own" project/ci/install-toolchains
  [[ -x own/coral/bin/coral && ! -e data ]]
  run -0 on_machine XDG_DATA_HOME="$PWD/data" project/ci/install-toolchains
  [[ -x data/rcec/toolchains/coral/bin/coral && ! -e $toolchains ]]
}

@test "toolchains: a failure leaves nothing half made, spares the others and fails the command" {
  machine
  toolchain ada '{"apt": ["unobtainable"]}'
  toolchain bliss '{"conda": ["bliss=1", "unobtainable=1"]}'
  toolchain comal '{"conda": ["other=1"]}'
  toolchain coral '{"conda": ["coral=6.6"]}'
  run -1 install_toolchains
  contains "$output" "configs/comal.json: other=1 brought no bin/comal"
  contains "$output" 'make toolchains TOOLCHAINS="ada bliss comal"'
  same "$(ls -A "$toolchains")" coral
}

@test "toolchains: a killed install is redone, though it looks whole" {
  machine
  toolchain coral '{"conda": ["coral=6.6"]}'
  echo KILL >signal
  run -137 install_toolchains
  [[ -x $toolchains/coral/bin/coral ]]
  rm signal
  run -0 install_toolchains
  calls_were "create coral=6.6" "create coral=6.6"
}

@test "toolchains: Ctrl-C does not go on to the next" {
  machine
  toolchain bliss '{"conda": ["bliss=1"]}'
  toolchain coral '{"conda": ["coral=6.6"]}'
  echo INT >signal
  run -130 install_toolchains
  calls_were "create bliss=1"
}

@test "toolchains: two runs at once install once" {
  machine
  toolchain coral '{"conda": ["coral=6.6"]}'
  touch slow
  install_toolchains coral 3>&- &
  other=$!
  install_toolchains coral
  wait "$other"
  calls_were "create coral=6.6"
}

@test "toolchains: a new pin replaces the old version" {
  machine
  toolchain coral '{"conda": ["coral=6.66"]}'
  run -0 install_toolchains
  toolchain coral '{"conda": ["coral=6.6"]}'
  run -0 install_toolchains
  same "$(ls "$toolchains/coral/conda-meta")" coral-6.6-h0.json
}

@test "toolchains: an architecture's own pins replace the usual ones" {
  machine
  echo '{"tool": "coral", "install": {"conda": ["coral=6.6"]}, "conda_by_architecture": {"aarch64": ["coral=6.7"]}}' \
    >project/configs/coral.json
  rm bin/uname
  for architecture in x86_64 aarch64; do
    stand_in uname <<<"echo $architecture"
    run -0 install_toolchains
  done
  calls_were "create coral=6.6" "create coral=6.7"
}

@test "toolchains: somebody else's directory is never removed" {
  machine
  toolchain coral '{"conda": ["coral=6.6"]}'
  mkdir -p "$toolchains/coral"
  echo precious >"$toolchains/coral/notes"
  run -1 install_toolchains
  contains "$output" "was not made by this script"
  same "$(<"$toolchains/coral/notes")" precious
}

@test "toolchains: a copy on PATH that comes first is named" {
  machine
  toolchain coral '{"conda": ["coral=6.6"]}'
  stand_in coral </dev/null
  run -0 install_toolchains
  contains "$output" "$PWD/bin/coral is on PATH, so rcec tries that one first"
}

@test "toolchains: without micromamba it says how to get it, and installs Debian's" {
  machine
  rm bin/micromamba
  toolchain coral '{"conda": ["coral=6.6"]}'
  toolchain dylan '{"apt": ["dylan"]}'
  run -1 install_toolchains
  contains "$output" "micromamba-installation.html"
  calls_were "install dylan"
}

@test "toolchains: jq is installed if it is missing" {
  machine
  mv bin/jq .
  toolchain ada '{"apt": ["ada"]}'
  run -0 install_toolchains
  calls_were "install jq" "install ada"
}

@test "toolchains: without apt, a compiler on PATH counts and a missing one gets its packages" {
  machine
  rm bin/apt-get
  toolchain ada '{"apt": ["ada"]}'
  toolchain dylan '{"apt": ["dylan", "dylan-libs"]}'
  stand_in ada </dev/null
  run -1 install_toolchains
  contains "$output" "Debian packages: dylan dylan-libs"
  contains "$output" "Not installed: dylan."
}

@test "toolchains: a bad config is named with its cause, and installs nothing" {
  machine
  while IFS='|' read -r install cause; do
    toolchain coral "$install"
    run -1 install_toolchains
    contains "${lines[0]}" "configs/coral.json: "
    contains "${lines[0]}" "$cause"
  done <<'END'
{"conda": ["coral"]}|'coral' is not a pinned
{"conda": ["elsewhere::coral=6.6"]}|is not a pinned conda-forge package
{"apt": []}|"install" must hold one of
{"apt": "coral"}|"install" must hold one of
{"pip": ["coral"]}|"install" must hold one of
null|"install" must hold one of
{"apt": ["coral",]}|line 1
END
  : >project/configs/coral.json
  run -1 install_toolchains
  contains "$output" "configs/coral.json: the file must hold one JSON object"
  calls_were
}

@test "toolchains: a config saved on Windows reads the same" {
  machine
  printf '\xef\xbb\xbf{"tool": "ada",\r\n "install": {"apt": ["ada"]}}\r\n' >project/configs/ada.json
  run -0 install_toolchains
  calls_were "install ada"
}

@test "toolchains: every shipped config can be read and is pinned" {
  machine
  cp "$ROOT"/configs/*.json project/configs
  rm bin/micromamba
  run -1 install_toolchains
  lacks "$output" "configs/"
  for config in project/configs/*.json; do
    contains "$output" "$(basename "$config" .json): "
  done
}

@test "tools: it touches no directory that exists, and leaves none when it is stopped" {
  machine
  ln -s "$(type -P realpath)" bin
  mkdir mine
  run -2 on_machine "$ROOT/ci/install-tools" mine
  same "$(ls -A mine)" ""
  run -2 on_machine "$ROOT/ci/install-tools" --help
  contains "$output" usage:
  run -2 on_machine "$ROOT/ci/install-tools" "my tools"
  contains "$output" spaces
  for signal in INT TERM; do
    echo "$signal" >signal
    run ! on_machine "$ROOT/ci/install-tools" new
    [ ! -e new ]
  done
  rm signal
  run -0 on_machine "$ROOT/ci/install-tools" new
  [ -x new/bin/gcc ]
}

@test "namespaces: the restriction is lifted only on a hosted runner, and a container job goes on" {
  machine
  stand_in cat <<<'echo 1'
  stand_in tee <<'END'
[[ ! -e $STATE/read-only ]] && echo "${SUDO:+sudo }$(</dev/stdin) $1" >>"$STATE/calls"
END
  stand_in sudo <<<'shift; SUDO=sudo exec "$@"'
  local write="0 /proc/sys/kernel/apparmor_restrict_unprivileged_userns"
  allow_namespaces() { on_machine RUNNER_ENVIRONMENT="$1" "$ROOT/ci/allow-namespaces"; }
  run -0 allow_namespaces self-hosted
  contains "$output" "sudo sysctl -w"
  stand_in id <<<'echo 1000'
  run -0 allow_namespaces github-hosted
  calls_were "sudo $write"

  rm bin/sudo
  run -0 allow_namespaces github-hosted
  contains "$output" "outside any container"
  stand_in id <<<'echo 0'
  run -0 allow_namespaces github-hosted
  lacks "$output" "outside any container"
  touch read-only
  run -0 allow_namespaces github-hosted
  contains "$output" "outside any container"
  calls_were "sudo $write" "$write"
}
