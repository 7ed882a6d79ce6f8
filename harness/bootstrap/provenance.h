/* Checks the provenance of the stages against the build traces. Identical stages prove nothing
 * unless each was built from the source by the previous stage, and the parents are independent. */
#pragma once

#include "bootstrap/chain.h"

/* Adds to `doubts` each reason why the stages of `chain` may not have been built as the recipe
 * states. The texts are not redacted yet. Equal reasons of several chains are merged. */
void provenance_check_chain(InconclusiveReasonArray *doubts, const Chain *chain,
                            const GPtrArray *chains);

/* Adds or merges one such reason. `chain` is nullptr if it applies to all chains. */
[[gnu::format(printf, 4, 5)]]
void provenance_add_inconclusive_reason(InconclusiveReasonArray *doubts, const Chain *chain,
                                        const char *kind, const char *format, ...);

/* Returns a clause that explains why two chains that reached stage 2 may have started from the same
 * compiler; or nullptr. The caller frees it. */
char *provenance_find_common_origin(const Chain *a, const Chain *b);

/* Returns the sorted paths of the host programs that every chain executed. The caller clears the
 * array. */
StringArray provenance_list_shared_programs(const GPtrArray *chains);
