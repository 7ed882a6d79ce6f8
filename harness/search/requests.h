/* How the search asks its oracle for builds, and what it does when they fail or disagree. */
#pragma once

#include "search/state.h"

typedef struct {
    InputAssignment assignment;
    guint build_count; /* of successful builds, those already made included */
} BuildRequest;

/* Builds until each request is met. It returns STEP_RESTART if builds of one assignment show new
 * noise, or once it has looked for the input that makes one fail. */
StepStatus requests_ensure(CauseSearch *search, const BuildRequest *requests, size_t count);
StepStatus requests_ensure_one(CauseSearch *search, const InputAssignment *assignment,
                               guint build_count);

/* How many builds requests_ensure would make, if the assignments are all different. */
guint requests_count_missing(const CauseSearch *search, const BuildRequest *requests, size_t count);

/* Makes one more build of each assignment, whatever it gives. It never returns STEP_RESTART. */
StepStatus requests_build(CauseSearch *search, const InputAssignment *assignments, size_t count);

/* A pipeline may hide that a variation made a download fail. If the cause is of that kind, this
 * marks each such build as failed, and returns STEP_RESTART. */
StepStatus requests_reject_failed_download(CauseSearch *search, const Cause *cause);
