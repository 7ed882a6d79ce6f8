#include "util/progress.h"

#include "util/text.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

struct Progress {
    GMutex lock;
    GCond closed_condition;
    bool is_closed;
    GThread *refresh_thread; /* only on a terminal */
    gint64 start_time;
    gint64 estimated_end_time;
    unsigned step_count;
    unsigned completed_step_count;
    double total_cost;
    double completed_cost;
    char *last_message;
};

static void append_duration(GString *line, gint64 microseconds)
{
    const gint64 seconds = MAX(microseconds, 0) / G_USEC_PER_SEC;
    g_string_append_printf(line, "%d:%02d", (int)(seconds / 60), (int)(seconds % 60));
}

static void draw_status_line(const Progress *progress)
{
    const gint64 now = g_get_monotonic_time();
    g_autoptr(GString) line = g_string_new(nullptr);
    g_string_printf(line, "[%u/%u] ", progress->completed_step_count, progress->step_count);
    append_duration(line, now - progress->start_time);
    if (progress->estimated_end_time > now) {
        g_string_append(line, ", about ");
        append_duration(line, progress->estimated_end_time - now + G_USEC_PER_SEC);
        g_string_append(line, " left");
    }
    if (progress->last_message)
        g_string_append_printf(line, "  %s", progress->last_message);
    struct winsize window = {};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    const glong width = window.ws_col > 1 ? window.ws_col - 1 : 79;
    g_autofree char *truncated =
        g_utf8_substring(line->str, 0, MIN(width, g_utf8_strlen(line->str, -1)));
    fprintf(stderr, CLEAR_LINE "%s", truncated);
}

static void *run_refresh_loop(void *data)
{
    Progress *progress = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress->lock);
    while (!progress->is_closed)
        if (!g_cond_wait_until(&progress->closed_condition, &progress->lock,
                               g_get_monotonic_time() + G_USEC_PER_SEC / 2))
            draw_status_line(progress);
    fputs(CLEAR_LINE, stderr);
    return nullptr;
}

Progress *progress_new()
{
    Progress *progress = g_new0(Progress, 1);
    g_mutex_init(&progress->lock);
    g_cond_init(&progress->closed_condition);
    progress->start_time = g_get_monotonic_time();
    if (isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0)
        progress->refresh_thread = g_thread_new("progress", run_refresh_loop, progress);
    return progress;
}

void progress_free(Progress *progress)
{
    g_mutex_lock(&progress->lock);
    progress->is_closed = true;
    g_cond_signal(&progress->closed_condition);
    g_mutex_unlock(&progress->lock);
    if (progress->refresh_thread)
        g_thread_join(progress->refresh_thread);
    g_cond_clear(&progress->closed_condition);
    g_mutex_clear(&progress->lock);
    g_free(progress->last_message);
    g_free(progress);
}

void progress_add_step(Progress *progress, double cost)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress->lock);
    progress->step_count++;
    progress->total_cost += cost;
}

void progress_complete_step(Progress *progress, double cost, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress->lock);
    progress->completed_step_count++;
    progress->completed_cost += cost;
    if (progress->completed_cost > 0) {
        const double elapsed = (double)(g_get_monotonic_time() - progress->start_time);
        progress->estimated_end_time =
            progress->start_time +
            (gint64)(elapsed * progress->total_cost / progress->completed_cost);
    }
    g_free(progress->last_message);
    progress->last_message = text_make_printable(message);
    if (progress->refresh_thread)
        draw_status_line(progress);
    else
        fprintf(stderr, "[%u/%u] %s\n", progress->completed_step_count, progress->step_count,
                progress->last_message);
}
