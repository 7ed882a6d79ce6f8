#include "input/host_capabilities.h"
#include "util/file.h"

#include <string.h>

#define ID_FILE "/etc/machine-id"
#define BOOT_ID_FILE "/proc/sys/kernel/random/boot_id"
#define INTERFACE_DIRECTORY "/sys/class/net"
#define VARIED_ID "7c0ffee5d1b24a6e9f3a58c417de90b2"
#define VARIED_BOOT_ID "e41b7a90-52cd-4f38-a6b1-0d9c83f5276e"

constexpr uint8_t ADDRESS_MASK = 0x55;

/* The tracer makes the same change to what ioctl and netlink report. */
static void replace_hardware_addresses(BuildPlan *plan)
{
    constexpr size_t LAST_BYTE_OFFSET = sizeof "00:00:00:00:00:" - 1;
    g_autoptr(GPtrArray) names = directory_list(INTERFACE_DIRECTORY, nullptr);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path =
            g_build_filename(INTERFACE_DIRECTORY, names->pdata[i], "address", nullptr);
        g_autofree char *address = plan_read_file(plan, path);
        if (!address || strlen(address) != LAST_BYTE_OFFSET + 3 ||
            g_str_equal(names->pdata[i], "lo"))
            continue;
        const guint last_byte = (guint)g_ascii_strtoull(address + LAST_BYTE_OFFSET, nullptr, 16);
        g_snprintf(address + LAST_BYTE_OFFSET, 4, "%02x\n", last_byte ^ ADDRESS_MASK);
        plan_override_file(plan, path, address, false);
    }
}

/* The held IDs are constants too, so that the real ones never appear in a record. */
static char *apply_level(const HostCapabilities *, InputLevel level, BuildPlan *plan)
{
    const bool is_held = level == LEVEL_HELD;
    const char *id = is_held ? "0123456789abcdef0123456789abcdef\n" : VARIED_ID "\n";
    if (!is_held || g_file_test(ID_FILE, G_FILE_TEST_EXISTS))
        plan_replace_file(plan, ID_FILE, id, strlen(id));
    plan_override_file(plan, "/var/lib/dbus/machine-id", id, false);
    plan_override_file(plan, BOOT_ID_FILE,
                       is_held ? "01234567-89ab-4def-8123-456789abcdef\n" : VARIED_BOOT_ID "\n",
                       false);
    if (is_held)
        return g_strdup("one machine's IDs and addresses");
    plan->controls.address_mask = ADDRESS_MASK;
    replace_hardware_addresses(plan);
    g_autofree char *proc_stat = plan_read_file(plan, "/proc/stat");
    char *boot_time = proc_stat ? strstr(proc_stat, "\nbtime 1") : nullptr;
    if (boot_time) {
        boot_time[strlen("\nbtime 1")] = '6';
        plan_override_file(plan, "/proc/stat", proc_stat, false);
    }
    /* gethostid() is the address of the host name. */
    g_autofree char *hosts_entry = g_strdup_printf(
        "127.0.7.9 %s\n", plan->sandbox.hostname ? plan->sandbox.hostname : g_get_host_name());
    plan_override_file(plan, "/etc/hosts", hosts_entry, true);
    return g_strdup("another machine's");
}

static char *observe_value()
{
    g_autofree char *id = nullptr;
    g_autofree char *boot_id = nullptr;
    g_file_get_contents(ID_FILE, &id, nullptr, nullptr);
    g_file_get_contents(BOOT_ID_FILE, &boot_id, nullptr, nullptr);
    return g_strdup_printf("%.32s\n%.36s", id ? id : "none", boot_id ? boot_id : "none");
}

const Input input_machine_id = {
    .name = "machine-id",
    .description = "What identifies the machine: " ID_FILE
                   ", the boot ID and time, the host ID, and the addresses "
                   "of network interfaces",
    .fix = "Make identifiers when the program is installed or first runs, or derive them from the "
           "sources, as a version 5 UUID does.",
    .requirements = REQUIRES_MOUNTS | REQUIRES_TRACER,
    .host_files =
        (const char *const[]){ID_FILE, BOOT_ID_FILE, INTERFACE_DIRECTORY "/*/address", nullptr},
    .max_level = 1,
    .round_levels = {1, 1},
    .apply = apply_level,
    .observe = observe_value,
    .sentinel_values = {[1] = VARIED_ID "|" VARIED_BOOT_ID},
    .hint = {.pattern = "[0-9a-f]{12}|(:[0-9a-f]{2}){5}|\\d+(\\.\\d+){3}"},
};
