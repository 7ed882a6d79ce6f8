/* Builds a POSIX shell command that is one line of printable text, whatever bytes its arguments
 * contain. Records and renderers therefore leave it unchanged, and it can be pasted. */
#pragma once

#include <glib.h>

/* Appends `size` bytes, without NULs, to the current word of `line`, quoted as needed. */
void shell_append_literal(GString *line, const char *data, size_t size);

/* Frees `line` and returns its text, after any assignment that its quoting needs. */
char *shell_finish_line(GString *line);
