#include "util/error.h"
#include "util/scheduler.h"

constexpr int SLOT_COUNT = 3;
constexpr size_t CHILD_COUNT = 6;
constexpr size_t LEAF_DEPTH = 3;

typedef struct {
    gint running_count;
    gint oversubscription_count;
    gint leaf_count;
    gint failing_leaf_index;
} TaskCounters;

typedef struct {
    TaskCounters *counters;
    int depth;
} Node;

static void occupy_slot(TaskCounters *counters)
{
    if (g_atomic_int_add(&counters->running_count, 1) >= SLOT_COUNT)
        g_atomic_int_inc(&counters->oversubscription_count);
    g_usleep(100);
    g_atomic_int_add(&counters->running_count, -1);
}

static bool run_tree_node(Task *task, void *data, GError **error)
{
    const Node *node = data;
    occupy_slot(node->counters);
    task_sleep_until(task, g_get_monotonic_time() + 200);
    occupy_slot(node->counters);
    if (node->depth == LEAF_DEPTH)
        return g_atomic_int_add(&node->counters->leaf_count, 1) !=
                   node->counters->failing_leaf_index ||
               fail(error, "injected failure");
    Node child = {node->counters, node->depth + 1};
    Job jobs[CHILD_COUNT];
    for (size_t i = 0; i < CHILD_COUNT; i++)
        jobs[i] = (Job){run_tree_node, &child, (double)(i % 2)};
    return task_run_parallel(task, jobs, CHILD_COUNT, error);
}

static void test_nested_tasks_respect_slot_limit()
{
    TaskCounters counters = {.failing_leaf_index = -1};
    g_assert_true(scheduler_run(SLOT_COUNT, run_tree_node, &(Node){&counters, 0}, nullptr));
    g_assert_cmpint(counters.leaf_count, ==, (gint64)CHILD_COUNT * CHILD_COUNT * CHILD_COUNT);
    g_assert_cmpint(counters.oversubscription_count, ==, 0);
}

static void test_error_cancels_pending_jobs()
{
    for (unsigned slot_count = 1; slot_count <= SLOT_COUNT; slot_count++) {
        TaskCounters counters = {.failing_leaf_index = 0};
        g_autoptr(GError) error = nullptr;
        g_assert_false(scheduler_run(slot_count, run_tree_node, &(Node){&counters, 0}, &error));
        g_assert_cmpstr(error->message, ==, "injected failure");
        /* With more slots, all others may start while the failing thread waits for a core. */
        if (slot_count == 1)
            g_assert_cmpint(counters.leaf_count, <,
                            (gint64)CHILD_COUNT * CHILD_COUNT * CHILD_COUNT);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/scheduler/slots", test_nested_tasks_respect_slot_limit);
    g_test_add_func("/scheduler/error", test_error_cancels_pending_jobs);
    return g_test_run();
}
