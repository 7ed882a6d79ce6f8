/* Records are published, so secrets and values that identify this machine or its user are replaced
 * by placeholders. The section "Text" of docs/records.md states the rules. The caller owns every
 * result. */
#pragma once

#include <glib.h>
#include <jansson.h>

typedef struct Redactor Redactor;

/* Returns a redactor for the home directory ("~"), the host name, the user name, the values of
 * environment variables ("$NAME"), and the credentials inside those values ("$SECRET"). */
Redactor *redactor_new();

/* Returns a redactor that inherits the rules of `parent`, which must outlive it. */
Redactor *redactor_new_child(const Redactor *parent);

void redactor_free(Redactor *redactor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Redactor, redactor_free)

/* Adds a rule that replaces `value` with `placeholder`. If several rules match at one offset, the
 * longest wins, and then the most recently added. */
void redactor_add_rule(Redactor *redactor, const char *value, const char *placeholder);

/* Like redactor_add_rule, but a short `value` matches only as a whole word. */
void redactor_add_word(Redactor *redactor, const char *value, const char *placeholder);

/* Replaces `secret`, also percent-encoded, with "$SECRET". */
void redactor_add_secret(Redactor *redactor, const char *secret);

/* Adds a rule for each credential in `text`, such as a URL or an HTTP header. */
void redactor_add_credentials(Redactor *redactor, const char *text);

/* Adds a rule for each credential in `argv`. Disables the rules of the non-secret variables whose
 * values occur in `argv`, since redact_command prints those. */
void redactor_add_command(Redactor *redactor, const char *const *argv);

/* Declares an artifact's name or pattern. Text that equals `name` is redacted as by redact_name,
 * and the rules of the non-secret variables whose values it contains are disabled. */
void redactor_add_public_name(Redactor *redactor, const char *name);

/* Applies every rule to `data`, replaces every credential, and escapes with text_escape. */
char *redact_bytes(const Redactor *redactor, const void *data, size_t size);

/* Like redact_bytes, for a string. */
char *redact_text(const Redactor *redactor, const char *text);

/* Like redact_bytes, for a substring of a longer text: a truncated value at either end is also
 * replaced. */
char *redact_excerpt(const Redactor *redactor, const void *data, size_t size);

/* Like redact_bytes, for an artifact's name: replaces only secrets and private directories. */
char *redact_name(const Redactor *redactor, const char *name);

/* Like redact_excerpt, for a hex dump: replaces only long hexadecimal values. */
char *redact_hex_dump(const Redactor *redactor, const char *digits);

/* Like redact_bytes or redact_excerpt, for a result of text_escape, such as a string of the model.
 * Returns nullptr for nullptr. */
char *redact_escaped_text(const Redactor *redactor, const char *text, bool is_excerpt);

/* Redacts each string in `value` recursively, in place. */
void redact_json(const Redactor *redactor, json_t *value);

/* Returns `argv`, redacted. An option may mark the next argument as a secret. */
GStrv redact_argv(const Redactor *redactor, const char *const *argv);

/* Returns one printable line that a POSIX shell in the current directory expands to `argv`. Each
 * secret becomes a reference to the environment variable that has its value, or else to
 * RCEC_SECRET_<n>; the shell fails if that variable is unset. */
char *redact_command(const Redactor *redactor, const char *const *argv);
