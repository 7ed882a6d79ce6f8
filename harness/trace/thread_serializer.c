/* Runs one thread at a time. On one CPU, the kernel still chooses between a new thread and its
 * creator, so the creator stays stopped until the new thread blocks or exits. */
#include "trace/state.h"

#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

/* A timeout, since a thread that busy-waits for its creator never blocks. */
constexpr gint64 MAX_SUSPENSION_US = G_USEC_PER_SEC;
constexpr gulong POLL_INTERVAL_US = 100;

typedef struct {
    pid_t creator;
    pid_t thread;
    gint64 deadline;
} SuspendedCreator;

void serializer_suspend_creator(Tracer *tracer, pid_t creator, pid_t thread)
{
    if (!tracer->suspended_creators)
        tracer->suspended_creators = g_array_new(FALSE, FALSE, sizeof(SuspendedCreator));
    g_array_append_vals(
        tracer->suspended_creators,
        &(SuspendedCreator){creator, thread, g_get_monotonic_time() + MAX_SUSPENSION_US}, 1);
}

static bool is_blocked_or_exited(pid_t tid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", tid);
    g_autofree char *text = nullptr;
    const char *name_end =
        g_file_get_contents(path, &text, nullptr, nullptr) ? strrchr(text, ')') : nullptr;
    return !name_end || strchr("SZX", name_end[2]);
}

pid_t serializer_wait_for_thread(Tracer *tracer, int *status)
{
    GArray *suspended = tracer->suspended_creators;
    while (suspended && suspended->len > 0) {
        const pid_t tid = waitpid(-1, status, __WALL | WNOHANG);
        if (tid != 0)
            return tid;
        for (guint i = suspended->len; i-- > 0;) {
            const SuspendedCreator *entry = &g_array_index(suspended, SuspendedCreator, i);
            if (g_get_monotonic_time() > entry->deadline || is_blocked_or_exited(entry->thread)) {
                ptrace(PTRACE_CONT, entry->creator, 0, 0);
                g_array_remove_index(suspended, i);
            }
        }
        g_usleep(POLL_INTERVAL_US);
    }
    return waitpid(-1, status, __WALL);
}
