/* Describes the roots of a difference that suggest an input. */
#pragma once

#include "model/difference.h"

#define KIND_BIT(kind) (1U << (kind))

/* A root matches if it has one of `kinds`, or if its values match. A zeroed matcher matches none.
 * The patterns are regular expressions, in which <a> and <b> stand for the leading numbers of the
 * input's two values. */
typedef struct {
    unsigned kinds;        /* a set of KIND_BIT */
    RootKind pattern_kind; /* unless it is KIND_NONE, the patterns apply only to this kind */
    const char *pattern;   /* searched for in each of the root's two values */
    /* In place of `pattern`: the first matches all of the root's `a`, and the second the start of
     * its `b`. The second may refer to the groups of the first. */
    const char *a_pattern;
    const char *b_pattern;
} RootMatcher;

/* Whether any of `roots` matches. `a_value` and `b_value` describe the input in the two builds, and
 * may be nullptr. */
bool root_matcher_match_any(const RootMatcher *matcher, RootArray roots, const char *a_value,
                            const char *b_value);
