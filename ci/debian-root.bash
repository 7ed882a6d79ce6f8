# shellcheck shell=bash
# A minimal Debian system in a directory. Both functions need root.

BARE=(env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root)

# debian_root_make ROOT RELEASE [PACKAGE...]: install the system, unless the directory already holds a whole one.
debian_root_make() {
  local IFS=,
  [[ -e $1/etc/debian_version && ! -e $1/debootstrap ]] ||
    debootstrap --variant=minbase ${3:+"--include=${*:3}"} "$2" "$1" >&2
}

# debian_root_run ROOT [BWRAP_OPTION...] -- COMMAND...: run a command there, in a bare environment.
# A process in a chroot may not make a user namespace, and neither may one whose /proc is partly
# covered mount another. So this is bubblewrap, with a second and plain /proc.
debian_root_run() {
  local root=$1 options=()
  shift
  while [[ $1 != -- ]]; do options+=("$1") && shift; done
  "${BARE[@]}" bwrap --bind "$root" / --dev /dev --proc /proc --ro-bind /sys /sys \
    --ro-bind-try /etc/hosts /etc/hosts --perms 1777 --tmpfs /tmp --cap-add ALL --unshare-pid \
    --die-with-parent "${options[@]}" sh -c 'mount -t proc proc /proc && exec "$@"' "$@"
}
