# Turns the output of `runc spec` into what Docker passes to runc.
# $profile is Docker's seccomp profile, $defaults the Go source of its other defaults, and $options
# the text of its --security-opt options. The positional arguments are the command.
def go_strings($field): [$defaults | capture($field + ": \\[\\]string\\{(?<list>[^}]*)").list | scan("\"([^\"]+)\"")[0]];
def is_unconfined($name): $options | contains($name + "=unconfined");
def intersects($values): any(.[]?; IN($values[]));

[$defaults | scan("\"(CAP_[A-Z_]+)\"")[0]] as $capabilities
| .root = {path: "root"}
| .process += {terminal: false, args: $ARGS.positional, cwd: "/project", user: {uid: $uid, gid: $uid},
    noNewPrivileges: false, rlimits: [],
    capabilities: {bounding: $capabilities, permitted: $capabilities, effective: $capabilities}}
| .mounts += [{destination: "/project", source: "project", options: ["rbind"]},
    ("hosts", "hostname", "resolv.conf" | {destination: "/etc/\(.)", source: "etc/\(.)", options: ["rbind"]})]
| .linux.maskedPaths = if is_unconfined("systempaths") then [] else go_strings("MaskedPaths") end
| .linux.readonlyPaths = if is_unconfined("systempaths") then [] else go_strings("ReadonlyPaths") end
| .linux.seccomp = if is_unconfined("seccomp") then null else $profile[0] | {
    defaultAction,
    syscalls: [.syscalls[]
      | select((.includes.caps // []) - $capabilities == [] and (.includes.arches // [$architecture] | intersects([$architecture])))
      | select((.excludes.caps | intersects($capabilities)) or (.excludes.arches | intersects([$architecture])) | not)
      | {names, action, args, errnoRet}]} end
