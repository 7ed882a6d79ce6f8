/* An assignment of a level to each input: all that distinguishes two builds of one target. */
#pragma once

#include "input/input.h"

typedef struct {
    InputLevel levels[INPUT_COUNT];
    Pinning pinning;
} InputAssignment;

bool assignment_equal(const InputAssignment *a, const InputAssignment *b);

/* Whether two builds with `assignment` get the same value of input `id`, or of all inputs. A free
 * input counts as repeatable: its effects are treated as noise. */
bool assignment_is_input_repeatable(const InputAssignment *assignment, InputId id);
bool assignment_is_repeatable(const InputAssignment *assignment);

/* Returns the input that `assignment` varies and that the level of `id` needs for its full effect;
 * or INPUT_COUNT. */
InputId assignment_get_prerequisite(const InputAssignment *assignment, InputId id);

/* Formats the variations as "clock=1,umask=2" or "pinned=1,clock=1", or as "held" if there are
 * none. The caller frees the result. */
char *assignment_format(const InputAssignment *assignment);

/* Sets the levels that `text` lists in that format, and leaves the others unchanged. */
bool assignment_parse(InputAssignment *assignment, const char *text, GError **error);
