/* Progress on stderr: one updating line with the estimated remaining time on a terminal, else one
 * line for each step. Thread-safe. */
#pragma once

#include <glib.h>

typedef struct Progress Progress;

Progress *progress_new();
void progress_free(Progress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Progress, progress_free)

/* Adds a step to the total. `cost` may have any unit; the estimate uses only ratios. */
void progress_add_step(Progress *progress, double cost);

/* Reports the completion of a step that was added with `cost`. */
[[gnu::format(printf, 3, 4)]]
void progress_complete_step(Progress *progress, double cost, const char *format, ...);
