/* The inputs and results of kernels. Each is stored as its bit pattern, so that no conversion
 * changes the sign or the payload of a NaN. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef uint64_t NumberBits;

typedef struct {
    const char *name;
    size_t size;
    int precision; /* in bits; 0 for an integer */
    double min_subnormal;
    double min_normal;
    double max_finite;
} NumberType;

/* `name` must be valid; the kernel schema ensures that. */
const NumberType *number_find_type(const char *name);

bool number_is_binary32(const NumberType *type);

double number_to_double(const NumberType *type, NumberBits bits);

/* Rounds `value` to nearest for a floating-point `type`, and truncates it for an integer `type`. */
NumberBits number_from_double(const NumberType *type, double value);

/* Returns the signed index of `bits` in the ordered values of `type`. Both zeros have index 0.
 * `bits` must not be a NaN. */
int64_t number_get_ordinal(const NumberType *type, NumberBits bits);

/* Whether `bits` is a zero, a subnormal, an infinity, a NaN, or has the magnitude `min_normal` or
 * `max_finite`. */
bool number_is_special(const NumberType *type, NumberBits bits);

/* Returns text that preserves the bit pattern: "0.1", "-0", "inf", or "nan(0x7fc00000)". The caller
 * frees it. */
char *number_format(const NumberType *type, NumberBits bits);

/* Convert between an array of NumberBits and the file format: packed, in native byte order. The
 * caller owns the result. */
GArray *numbers_from_bytes(const NumberType *type, GBytes *bytes);
GBytes *numbers_to_bytes(const NumberType *type, const GArray *numbers);

/* Returns the elements of an array of NumberBits. */
static inline const NumberBits *numbers_get_data(const GArray *numbers)
{
    return (const NumberBits *)numbers->data;
}
