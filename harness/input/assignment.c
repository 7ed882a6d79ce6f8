#include "input/assignment.h"

#include "util/error.h"

#include <string.h>

#define PINNING_NAME "pinned"

constexpr int MAX_SEED_LEVEL = 1'000'000;

bool assignment_equal(const InputAssignment *a, const InputAssignment *b)
{
    return a->pinning == b->pinning && memcmp(a->levels, b->levels, sizeof a->levels) == 0;
}

bool assignment_is_input_repeatable(const InputAssignment *assignment, InputId id)
{
    return assignment->levels[id] <= LEVEL_HELD ||
           assignment->levels[id] != inputs[id]->unrepeatable_level;
}

bool assignment_is_repeatable(const InputAssignment *assignment)
{
    for (InputId id = 0; id < INPUT_COUNT; id++)
        if (!assignment_is_input_repeatable(assignment, id))
            return false;
    return true;
}

InputId assignment_get_prerequisite(const InputAssignment *assignment, InputId id)
{
    const InputId prerequisite = inputs[id]->prerequisite.input;
    return assignment->levels[id] > LEVEL_HELD &&
                   assignment->levels[id] == inputs[id]->prerequisite.level &&
                   assignment->levels[prerequisite] > LEVEL_HELD &&
                   assignment_is_input_repeatable(assignment, prerequisite)
               ? prerequisite
               : INPUT_COUNT;
}

char *assignment_format(const InputAssignment *assignment)
{
    GString *text = g_string_new(nullptr);
    if (assignment->pinning != PINNING_NONE)
        g_string_printf(text, PINNING_NAME "=%d", assignment->pinning);
    for (InputId id = 0; id < INPUT_COUNT; id++)
        if (assignment->levels[id] > LEVEL_HELD)
            g_string_append_printf(text, "%s%s=%d", text->len ? "," : "", inputs[id]->name,
                                   assignment->levels[id]);
    return g_string_free(g_string_append(text, text->len ? "" : "held"), FALSE);
}

bool assignment_parse(InputAssignment *assignment, const char *text, GError **error)
{
    g_auto(GStrv) items = g_strsplit(strcmp(text, "held") == 0 ? "" : text, ",", -1);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, "=", 2);
        const bool is_pinning = g_strcmp0(parts[0], PINNING_NAME) == 0;
        InputId id;
        if (!is_pinning && !input_find(parts[0] ? parts[0] : "", &id, error))
            return false;
        const InputLevel max_level = is_pinning              ? PINNING_COUNT - 1
                                     : inputs[id]->is_seeded ? MAX_SEED_LEVEL
                                                             : inputs[id]->max_level;
        gint64 level = 1;
        if (parts[1] && !g_ascii_string_to_signed(parts[1], 10, 0, max_level, &level, nullptr))
            return fail(error, "in '%s', the level must be from 0 to %d", *item, max_level);
        if (is_pinning)
            assignment->pinning = (Pinning)level;
        else
            assignment->levels[id] = (InputLevel)level;
    }
    return true;
}
