/* What an import knows about compiler drivers and launchers: the data of driver_rules.json. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* The member of that name. It lives as long as the process. */
const json_t *rules_get(const char *key);

/* Whether `text` matches a glob of the list `key`. A star does not match a slash. */
bool rules_match(const char *key, const char *text);

/* The same for the last component of `path`. */
bool rules_match_basename(const char *key, const char *path);

/* What follows the prefix of the list `key` with which `argument` starts; nullptr if none does. */
const char *rules_skip_prefix(const char *key, const char *argument);

/* The length of the "dropped" sequence with which the nullptr-terminated `argv` starts, or 0. */
size_t rules_count_dropped(char *const *argv);
