/* Placeholders in a toolchain file: $NAME or ${NAME} with an upper-case name. "$$" is one dollar
 * sign, and any other dollar sign stays. */
#pragma once

#include <glib.h>

typedef struct json_t json_t;

typedef enum {
    TOKEN_TEXT,           /* up to the next token of another kind */
    TOKEN_ESCAPED_DOLLAR, /* "$$" */
    TOKEN_PLACEHOLDER,
} TemplateTokenKind;

/* Advances *cursor, which must not be at the end of its string, past one token. */
TemplateTokenKind template_read_token(const char **cursor);

/* `values` maps each name to a string, or to an array of strings. An unknown name is an error. */
char *template_expand(const char *text, const json_t *values, GError **error);

/* Expands each element of the array `templates` into an argv. An element that is exactly an array's
 * placeholder becomes that array's elements; inside a longer string they are joined by spaces and
 * quoted for a shell. */
GStrv template_expand_argv(const json_t *templates, const json_t *values, GError **error);

/* Whether `text`, or a string anywhere in `json`, uses the placeholder. */
bool template_text_uses(const char *text, const char *name);
bool template_uses(const json_t *json, const char *name);

/* Validates the placeholders of every string in `json`. An error starts with `key`. */
bool template_check(const json_t *json, const char *key, const json_t *values, GError **error);
