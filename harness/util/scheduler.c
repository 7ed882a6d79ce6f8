#include "util/scheduler.h"

#include "util/interrupt.h"

struct Scheduler {
    GMutex lock;
    unsigned slot_count;
    unsigned free_slot_count;
    guint64 created_task_count;
    GSequence *queue; /* of Task waiting for a slot, highest priority first */
    GError *error;
};

struct Task {
    Scheduler *scheduler;
    Task *parent;
    Job job;
    guint64 id;
    GThread *thread; /* created when the task first gets a slot */
    GCond slot_granted;
    bool is_started;
    bool has_slot;
    size_t pending_child_count;
};

/* At equal priority, started tasks come first, and then the children of the oldest parent, so that
 * work in progress finishes before new work starts. */
static int compare_by_priority(const void *left, const void *right, void *)
{
    const Task *a = left;
    const Task *b = right;
    if (a->job.priority != b->job.priority)
        return a->job.priority > b->job.priority ? -1 : 1;
    if (a->is_started != b->is_started)
        return a->is_started ? -1 : 1;
    const guint64 a_group = a->parent && a->parent->parent ? a->parent->id : a->id;
    const guint64 b_group = b->parent && b->parent->parent ? b->parent->id : b->id;
    if (a_group != b_group)
        return a_group < b_group ? -1 : 1;
    return a->id < b->id ? -1 : 1;
}

static void *run_task_thread(void *data);

/* The caller must hold `scheduler->lock` for the functions from here to wait_for_slot. */
static void assign_free_slots(Scheduler *scheduler)
{
    while (scheduler->free_slot_count > 0 && !g_sequence_is_empty(scheduler->queue)) {
        GSequenceIter *first = g_sequence_get_begin_iter(scheduler->queue);
        Task *task = g_sequence_get(first);
        g_sequence_remove(first);
        scheduler->free_slot_count--;
        task->has_slot = true;
        if (task->is_started) {
            g_cond_signal(&task->slot_granted);
        } else {
            task->is_started = true;
            task->thread = g_thread_new("task", run_task_thread, task);
        }
    }
}

static void request_slot(Task *task)
{
    g_sequence_insert_sorted(task->scheduler->queue, task, compare_by_priority, nullptr);
}

static void release_slot(Task *task)
{
    task->has_slot = false;
    task->scheduler->free_slot_count++;
    assign_free_slots(task->scheduler);
}

static void wait_for_slot(Task *task)
{
    while (!task->has_slot)
        g_cond_wait(&task->slot_granted, &task->scheduler->lock);
}

static void *run_task_thread(void *data)
{
    Task *task = data;
    Scheduler *scheduler = task->scheduler;
    g_mutex_lock(&scheduler->lock);
    const bool should_run = !scheduler->error;
    g_mutex_unlock(&scheduler->lock);

    g_autoptr(GError) error = nullptr;
    if (should_run && interrupt_check(&error))
        task->job.function(task, task->job.data, &error);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scheduler->lock);
    if (!scheduler->error)
        scheduler->error = g_steal_pointer(&error);
    if (--task->parent->pending_child_count == 0)
        request_slot(task->parent);
    /* This thread does not access `task` after it unlocks, so it needs no join. */
    g_thread_unref(task->thread);
    release_slot(task);
    return nullptr;
}

bool task_run_parallel(Task *task, const Job *jobs, size_t count, GError **error)
{
    Scheduler *scheduler = task->scheduler;
    g_autofree Task *children = g_new0(Task, count);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scheduler->lock);
    task->pending_child_count = count;
    for (size_t i = 0; i < count; i++) {
        children[i] = (Task){scheduler, task, jobs[i], .id = ++scheduler->created_task_count};
        children[i].job.priority += task->job.priority;
        g_cond_init(&children[i].slot_granted);
        request_slot(&children[i]);
    }
    if (count > 0) {
        release_slot(task);
        wait_for_slot(task);
    }
    for (size_t i = 0; i < count; i++)
        g_cond_clear(&children[i].slot_granted);
    if (scheduler->error)
        g_propagate_error(error, g_error_copy(scheduler->error));
    return !scheduler->error;
}

bool task_run_jobs(Task *task, const Job *jobs, size_t count, bool is_sequential, GError **error)
{
    const size_t batch_size = is_sequential ? 1 : count;
    for (size_t start = 0; start < count; start += batch_size)
        if (!task_run_parallel(task, jobs + start, batch_size, error))
            return false;
    return true;
}

void task_sleep_until(Task *task, gint64 deadline)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&task->scheduler->lock);
    release_slot(task);
    while (g_get_monotonic_time() < deadline)
        g_cond_wait_until(&task->slot_granted, &task->scheduler->lock, deadline);
    request_slot(task);
    assign_free_slots(task->scheduler);
    wait_for_slot(task);
}

unsigned task_get_slot_count(const Task *task)
{
    return task->scheduler->slot_count;
}

bool scheduler_run(unsigned slot_count, TaskFunction *function, void *data, GError **error)
{
    g_autoptr(GSequence) queue = g_sequence_new(nullptr);
    Scheduler scheduler = {
        .slot_count = slot_count, .free_slot_count = slot_count - 1, .queue = queue};
    Task root = {.scheduler = &scheduler, .is_started = true, .has_slot = true};
    g_mutex_init(&scheduler.lock);
    g_cond_init(&root.slot_granted);
    const bool is_ok = function(&root, data, error);
    g_cond_clear(&root.slot_granted);
    g_mutex_clear(&scheduler.lock);
    g_clear_error(&scheduler.error);
    return is_ok;
}
