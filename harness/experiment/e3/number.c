#include "experiment/e3/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef union {
    float value;
    uint32_t bits;
} Binary32;

typedef union {
    double value;
    uint64_t bits;
} Binary64;

const NumberType *number_find_type(const char *name)
{
    static const NumberType types[] = {
        {"binary32", sizeof(float), FLT_MANT_DIG, FLT_TRUE_MIN, FLT_MIN, FLT_MAX},
        {"binary64", sizeof(double), DBL_MANT_DIG, DBL_TRUE_MIN, DBL_MIN, DBL_MAX},
        {"int64", sizeof(int64_t), 0, 0, 0, 0x1p63},
    };
    size_t i = 0;
    while (strcmp(types[i].name, name) != 0)
        i++;
    return &types[i];
}

bool number_is_binary32(const NumberType *type)
{
    return type->size == sizeof(float);
}

double number_to_double(const NumberType *type, NumberBits bits)
{
    if (type->precision == 0)
        return (double)(int64_t)bits;
    return number_is_binary32(type) ? (Binary32){.bits = (uint32_t)bits}.value
                                    : (Binary64){.bits = bits}.value;
}

NumberBits number_from_double(const NumberType *type, double value)
{
    if (type->precision == 0)
        return (NumberBits)(int64_t)value;
    return number_is_binary32(type) ? (Binary32){(float)value}.bits : (Binary64){value}.bits;
}

int64_t number_get_ordinal(const NumberType *type, NumberBits bits)
{
    const NumberBits sign_mask = UINT64_C(1) << (8 * type->size - 1);
    return type->precision > 0 && (bits & sign_mask) ? -(int64_t)(bits ^ sign_mask) : (int64_t)bits;
}

bool number_is_special(const NumberType *type, NumberBits bits)
{
    const double magnitude = fabs(number_to_double(type, bits));
    return type->precision > 0 && !(magnitude > type->min_normal && magnitude < type->max_finite);
}

char *number_format(const NumberType *type, NumberBits bits)
{
    if (type->precision == 0)
        return g_strdup_printf("%" PRId64, (int64_t)bits);
    if (isnan(number_to_double(type, bits)))
        return g_strdup_printf("nan(0x%" PRIx64 ")", bits);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup(g_ascii_formatd(text, sizeof text, number_is_binary32(type) ? "%.9g" : "%.17g",
                                    number_to_double(type, bits)));
}

GArray *numbers_from_bytes(const NumberType *type, GBytes *bytes)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(NumberBits));
    for (size_t offset = 0; offset + type->size <= size; offset += type->size) {
        uint32_t bits32 = 0;
        NumberBits bits = 0;
        memcpy(number_is_binary32(type) ? (void *)&bits32 : &bits, data + offset, type->size);
        bits |= bits32;
        g_array_append_val(numbers, bits);
    }
    return numbers;
}

GBytes *numbers_to_bytes(const NumberType *type, const GArray *numbers)
{
    char *data = g_malloc_n(numbers->len, type->size);
    for (guint i = 0; i < numbers->len; i++) {
        const uint32_t bits32 = (uint32_t)numbers_get_data(numbers)[i];
        memcpy(data + i * type->size,
               number_is_binary32(type) ? (const void *)&bits32 : &numbers_get_data(numbers)[i],
               type->size);
    }
    return g_bytes_new_take(data, numbers->len * type->size);
}
