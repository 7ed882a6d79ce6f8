#include "exec/build.h"

#include "exec/forbidden_tools.h"
#include "exec/message.h"
#include "exec/sandbox.h"
#include "exec/supervisor.h"
#include "exec/usage.h"
#include "util/error.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/text.h"
#include "util/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

constexpr size_t READ_SIZE = 64 * 1024;

void build_result_clear(BuildResult *result)
{
    g_free(result->failure);
    log_clear(&result->log);
    log_clear(&result->stdout_log);
    trace_clear(&result->trace);
    *result = (BuildResult){};
}

bool build_clean(const BuildPlan *plan, GError **error)
{
    if (plan->sandbox.isolation != ISOLATION_NONE)
        return tree_remove(plan->sandbox.root, error);
    return tree_remove(plan->directory, error) && tree_remove(plan->scratch_directory, error);
}

static bool prepare_directories(const BuildPlan *plan, GError **error)
{
    g_autofree char *directory = plan_get_host_path(plan, plan->directory);
    g_autofree char *scratch = plan_get_host_path(plan, plan->scratch_directory);
    return build_clean(plan, error) &&
           sources_copy(plan->sources, directory, plan->checkout, error) &&
           sources_copy(plan->scratch_sources, scratch, plan->checkout, error) &&
           sandbox_create_directories(plan, error);
}

/* Starts the supervisor in a new session, so that Ctrl-C reaches only rcec, which then terminates
 * each build cleanly. */
static pid_t spawn_supervisor(const BuildPlan *plan, int channel_fd, int output_fd, int stdout_fd,
                              GError **error)
{
    g_auto(GStrv) argv = sandbox_wrap_command(
        plan, (const char *const[]){SUPERVISOR_PROGRAM, SUPERVISOR_COMMAND, nullptr});
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel_fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, stdout_fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, SUPERVISOR_FD, "/proc/self/exe", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, SUPERVISOR_FD + 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

    pid_t pid;
    errno = posix_spawnp(&pid, argv[0], &actions, &attributes, argv, environ);
    const bool is_started = errno == 0 || fail_errno(error, "cannot start %s", argv[0]);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return is_started ? pid : -1;
}

static int get_milliseconds_until(gint64 deadline)
{
    return (int)CLAMP((deadline - g_get_monotonic_time()) / 1000 + 1, 0, G_MAXINT);
}

/* Reads the log into `result`, and returns the supervisor's response. At `deadline` or on an
 * interrupt, shuts down `channel_fd`, which terminates the build. */
static GString *collect_output(int channel_fd, int output_fd, int stdout_fd, gint64 deadline,
                               BuildResult *result)
{
    enum {
        CHANNEL,
        OUTPUT,
        STDOUT,
        INTERRUPT
    };
    g_auto(Fd) interrupt_fd = interrupt_open_fd();
    struct pollfd poll_fds[] = {{channel_fd, POLLIN, 0},
                                {output_fd, POLLIN, 0},
                                {stdout_fd, POLLIN, 0},
                                {interrupt_fd, POLLIN, 0}};
    GString *response = g_string_new(nullptr);
    g_autofree char *buffer = g_malloc(READ_SIZE);
    bool is_stopping = false;
    for (;;) {
        /* After the supervisor has exited, read only the data that is already in the pipes. */
        const bool is_draining = poll_fds[CHANNEL].fd < 0;
        const int timeout_ms = is_draining   ? 0
                               : is_stopping ? -1
                                             : get_milliseconds_until(deadline);
        if (poll(poll_fds, G_N_ELEMENTS(poll_fds), timeout_ms) <= 0 && is_draining)
            return response;
        if (!is_stopping && (poll_fds[INTERRUPT].revents || g_get_monotonic_time() >= deadline)) {
            result->timed_out = !poll_fds[INTERRUPT].revents;
            poll_fds[INTERRUPT].fd = -1;
            is_stopping = true;
            if (!is_draining)
                shutdown(poll_fds[CHANNEL].fd, SHUT_WR);
        }
        for (size_t i = CHANNEL; i <= STDOUT; i++) {
            if (!poll_fds[i].revents)
                continue;
            const ssize_t size = read(poll_fds[i].fd, buffer, READ_SIZE);
            if (size <= 0)
                poll_fds[i].fd = -1;
            else if (i == CHANNEL)
                g_string_append_len(response, buffer, size);
            else
                log_append(&result->log, buffer, (size_t)size);
            if (size > 0 && i == STDOUT)
                log_append(&result->stdout_log, buffer, (size_t)size);
        }
    }
}

