/* Heuristics that classify a name or a value as sensitive. */
#pragma once

#include <stddef.h>

/* The minimum size of a value that is redacted without a name or a syntax that marks it secret. A
 * shorter one would match ordinary words. */
constexpr size_t SENSITIVE_MIN_SIZE = 8;

/* Whether `name`, a variable, option, property or header, marks `value` as a secret. Booleans and
 * the values of names such as TOKEN_FILE or --no-password are not secrets. */
bool sensitive_is_secret(const char *name, const char *value);

/* Whether an environment variable identifies no user or machine: a standard one such as LANG, a
 * short number, a repetitive value, or a single system path. */
bool sensitive_is_public_variable(const char *name, const char *value);

/* Whether `value` looks generated: it has an alphanumeric run that is very long or mixes letters
 * with digits. In an absolute path the run must do both. */
bool sensitive_is_opaque(const char *value);

/* Whether `data` has so few distinct bytes that it also occurs as padding. */
bool sensitive_is_repetitive(const char *data, size_t size);
