#include "exec/supervisor.h"

#include "exec/message.h"
#include "exec/program_rules.h"
#include "exec/sandbox.h"
#include "exec/step.h"
#include "util/error.h"
#include "util/file.h"

#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

constexpr int64_t KILL_INTERVAL_US = 2000;

/* The subreaper inherits every orphan, so repeated calls reach the whole process tree, including
 * daemons in their own sessions. */
static void kill_children()
{
    g_autofree char *path = g_strdup_printf("/proc/self/task/%d/children", getpid());
    g_autofree char *pid_list = nullptr;
    if (!g_file_get_contents(path, &pid_list, nullptr, nullptr))
        return;
    char *next = pid_list;
    for (pid_t child; (child = (pid_t)strtol(next, &next, 10)) > 0;) {
        kill(-child, SIGKILL);
        kill(child, SIGKILL);
    }
}

static void kill_all_descendants()
{
    for (pid_t reaped_pid; (reaped_pid = waitpid(-1, nullptr, __WALL | WNOHANG)) >= 0;) {
        if (reaped_pid == 0) {
            kill_children();
            g_usleep(KILL_INTERVAL_US);
        }
    }
}

typedef struct {
    sem_t started;
    gint is_finished;
} ChannelMonitor;

static void *monitor_channel(void *data)
{
    ChannelMonitor *monitor = data;
    sem_post(&monitor->started);
    char byte;
    while (read(STDIN_FILENO, &byte, 1) > 0)
        ;
    while (!g_atomic_int_get(&monitor->is_finished)) {
        kill_children();
        g_usleep(KILL_INTERVAL_US);
    }
    return nullptr;
}

static int exit_immediately(void *)
{
    return 0;
}

/* The cheapest way to consume a PID is a child that shares all resources and exits immediately. */
static void skip_pids(uint32_t count)
{
    alignas(16) char stack[16 * 1024];
    for (uint32_t i = 0; i < count; i++)
        waitpid(clone(exit_immediately, stack + sizeof stack,
                      CLONE_VM | CLONE_VFORK | CLONE_FILES | CLONE_FS | CLONE_SIGHAND, nullptr),
                nullptr, __WALL);
}

static bool run_steps(const BuildPlan *plan, int64_t start_ns, SupervisorResponse *response,
                      GError **error)
{
    step_run_setup(plan);
    skip_pids(plan->controls.skipped_pid_count);
    const TraceOptions options = {.start_ns = start_ns,
                                  .build_directory = plan->directory,
                                  .origin_directory = plan->origin,
                                  .forbidden_tools = plan->forbidden_tools,
                                  .tracking = &plan->tracking,
                                  .rules = program_rules_get()};
    g_autoptr(Tracer) tracer = controls_need_tracer(&plan->controls)
                                   ? tracer_new(&plan->controls, &options, &response->trace)
                                   : nullptr;
    for (guint i = 0; i < plan->steps->len && response->step.status == 0; i++) {
        response->step_index = i;
        if (!step_run(plan, plan->steps->pdata[i], tracer, &response->step, error))
            return false;
    }
    return true;
}

bool supervisor_main(GError **error)
{
    int64_t start_ns;
    g_autoptr(BuildPlan) plan = message_decode_request(stdin, &start_ns);
    if (!plan)
        return fail(error, "only rcec itself calls " SUPERVISOR_COMMAND);
    close(SUPERVISOR_FD);
    prctl(PR_SET_NAME, "rcec-build");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGCHLD, SIG_DFL);

    g_autoptr(GError) run_error = nullptr;
    const bool is_ready = sandbox_enter(plan, &run_error);
    ChannelMonitor monitor = {.is_finished = false};
    sem_init(&monitor.started, 0, 0);
    GThread *monitor_thread = g_thread_new("watcher", monitor_channel, &monitor);
    /* A starting thread may hold an allocator lock, which would stay locked in a forked child. */
    TEMP_FAILURE_RETRY(sem_wait(&monitor.started));
    g_auto(SupervisorResponse) response = {};
    if (!is_ready || !run_steps(plan, start_ns, &response, &run_error))
        response.error = g_strdup(run_error->message);
    kill_all_descendants();
    g_atomic_int_set(&monitor.is_finished, true);
    shutdown(STDIN_FILENO, SHUT_RD);
    g_thread_join(monitor_thread);

    getrusage(RUSAGE_CHILDREN, &response.usage);
    g_autoptr(GString) message = message_encode_response(&response);
    return fd_write_all(STDIN_FILENO, message->str, message->len) ||
           fail_errno(error, "cannot send the build result to rcec");
}
