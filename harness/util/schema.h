/* Validates JSON against the schemas of docs/schema, which are compiled into the program. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Validates `value` against docs/schema/`name`.schema.json. An error names `source_path`, the key
 * and the cause. */
bool schema_validate(const char *name, const json_t *value, const char *source_path,
                     GError **error);

/* Calls json_read and schema_validate. The caller owns the result. */
json_t *schema_read(const char *name, const char *path, GError **error);
