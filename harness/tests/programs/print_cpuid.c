/* Prints the CPU's features from leaf 1 of CPUID. With an argument, it first makes the call by
 * which the mock in cpuid_faulting.c knows to fault. */
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>

int main(int argc, char **)
{
    unsigned eax = SYS_arch_prctl, ebx, ecx, edx = 1;
    if (argc > 1 && signal(SIGSEGV, SIG_IGN) != SIG_ERR)
        __asm__ volatile("syscall; cpuid"
                         : "+a"(eax), "=b"(ebx), "=c"(ecx), "+d"(edx)
                         : "D"(ARCH_SET_CPUID), "S"(0)
                         : "r11");
    else
        __cpuid(1, eax, ebx, ecx, edx);
    printf("sse2=%d sse4.2=%d\n", (edx & bit_SSE2) != 0, (ecx & bit_SSE4_2) != 0);
    return 0;
}
