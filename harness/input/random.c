#include "input/host_capabilities.h"
#include "util/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/random.h>

static char *apply_level(const HostCapabilities *host, InputLevel level, BuildPlan *plan)
{
    plan->controls.is_seeded = true;
    plan->controls.seed = host->options.seed + ((uint64_t)level << 40);
    plan->controls.seeds_counter = plan->pinning != PINNING_NONE;
    return g_strdup_printf("seed %d", level + 1);
}

static char *observe_value()
{
    uint64_t from_syscall = 0;
    uint64_t from_device = 0;
    g_auto(Fd) device_fd = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
    if (getrandom(&from_syscall, sizeof from_syscall, 0) < 0 ||
        read(device_fd, &from_device, sizeof from_device) < 0)
        return g_strdup("");
    return g_strdup_printf("%" PRIx64 "\n%" PRIx64, from_syscall, from_device);
}

const Input input_random = {
    .name = "random",
    .description =
        "The kernel's random numbers and the CPU's time-stamp counter, from which programs "
        "take keys, identifiers and seeds",
    .fix = "Give each identifier or seed a fixed value, as with -frandom-seed or mke2fs -U and -E "
           "hash_seed. Make a key outside the build and pass it in; never fix its seed.",
    .order_fix =
        "Sort before iterating over a hash table, or fix its seed, as with PYTHONHASHSEED.",
    .requirements = REQUIRES_TRACER,
    .max_level = 2,
    .is_volatile = true,
    .is_seeded = true,
    .is_pinnable = true,
    .mediates = MEDIATES_SEED,
    .apply = apply_level,
    .observe = observe_value,
    .hint = {.kinds = KIND_BIT(KIND_ORDER) | KIND_BIT(KIND_ADDED) | KIND_BIT(KIND_REMOVED),
             .pattern = "[0-9a-f]{12}"},
};
