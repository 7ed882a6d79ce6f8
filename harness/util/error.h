/* Errors. A message names the file, the cause and, where there is one, the next step. */
#pragma once

#include <glib.h>

#define RCEC_ERROR g_quark_from_static_string("rcec")

/* Sets *error to the formatted message. Returns false, so that `return fail(...)` works. */
[[gnu::format(printf, 2, 3)]]
bool fail(GError **error, const char *format, ...);

/* Like fail, but appends ": " and strerror(errno), and uses errno as the error code. */
[[gnu::format(printf, 2, 3)]]
bool fail_errno(GError **error, const char *format, ...);
