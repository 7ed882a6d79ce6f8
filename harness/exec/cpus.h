/* The CPUs that this process may run on. */
#pragma once

#include <sched.h>

unsigned cpus_get_count();

/* Returns `count` of those CPUs, starting at `first_index` and wrapping around. */
cpu_set_t cpus_select(unsigned first_index, unsigned count);
