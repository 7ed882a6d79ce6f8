/* Which compiler a configuration runs, and how to read its version. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* The names in one step that are `tool` or a variant of it, in their order. A variant has a
 * directory, a target prefix or a version suffix: /opt/bin/cc, arm-linux-cc, cc-19. Names inside a
 * longer argument, such as a shell command or CC=cc-19, count. The array owns them. */
GPtrArray *version_find_tool_names(const char *const *argv, const char *tool);

/* A copy of a version command in which `program` replaces each use of `tool`; nullptr if it has
 * none. */
json_t *version_replace_tool(const json_t *command, const char *tool, const char *program);

/* The first line of `output`, which may be empty. */
char *version_get_first_line(const char *output);

/* The first line of a version command's output. If that holds no number, the first line with a
 * dotted number follows it. */
char *version_parse(const char *output);
