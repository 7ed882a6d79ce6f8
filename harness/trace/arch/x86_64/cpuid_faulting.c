/* With CPUID faulting the instruction raises SIGSEGV, and the tracer emulates it. */
#include "trace/cpuid.h"
#include "trace/tracee.h"
#include "util/file.h"

#include <cpuid.h>
#include <string.h>

constexpr uint32_t FIRST_BRAND_LEAF = 0x80000002;
constexpr uint32_t AMX_BITS = 1 << 22 | 1 << 24 | 1 << 25; /* GCC and clang name them differently */
constexpr uint32_t ANY_SUBLEAF = UINT32_MAX;

static const unsigned char cpuid_opcode[] = {0x0f, 0xa2};

/* Temporarily replaces the program's first instructions. It raises SIGSEGV if faulting works, and
 * SIGTRAP if not. A new program's registers are 0. */
static const unsigned char stub[] = {
    0xb8, 0x9e, 0x00, 0x00, 0x00, /* mov $SYS_arch_prctl, %eax */
    0xbf, 0x12, 0x10, 0x00, 0x00, /* mov $ARCH_SET_CPUID, %edi */
    0x0f, 0x05,                   /* syscall */
    0x0f, 0xa2,                   /* cpuid */
    0xcc,                         /* int3 */
};
static_assert(sizeof stub == sizeof((Process){}).entry_code);

typedef enum {
    EAX,
    EBX,
    ECX,
    EDX,
    REGISTER_COUNT
} Register;

/* The feature bits that each baseline lacks. */
static const struct {
    uint32_t leaf;
    uint32_t subleaf;
    Register result;
    uint32_t bits_above_v3;
    uint32_t bits_above_v1; /* in addition to bits_above_v3 */
} features[] = {
    {1, ANY_SUBLEAF, ECX, 0,
     bit_SSE3 | bit_PCLMUL | bit_SSSE3 | bit_FMA | bit_SSE4_1 | bit_SSE4_2 | bit_MOVBE |
         bit_POPCNT | bit_AES | bit_AVX | bit_F16C},
    {7, 0, EBX,
     bit_AVX512F | bit_AVX512DQ | bit_AVX512IFMA | bit_AVX512CD | bit_AVX512BW |
         (uint32_t)bit_AVX512VL | bit_SHA,
     bit_BMI | bit_AVX2 | bit_BMI2 | bit_ADX},
    {7, 0, ECX,
     bit_AVX512VBMI | bit_AVX512VBMI2 | bit_GFNI | bit_VAES | bit_VPCLMULQDQ | bit_AVX512VNNI |
         bit_AVX512BITALG | bit_AVX512VPOPCNTDQ,
     0},
    {7, 0, EDX, bit_AVX512VP2INTERSECT | bit_AVX512FP16 | AMX_BITS, 0},
    {7, 1, EAX, bit_AVXVNNI | bit_AVX512BF16 | bit_AVXIFMA, 0},
    {0x80000001, ANY_SUBLEAF, ECX, bit_SSE4a | bit_XOP | bit_FMA4, bit_LZCNT},
};

bool cpuid_start_faulting(Thread *thread)
{
    Process *process = thread->process;
    g_auto(Fd) memory_fd = tracee_open_memory(thread);
    process->is_in_cpuid_stub =
        tracee_read(thread, process->entry_point, process->entry_code, sizeof stub) &&
        pwrite(memory_fd, stub, sizeof stub, (off_t)process->entry_point) == sizeof stub;
    return process->is_in_cpuid_stub;
}

static void remove_stub(const Thread *thread, Registers *registers)
{
    Process *process = thread->process;
    g_auto(Fd) memory_fd = tracee_open_memory(thread);
    if (pwrite(memory_fd, process->entry_code, sizeof stub, (off_t)process->entry_point) !=
        sizeof stub)
        kill(thread->tid, SIGKILL);
    process->is_in_cpuid_stub = false;
    registers->rax = registers->rbx = registers->rcx = registers->rdx = 0;
    registers->rdi = registers->r11 = 0;
    registers->rip = process->entry_point;
}

/* The host's CPUID result with the features of `baseline`, another brand string and stepping, and
 * half the cache size. */
static void compute_result(const char *baseline, uint32_t leaf, uint32_t subleaf,
                           uint32_t result[REGISTER_COUNT])
{
    static const char brand[3][REGISTER_COUNT * sizeof(uint32_t)] = {"Cassowary"};
    __cpuid_count(leaf, subleaf, result[EAX], result[EBX], result[ECX], result[EDX]);
    const bool is_v3 = g_str_has_suffix(baseline, "v3");
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
        if (features[i].leaf == leaf &&
            (features[i].subleaf == ANY_SUBLEAF || features[i].subleaf == subleaf))
            result[features[i].result] &=
                ~(features[i].bits_above_v3 | (is_v3 ? 0 : features[i].bits_above_v1));
    if (leaf == 1)
        result[EAX] ^= 1;
    else if (leaf == 4 || leaf == 0x8000001d) /* the number of sets, less 1 */
        result[ECX] >>= 1;
    else if (leaf == 0x80000006) /* the upper half is the size of L2 */
        result[ECX] = result[ECX] >> 17 << 16 | (result[ECX] & UINT16_MAX);
    else if (leaf - FIRST_BRAND_LEAF < G_N_ELEMENTS(brand))
        memcpy(result, brand[leaf - FIRST_BRAND_LEAF], sizeof *brand);
}

static void emulate_instruction(const Tracer *tracer, Registers *registers)
{
    uint32_t result[REGISTER_COUNT];
    compute_result(tracer->controls.baseline_cpu, (uint32_t)registers->rax,
                   (uint32_t)registers->rcx, result);
    registers->rax = result[EAX];
    registers->rbx = result[EBX];
    registers->rcx = result[ECX];
    registers->rdx = result[EDX];
    registers->rip += sizeof cpuid_opcode;
}

bool cpuid_handle_signal(Tracer *tracer, Thread *thread, int signal_number)
{
    const bool is_in_stub = thread->process->is_in_cpuid_stub;
    unsigned char code[sizeof cpuid_opcode];
    if (!*tracer->controls.baseline_cpu ||
        !(signal_number == SIGSEGV || (signal_number == SIGTRAP && is_in_stub)))
        return false;
    Registers registers = tracee_get_registers(thread);
    if (signal_number == SIGTRAP)
        cpuid_record_unvaried(tracer, thread->process);
    else if (!tracee_read(thread, registers.rip, code, sizeof code) ||
             memcmp(code, cpuid_opcode, sizeof code) != 0)
        return false;
    if (is_in_stub)
        remove_stub(thread, &registers);
    else
        emulate_instruction(tracer, &registers);
    return tracee_set_registers(thread, &registers);
}
