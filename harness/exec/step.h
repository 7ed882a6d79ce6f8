/* One command of a build, as the supervisor starts it and waits for it. */
#pragma once

#include "exec/plan.h"
#include "trace/tracer.h"

typedef struct {
    int status;      /* from waitpid */
    int start_error; /* the errno of a command that could not be started, or 0 */
} StepResult;

/* Runs `argv`, one of the steps of `plan`. `tracer` may be nullptr. */
bool step_run(const BuildPlan *plan, GStrv argv, Tracer *tracer, StepResult *result,
              GError **error);

/* Runs the plan's setup commands, whose output and exit status are ignored. */
void step_run_setup(const BuildPlan *plan);
