#include "util/embedded.h"

#include <glib.h>

const char *embedded_get_text(const char *name)
{
    for (size_t i = 0; embedded_texts[i][0]; i++)
        if (g_str_equal(embedded_texts[i][0], name))
            return embedded_texts[i][1];
    return nullptr;
}

json_t *embedded_load_json(const char *name)
{
    g_autofree char *file_name = g_strconcat(name, ".json", nullptr);
    const char *text = embedded_get_text(file_name);
    return text ? json_loads(text, 0, nullptr) : nullptr;
}
