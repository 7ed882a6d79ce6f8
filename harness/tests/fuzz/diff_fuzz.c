/* The libFuzzer target for all parsers; `make fuzz` seeds each with its own samples. An input is
 * two files with a separator between them, so that the comparison is fuzzed too. */
#include "cli/diff_print.h"
#include "tests/support/diff_invariants.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char separator[] = "<versus>";
    const uint8_t *separator_start = memmem(data, size, separator, strlen(separator));
    const size_t a_size = separator_start ? (size_t)(separator_start - data) : size / 2;
    const size_t b_start = a_size + (separator_start ? strlen(separator) : 0);
    /* Copy both files, so that ASan detects a read past the end of either. */
    g_autoptr(GBytes) a = g_bytes_new(data, a_size);
    g_autoptr(GBytes) b = g_bytes_new(data + b_start, size - b_start);
    g_autoptr(DiffRecord) record = diff_check_comparison(a, b);
    diff_print_record(record, "a", "b", (DiffStyle){.is_verbose = size % 2, .has_color = true});
    g_free(diff_check_walk(a));
    return 0;
}
