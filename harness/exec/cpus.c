#include "exec/cpus.h"

#include <glib.h>

static cpu_set_t get_affinity()
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) < 0) {
        CPU_ZERO(&cpus);
        for (size_t cpu = 0; cpu < g_get_num_processors(); cpu++)
            CPU_SET(cpu, &cpus);
    }
    return cpus;
}

unsigned cpus_get_count()
{
    const cpu_set_t cpus = get_affinity();
    return (unsigned)CPU_COUNT(&cpus);
}

cpu_set_t cpus_select(unsigned first_index, unsigned count)
{
    cpu_set_t cpus = get_affinity();
    const unsigned total_count = (unsigned)CPU_COUNT(&cpus);
    unsigned index = 0;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus) &&
            (index++ + total_count - first_index % total_count) % total_count >= count)
            CPU_CLR(cpu, &cpus);
    return cpus;
}
