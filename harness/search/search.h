/* The search for the causes of a difference. docs/search.md describes the method. */
#pragma once

#include "build/oracle.h"
#include "search/options.h"
#include "search/result.h"

typedef struct CauseSearch CauseSearch;

CauseSearch *cause_search_new(BuildOracle oracle, const SearchOptions *options);
void cause_search_free(CauseSearch *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CauseSearch, cause_search_free)

/* Finds every input by which a target's output departs from the reference's. It uses the builds
 * that the oracle has, and may be called again with other targets, which replaces the causes. After
 * an error, a cause that remains is confirmed only if the builds so far prove it. */
bool cause_search_run(CauseSearch *search, const InputAssignment *targets, size_t count,
                      GError **error);

/* It belongs to the search, and each run updates it. */
const SearchResult *cause_search_get_result(const CauseSearch *search);
