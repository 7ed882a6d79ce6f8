/* The rounds of a check, which are the builds that vary every input, and their number. */
#pragma once

#include "check/request.h"
#include "search/search.h"

/* Return the assignment of the reference, and of `round` counted from 1, as restricted by
 * `request`. */
InputAssignment rounds_get_reference(const HostCapabilities *host, const CheckRequest *request);
InputAssignment rounds_get_target(const HostCapabilities *host, const CheckRequest *request,
                                  unsigned round);

/* Runs `search`, which has that `oracle` and `options`, on the rounds that --repeat requests; by
 * default, on as many as fit a time budget. */
bool rounds_run_search(CauseSearch *search, const BuildOracle *oracle, const SearchOptions *options,
                       const CheckRequest *request, GError **error);
