/* Runs blocking tasks on a fixed number of slots, highest priority first. A task that waits
 * releases its slot to other tasks. */
#pragma once

#include <glib.h>

typedef struct Scheduler Scheduler;

/* The handle with which a running task sleeps or starts child tasks. */
typedef struct Task Task;

typedef bool TaskFunction(Task *task, void *data, GError **error);

typedef struct {
    TaskFunction *function;
    void *data;
    double priority; /* relative to the priority of the parent task */
} Job;

/* Runs `function` as the root task on the calling thread, and returns its result. */
bool scheduler_run(unsigned slot_count, TaskFunction *function, void *data, GError **error);

/* Runs `jobs` in parallel and waits for all of them. After the first error in any task of the
 * scheduler, no further job starts, and each call returns that error. */
bool task_run_parallel(Task *task, const Job *jobs, size_t count, GError **error);

/* Like task_run_parallel, but runs the jobs one at a time, in order, if `is_sequential`. */
bool task_run_jobs(Task *task, const Job *jobs, size_t count, bool is_sequential, GError **error);

/* Releases the slot until g_get_monotonic_time() reaches `deadline`, then reacquires one. */
void task_sleep_until(Task *task, gint64 deadline);

unsigned task_get_slot_count(const Task *task);