/* `response` is zeroed unless `has_response`. */
static char *describe_failure(const BuildPlan *plan, const SupervisorResponse *response,
                              bool has_response, BuildResult *result)
{
    const char *const *step = plan->steps->pdata[response->step_index];
    const int start_error = response->step.start_error;
    const int status = response->step.status;
    result->status = result->timed_out || start_error || !has_response ? -1 : status;
    char *forbidden_failure = forbidden_tools_describe_failure(&response->trace);
    if (forbidden_failure)
        return forbidden_failure;
    if (result->timed_out)
        return g_strdup_printf("%s timed out after %g s", step[0], plan->timeout);
    if (!has_response)
        return g_strdup("the process that watched the build was killed");
    if (start_error)
        return g_strdup_printf("%s could not be started: %s", step[0], g_strerror(start_error));
    if (WIFSIGNALED(status))
        return g_strdup_printf("%s was killed by signal %d (%s)", step[0], WTERMSIG(status),
                               g_strsignal(WTERMSIG(status)));
    if (status != 0)
        return g_strdup_printf("%s exited with status %d", step[0], WEXITSTATUS(status));
    return nullptr;
}

static double sum_cpu_seconds(const struct rusage *usage)
{
    return (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
           (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / G_USEC_PER_SEC;
}

/* Returns the supervisor's encoded response, or nullptr on an error. */
static GString *run_supervisor(const BuildPlan *plan, BuildResult *result, GError **error)
{
    int sockets[2] = {-1, -1};
    int output_pipe[2] = {-1, -1};
    int stdout_pipe[2] = {-1, -1};
    const bool is_open = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0 &&
                         pipe2(output_pipe, O_CLOEXEC) == 0 &&
                         (!plan->splits_output || pipe2(stdout_pipe, O_CLOEXEC) == 0);
    g_auto(Fd) channel_fd = sockets[0];
    g_auto(Fd) output_fd = output_pipe[0];
    g_auto(Fd) stdout_fd = stdout_pipe[0];
    if (!is_open)
        fail_errno(error, "cannot start a build: socketpair() or pipe2() failed");
    const int stdout_write_fd = plan->splits_output ? stdout_pipe[1] : output_pipe[1];
    const pid_t pid =
        is_open ? spawn_supervisor(plan, sockets[1], output_pipe[1], stdout_write_fd, error) : -1;
    close(sockets[1]);
    close(output_pipe[1]);
    close(stdout_pipe[1]);
    if (pid < 0)
        return nullptr;

    g_autoptr(GString) request = message_encode_request(plan, result->start_ns);
    fd_write_all(channel_fd, request->str, request->len);
    const gint64 start_us = g_get_monotonic_time();
    GString *response = collect_output(channel_fd, output_fd, stdout_fd,
                                       start_us + (gint64)(plan->timeout * G_USEC_PER_SEC), result);
    struct rusage usage = {};
    wait4(pid, nullptr, 0, &usage);
    result->total_cpu_seconds = sum_cpu_seconds(&usage);
    result->end_us = g_get_monotonic_time();
    result->seconds = (double)(result->end_us - start_us) / G_USEC_PER_SEC;
    return response;
}

bool build_run(const BuildPlan *plan, BuildResult *result, GError **error)
{
    log_init(&result->log);
    log_init(&result->stdout_log);
    result->start_ns = file_get_clock_ns();
    const gint64 staging_start = g_get_monotonic_time();
    if (!prepare_directories(plan, error))
        return false;
    result->staging_seconds = (double)(g_get_monotonic_time() - staging_start) / G_USEC_PER_SEC;
    g_autoptr(GString) message = run_supervisor(plan, result, error);
    if (!message)
        return false;
    g_auto(SupervisorResponse) response = {};
    const bool has_response = message_decode_response(message, &response);
    if (response.error) {
        g_autofree char *text = text_escape_string(response.error);
        return fail(error, "%s", text);
    }
    result->failure = describe_failure(plan, &response, has_response, result);
    result->cpu_seconds = sum_cpu_seconds(&response.usage);
    result->trace = response.trace;
    response.trace = (BuildTrace){};
    if (plan->controls.traces_usage && has_response)
        usage_record_reads(plan, &result->trace);
    return interrupt_check(error);
}

double build_get_cpu_seconds(int who)
{
    struct rusage usage;
    getrusage(who, &usage);
    return sum_cpu_seconds(&usage);
}
