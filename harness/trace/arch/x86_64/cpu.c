/* How programs and compilers name the CPU. */
#include "trace/arch/architecture.h"

#include <string.h>

constexpr size_t LEAF_WINDOW = 12;

/* Searches for CPUID shortly after an instruction that sets its leaf number. */
bool architecture_has_cpu_query(const char *code, size_t size)
{
    for (size_t offset = LEAF_WINDOW; offset < size; offset++) {
        const char *found = memmem(code + offset, size - offset, "\x0f\xa2", 2);
        if (!found)
            return false;
        offset = (size_t)(found - code);
        for (const char *start = found - LEAF_WINDOW; start + 2 <= found; start++)
            if (memcmp(start, "\x31\xc0", 2) == 0 ||
                (start + 5 <= found && *start == '\xb8' && !start[2] && !start[3]))
                return true;
    }
    return false;
}

const char *architecture_get_cpu_name(const char *, const char *baseline)
{
    return baseline;
}
