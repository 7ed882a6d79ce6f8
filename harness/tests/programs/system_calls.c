/* Prints the result of one rarely used system call, or exits 1 if its behaviour is wrong. */
#include <elf.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/timex.h>
#include <time.h>
#include <unistd.h>

constexpr long WAIT_NS = 200'000'000;
constexpr long NS_PER_SECOND = 1'000'000'000;

static int print_adjtimex()
{
    struct timex state = {};
    adjtimex(&state);
    return printf("%ld\n", state.time.tv_sec / 86400) < 0;
}

static int print_getdents()
{
#if defined(SYS_getdents)
    alignas(long) char buffer[4096];
    const long size = syscall(SYS_getdents, open("data", O_DIRECTORY), buffer, sizeof buffer);
    constexpr size_t LENGTH_OFFSET = 2 * sizeof(long);
    for (long offset = 0; offset < size;) {
        unsigned short length;
        memcpy(&length, buffer + offset + LENGTH_OFFSET, sizeof length);
        printf("%s %d\n", buffer + offset + LENGTH_OFFSET + sizeof length,
               buffer[offset + length - 1]);
        offset += length;
    }
#endif
    return 0;
}

static int print_openat2()
{
    struct open_how how = {.flags = O_RDONLY};
    unsigned long value;
    const int fd = (int)syscall(SYS_openat2, AT_FDCWD, "/dev/urandom", &how, sizeof how);
    return fd < 0 || read(fd, &value, sizeof value) != sizeof value || printf("%lx\n", value) < 0;
}

static long get_time(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static struct itimerspec get_deadline(clockid_t clock)
{
    const long time = get_time(clock) + WAIT_NS;
    return (struct itimerspec){.it_value = {time / NS_PER_SECOND, time % NS_PER_SECOND}};
}

static void wait_for_timerfd(clockid_t clock)
{
    const int fd = timerfd_create(clock, 0);
    const struct itimerspec deadline = get_deadline(clock);
    unsigned long expiration_count;
    if (timerfd_settime(fd, TFD_TIMER_ABSTIME, &deadline, nullptr) < 0 ||
        read(fd, &expiration_count, sizeof expiration_count) < 0)
        _exit(1);
}

static void wait_for_timer(clockid_t clock)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGALRM);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    timer_t timer;
    const struct itimerspec deadline = get_deadline(clock);
    if (timer_create(clock, nullptr, &timer) < 0 ||
        timer_settime(timer, TIMER_ABSTIME, &deadline, nullptr) < 0)
        _exit(1);
    sigwaitinfo(&signals, nullptr);
}

static void wait_in_nanosleep(clockid_t clock)
{
    const struct itimerspec deadline = get_deadline(clock);
    clock_nanosleep(clock, TIMER_ABSTIME, &deadline.it_value, nullptr);
}

static void *wait_for_semaphore(void *deadline)
{
    sem_t semaphore;
    sem_init(&semaphore, 0, 0);
    const long start = get_time(CLOCK_MONOTONIC);
    sem_timedwait(&semaphore, deadline);
    if (get_time(CLOCK_MONOTONIC) - start < WAIT_NS / 2)
        _exit(1);
    return nullptr;
}

static void wait_in_two_threads()
{
    const long time = get_time(CLOCK_REALTIME) + 5 * WAIT_NS;
    struct timespec deadline = {time / NS_PER_SECOND, time % NS_PER_SECOND};
    pthread_t thread;
    pthread_create(&thread, nullptr, wait_for_semaphore, &deadline);
    wait_for_semaphore(&deadline);
    pthread_join(thread, nullptr);
}

static int check_deadlines()
{
    wait_in_two_threads();
    void (*const waits[])(clockid_t) = {wait_for_timerfd, wait_for_timer, wait_in_nanosleep};
    for (size_t i = 0; i < 2 * sizeof waits / sizeof *waits; i++) {
        const long start = get_time(CLOCK_MONOTONIC);
        waits[i / 2](i % 2 ? CLOCK_MONOTONIC : CLOCK_REALTIME);
        if (get_time(CLOCK_MONOTONIC) - start < WAIT_NS / 2)
            return 1;
    }
    return puts("each wait lasted") < 0;
}

/* Finds the kernel's version and getcpu in the vDSO, as glibc before 2.36 and rustix do. */
static int print_vdso()
{
    const char *base = (const char *)getauxval(AT_SYSINFO_EHDR);
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)base;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(base + header->e_phoff);
    Elf64_Addr tables[DT_NUM] = {};
    for (size_t i = 0; i < header->e_phnum; i++) {
        const char *data = base + segments[i].p_offset;
        if (segments[i].p_type == PT_NOTE && strcmp(data + sizeof(Elf64_Nhdr), "Linux") == 0)
            printf("Linux %u\n", *(const unsigned *)(data + sizeof(Elf64_Nhdr) + 8) >> 16);
        for (const Elf64_Dyn *entry = (const Elf64_Dyn *)data;
             segments[i].p_type == PT_DYNAMIC && entry->d_tag; entry++)
            if (entry->d_tag < DT_NUM)
                tables[entry->d_tag] = entry->d_un.d_ptr;
    }
    const Elf64_Sym *symbols = (const Elf64_Sym *)(base + tables[DT_SYMTAB]);
    for (size_t i = 0; i < ((const Elf64_Word *)(base + tables[DT_HASH]))[1]; i++) {
        long (*get_cpu)(unsigned *, unsigned *, void *) = (void *)(base + symbols[i].st_value);
        unsigned cpu;
        if (strcmp(base + tables[DT_STRTAB] + symbols[i].st_name, "__vdso_getcpu") == 0)
            printf("getcpu %ld\n", get_cpu(&cpu, nullptr, nullptr));
    }
    return 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)();
    } calls[] = {{"adjtimex", print_adjtimex},
                 {"getdents", print_getdents},
                 {"openat2", print_openat2},
                 {"deadlines", check_deadlines},
                 {"vdso", print_vdso}};
    for (size_t i = 0; argc == 2 && i < sizeof calls / sizeof *calls; i++)
        if (strcmp(argv[1], calls[i].name) == 0)
            return calls[i].run();
    return 2;
}
