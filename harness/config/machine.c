#include "config/machine.h"

#include "exec/cpus.h"
#include "util/text.h"

#include <sys/sysinfo.h>
#include <sys/utsname.h>

/* The first value whose key matches `key_pattern`; x86 and Arm use different keys. */
static char *find_cpuinfo_value(const char *cpuinfo, const char *key_pattern)
{
    g_autofree char *pattern = g_strdup_printf("^(?:%s)\\s*: *(.*)$", key_pattern);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    g_autofree char *value = cpuinfo && g_regex_match(regex, cpuinfo, 0, &match)
                                 ? g_match_info_fetch(match, 1)
                                 : nullptr;
    return text_escape_string(value ? value : "unknown");
}

Machine *machine_describe()
{
    struct utsname kernel;
    struct sysinfo memory;
    uname(&kernel);
    sysinfo(&memory);
    g_autofree char *cpuinfo = nullptr;
    g_file_get_contents("/proc/cpuinfo", &cpuinfo, nullptr, nullptr);
    g_autofree char *os_name = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);

    Machine *machine = MODEL_NEW(Machine, .cores = cpus_get_count(),
                                 .memory_bytes = (int64_t)memory.totalram * memory.mem_unit);
    MODEL_TAKE(machine, system, text_escape_string(os_name ? os_name : kernel.sysname));
    MODEL_TAKE(machine, kernel, text_escape_string(kernel.release));
    MODEL_TAKE(machine, architecture, text_escape_string(kernel.machine));
    MODEL_TAKE(machine, cpu, find_cpuinfo_value(cpuinfo, "model name|CPU part"));
    MODEL_TAKE(machine, cpu_features, find_cpuinfo_value(cpuinfo, "flags|Features"));
    return machine;
}
