/* Expands one configuration of a toolchain file over its "compilers" and "flag_sets". */
#pragma once

#include <glib.h>
#include <jansson.h>

/* The most rows to which one configuration may expand. */
constexpr size_t MAX_VARIANT_ROWS = 1000;

/* Fails if the configuration expands to too many rows, or to a name that is too long. */
bool variant_check_limits(const json_t *configuration, GError **error);

/* Fails if the configuration has "flag_sets", and a build would not use $FLAGS. */
bool variant_check_flags(const json_t *configuration, GError **error);

/* A toolchain file that has only this configuration, as it would be written for one element of its
 * "compilers". Fails if the builds would not run that compiler. The caller owns the result. */
json_t *variant_apply_compiler(const json_t *toolchain, const json_t *configuration,
                               const json_t *compiler, GError **error);

/* Appends the configuration to `rows`, or a copy of it for each of its flag sets. */
void variant_append_rows(json_t *rows, json_t *configuration);
