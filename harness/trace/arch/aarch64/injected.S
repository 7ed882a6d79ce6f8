/* See injected.h. The code is position-independent, and is only data to rcec. */
#include "trace/injected.h"

#include <sys/syscall.h>

/* From the kernel's interface. */
#define PR_SET_TSC 26
#define PR_TSC_SIGSEGV 2

        .section .rodata
        .balign 8

/* clock_gettime. The coarse clock is the one that the kernel's code reads without the counter. The
 * kernel may map the vDSO with branch target identification, which needs the landing pad here and
 * x16 for the tail call. */
clock_mask:             .quad 0
clock_offset:           .quad 0
kernel_clock_gettime:   .quad 0
avoids_counter:         .quad 0
fixes_monotonic:        .quad 0
EXPORT(injected_clock)
        hint    34 /* bti c */
        ldr     x16, kernel_clock_gettime
        ldr     x9, avoids_counter
        cmp     w0, CLOCK_REALTIME
        b.eq    2f
        cmp     w0, CLOCK_REALTIME_COARSE
        b.eq    2f
        cmp     w0, CLOCK_TAI
        b.eq    2f
        cbnz    x9, 1f
        br      x16
1:      mov     x8, SYS_clock_gettime
        svc     0
        ldr     x9, fixes_monotonic
        cbz     x9, 4f
        mov     x9, 1
        stp     x9, xzr, [x1]
4:      ret
2:      cbz     x9, 3f
        mov     w0, CLOCK_REALTIME_COARSE
3:      stp     x29, x30, [sp, -32]!
        mov     x29, sp
        str     x1, [sp, 16]
        blr     x16
        ldr     x1, [sp, 16]
        ldp     x29, x30, [sp], 32
        /* Converts the timespec at x1 from real to virtual time. */
        mov     x11, 1000000000 & 0xffff
        movk    x11, 1000000000 >> 16, lsl 16
        ldp     x9, x10, [x1]
        madd    x9, x9, x11, x10
        ldr     x10, clock_mask
        and     x9, x9, x10
        ldr     x10, clock_offset
        add     x9, x9, x10
        udiv    x10, x9, x11
        msub    x9, x10, x11, x9
        stp     x10, x9, [x1]
        mov     w0, 0
        ret

/* Runs before a program's first instruction, whose address is in x16. That instruction may be no
 * landing pad, so it is reached with a return. */
EXPORT(injected_counter_trap)
        mov     x0, PR_SET_TSC
        mov     x1, PR_TSC_SIGSEGV
        mov     x8, SYS_prctl
        svc     0
        mov     x0, 0 /* the entry point takes a function for atexit here */
        ret     x16
EXPORT(injected_clock_end)

        .section .note.GNU-stack, "", %progbits
