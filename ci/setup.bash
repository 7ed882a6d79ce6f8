# shellcheck shell=bash
# What the install scripts share. All messages go to standard error.

# An installer that Ctrl-C stopped must not pass for one that failed, and be followed by the next.
trap 'exit 130' INT

say() { printf '%s\n' "$*" >&2; }

# require_known KIND DIRECTORY SUFFIX NAME...: fail, listing the choices, unless each NAME is a file.
require_known() {
  local kind=$1 directory=$2 suffix=$3 name
  shift 3
  for name; do
    [[ $name != */* && -f $directory/$name$suffix ]] && continue
    say "There is no $kind '$name'. Choose from: $(names_in "$directory" "$suffix" | paste -sd ' ')"
    return 2
  done
}

# names_in DIRECTORY SUFFIX: print the name of each such file without its suffix, one a line.
names_in() { basename --suffix="$2" -- "$1"/*"$2"; }

# list_packages DIRECTORY GROUP...: print the packages of the lists DIRECTORY/GROUP.txt, one a line.
list_packages() {
  local group
  for group in "${@:2}"; do grep -oE '^[^#]+' "$1/$group.txt"; done | grep -oE '[^[:space:]]+' | sort -u
}

has_apt() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

# A PACKAGE below may be alternatives, as in "a|b", for a name that differs between releases.

# missing_packages PACKAGE...: print each that is not fully installed, once.
missing_packages() {
  local -A present=()
  local -a names
  local package name status
  IFS='| ' read -ra names <<<"$*"
  # dpkg-query fails on a package that it has never seen, and still lists the others.
  while read -r name status; do
    if [[ $status == installed ]]; then present[$name]=1; fi
  done < <(dpkg-query --show --showformat='${Package} ${db:Status-Status}\n' -- "${names[@]}" 2>/dev/null)
  for package; do
    for name in "$package" ${package//|/ }; do
      [[ -z ${present[$name]:-} ]] || continue 2
    done
    echo "$package"
    present[$package]=1
  done
}

# choose_alternatives PACKAGE...: print the first alternative of each that apt can install, or else
# its first.
choose_alternatives() {
  local package name
  for package; do
    [[ $package != *'|'* ]] || for name in ${package//|/ }; do
      apt-get --simulate install --yes -- "$name" &>/dev/null && package=$name && break
    done
    echo "${package%%|*}"
  done
}

# apt_install PACKAGE...: install those that are missing, saying so first. Silent if none is.
apt_install() {
  local -a missing chosen sudo=()
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  mapfile -t chosen < <(choose_alternatives "${missing[@]}")

  (($(id -u) == 0)) || sudo=(sudo)
  say "Installing with ${sudo[*]:+sudo }apt-get: ${missing[*]}"
  if ((${#sudo[@]} > 0)) && ! { command -v sudo >/dev/null && sudo true; }; then
    say "That needs root, and sudo is missing or refused. As root, run:"
    say "  apt-get update && apt-get install --no-install-recommends ${chosen[*]}"
    return 1
  fi

  local -a apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
  local -a install=(install --yes --no-install-recommends --no-remove --)
  {
    # The package lists may be absent, which a simulation shows, or stale, which only a download does.
    "${apt[@]}" --simulate "${install[@]}" "${chosen[@]}" &>/dev/null &&
      "${apt[@]}" "${install[@]}" "${chosen[@]}" && return 0
    # One broken source fails the update, though the others may have all that is wanted.
    "${apt[@]}" update || true
    mapfile -t chosen < <(choose_alternatives "${missing[@]}")
    "${apt[@]}" "${install[@]}" "${chosen[@]}" && return 0
  } </dev/null >&2
  say "apt-get could not install: ${missing[*]}. Mend the cause that it gives above, and try again."
  return 1
}

# need_micromamba WHO: fail, saying where to get it, unless it is on PATH.
need_micromamba() {
  command -v micromamba >/dev/null && return
  say "$1: needs micromamba, a single program, on PATH. To get it, see" \
    "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
  return 1
}

# conda_create PREFIX PACKAGE...: make an environment from conda-forge alone.
conda_create() {
  micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" \
    </dev/null >&2
}

# toolchains_folder: print the user directory that holds the toolchains which Debian does not have.
toolchains_folder() { echo "${RCEC_TOOLCHAINS:-${XDG_DATA_HOME:-$HOME/.local/share}/rcec/toolchains}"; }

# configurations_of EXPERIMENT FILE...: print the names of its configurations in these toolchain files.
configurations_of() {
  jq -r --arg wanted "$1" '.configurations[] | select(.experiment // "e1" | . == $wanted)
    | .name + (if .compilers then "-" + .compilers[].name else "" end)
      + (if .flag_sets then "-" + .flag_sets[].name else "" end)' "${@:2}"
}
