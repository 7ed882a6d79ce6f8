/* How programs and compilers name the CPU. */
#include "trace/arch/architecture.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

/* MRS from a register with op0=3, op1=0, CRn=0 and CRm below 8: MIDR_EL1 and the feature registers,
 * which the kernel emulates. */
constexpr uint32_t READ_ID_REGISTER = 0xd5380000;
constexpr uint32_t READ_ID_REGISTER_MASK = 0xfffff800;

bool architecture_has_cpu_query(const char *code, size_t size)
{
    for (size_t offset = 0; offset + sizeof(uint32_t) <= size; offset += sizeof(uint32_t)) {
        uint32_t instruction;
        memcpy(&instruction, code + offset, sizeof instruction);
        if ((instruction & READ_ID_REGISTER_MASK) == READ_ID_REGISTER)
            return true;
    }
    return false;
}

/* Only -march takes an instruction set. The other options take a core that implements it. */
const char *architecture_get_cpu_name(const char *option, const char *baseline)
{
    if (g_str_has_prefix(option, "-march="))
        return baseline;
    return g_str_equal(baseline, OLDEST_CPU_BASELINE) ? "cortex-a35" : "cortex-a55";
}
