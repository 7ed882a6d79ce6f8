/* Finds credentials by their syntax: user information in URLs, secret options and assignments,
 * authorization headers, and tokens with a well-known prefix. */
#pragma once

#include <glib.h>

/* The half-open range of byte offsets [start, end). */
typedef struct {
    size_t start;
    size_t end;
} CredentialSpan;

typedef enum {
    CREDENTIALS_IN_OUTPUT,  /* a log or an artifact, in which "token: x" is ordinary text */
    CREDENTIALS_IN_EXCERPT, /* like output, but may be truncated inside a URL */
    CREDENTIALS_IN_COMMAND, /* shell code or a configuration value */
} CredentialContext;

/* Returns an array of CredentialSpan, sorted by `start`. Spans may overlap. The caller owns it. */
GArray *credentials_find(const char *text, size_t size, CredentialContext context);

/* Like credentials_find, for argv[index], which the preceding arguments may mark as a secret. */
GArray *credentials_find_in_argument(const char *const *argv, size_t index);

/* Appends to `secrets` each secret in `text` and in `argv`, as strings that the array must free. A
 * secret is also appended unquoted, percent-decoded, and in the Base64 of Basic authentication. */
void credentials_extract(GPtrArray *secrets, const char *text);
void credentials_extract_from_argv(GPtrArray *secrets, const char *const *argv);
