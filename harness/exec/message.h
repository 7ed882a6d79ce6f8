/* The two messages between rcec and a supervisor. Both are the same executable, so the format is
 * internal, and has no version. */
#pragma once

#include "exec/step.h"

#include <stdio.h>
#include <sys/resource.h>

typedef struct {
    char *error;         /* why the supervisor could not run the steps; or nullptr */
    guint step_index;    /* of the last step that ran */
    StepResult step;     /* the result of that step */
    struct rusage usage; /* of the build's processes */
    BuildTrace trace;
} SupervisorResponse;

void supervisor_response_clear(SupervisorResponse *response);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SupervisorResponse, supervisor_response_clear)

/* Returns a new message with `start_ns` and the fields of `plan` that the supervisor needs. */
GString *message_encode_request(const BuildPlan *plan, int64_t start_ns);

/* Returns a new plan with those fields, or nullptr if `input` ends early. */
BuildPlan *message_decode_request(FILE *input, int64_t *start_ns);

/* Returns a new message. */
GString *message_encode_response(const SupervisorResponse *response);

/* Fills the zeroed `response`. Returns false, and leaves it zeroed, if `message` is incomplete. */
bool message_decode_response(const GString *message, SupervisorResponse *response);

/* Returns a digest that is equal for two plans whose supervisors would do the same. */
Sha256 plan_compute_digest(const BuildPlan *plan);
