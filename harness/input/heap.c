#include "input/host_capabilities.h"

#include <unistd.h>

constexpr InputLevel FILLED = 1;
constexpr InputLevel OTHER_LAYOUT = 2;

static char *apply_level(const HostCapabilities *, InputLevel level, BuildPlan *plan)
{
    if (level == LEVEL_HELD)
        return g_strdup("as malloc leaves it");
    /* Memory from the per-thread cache would not be filled. */
    const char *tunables = level == FILLED ? "glibc.malloc.tcache_count=0"
                                           : "glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0:"
                                             "glibc.malloc.mmap_threshold=0x1000000";
    const char *inherited = g_environ_getenv(plan->environment, "GLIBC_TUNABLES");
    g_autofree char *combined =
        g_strjoin(":", inherited ? inherited : tunables, inherited ? tunables : nullptr, nullptr);
    plan_set_variable(plan, "GLIBC_TUNABLES", combined);
    if (level == OTHER_LAYOUT)
        return g_strdup("another layout");
    plan_set_variable(plan, "MALLOC_PERTURB_", "88");
    return g_strdup("filled with 0xa7 (MALLOC_PERTURB_=88)");
}

/* The C library's own functions, which a sanitizer does not replace. */
void *libc_malloc(size_t size) __asm__("__libc_malloc");
void libc_free(void *pointer) __asm__("__libc_free");

/* Reports whether a new block is filled, and whether a large block comes from the main heap. */
static char *observe_value()
{
    constexpr size_t LARGE_SIZE = 1024 * 1024 * 8;
    volatile unsigned char *small_block = libc_malloc(64);
    void *large_block = libc_malloc(LARGE_SIZE);
    char *text = g_strdup_printf("%d %d", small_block[32] == 0xa7, large_block < sbrk(0));
    libc_free(large_block);
    libc_free((void *)small_block);
    return text;
}

const Input input_heap = {
    .name = "heap",
    .description =
        "The contents of freshly allocated memory, and the layout of the C library's heap",
    .fix = "Zero each buffer and structure before it is written, as with calloc, and do not order "
           "by address.",
    .unsupported_reason = "the C library ignores MALLOC_PERTURB_ and GLIBC_TUNABLES",
    .max_level = 2,
    .round_levels = {FILLED, OTHER_LAYOUT},
    .fallbacks = {[FILLED] = {OTHER_LAYOUT, "other contents of fresh and freed memory"}},
    .shifts_addresses = true,
    .sets_own_variables = true,
    .mediates = MEDIATES_CONTENTS,
    .apply = apply_level,
    .observe = observe_value,
    .sentinel_values = {[FILLED] = "\xa7\xa7\xa7\xa7\xa7\xa7"},
    .hint = {.pattern = "a7 ?a7|\\\\xa7"},
};
