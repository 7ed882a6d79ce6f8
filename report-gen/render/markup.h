#pragma once

#include <glib.h>

/* Appends arbitrary bytes, escaped for HTML and XML text and for quoted attribute values. */
void markup_append_text(GString *out, const char *text);

/* Like markup_append_text, but keeps newlines, and replaces tabs with spaces. */
void markup_append_lines(GString *out, const char *text);
