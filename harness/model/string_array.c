#include "model/model.h"
#include "util/redactor.h"
#include "util/text.h"

#include <stdlib.h>

StringArray string_array_borrow(const char *const *strings)
{
    return (StringArray){(const char **)strings, strings ? g_strv_length((GStrv)strings) : 0};
}

bool string_array_contains(StringArray array, const char *text)
{
    return text && array.count > 0 && g_strv_contains(array.items, text);
}

void string_array_add_unique(StringArray *array, const char *text)
{
    if (!string_array_contains(*array, text))
        ARRAY_APPEND(array, text);
}

void string_array_take(StringArray *array, char *text)
{
    ARRAY_APPEND(array, text);
    g_free(text);
}

void string_array_redact(StringArray *array, const Redactor *redactor)
{
    for (size_t i = 0; i < array->count; i++) {
        g_autofree char *original = (char *)array->items[i];
        array->items[i] = redact_escaped_text(redactor, original, false);
    }
}

void string_array_sort(StringArray *array)
{
    if (array->count > 0)
        qsort((void *)array->items, array->count, sizeof *array->items, text_compare_elements);
}

char *string_array_join(StringArray array, const char *separator)
{
    return array.count > 0 ? g_strjoinv(separator, (GStrv)array.items) : g_strdup("");
}
