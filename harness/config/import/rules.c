#include "config/import/rules.h"

#include "util/embedded.h"

#include <fnmatch.h>
#include <string.h>

static void *load_rules(void *)
{
    return embedded_load_json("driver_rules");
}

const json_t *rules_get(const char *key)
{
    static GOnce loaded = G_ONCE_INIT;
    return json_object_get(g_once(&loaded, load_rules, nullptr), key);
}

static const char *get_element(const json_t *array, size_t index)
{
    return json_string_value(json_array_get(array, index));
}

bool rules_match(const char *key, const char *text)
{
    const json_t *globs = rules_get(key);
    for (size_t i = 0; i < json_array_size(globs); i++)
        if (fnmatch(get_element(globs, i), text, FNM_EXTMATCH | FNM_PATHNAME) == 0)
            return true;
    return false;
}

bool rules_match_basename(const char *key, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return rules_match(key, name);
}

const char *rules_skip_prefix(const char *key, const char *argument)
{
    const json_t *prefixes = rules_get(key);
    for (size_t i = 0; i < json_array_size(prefixes); i++)
        if (g_str_has_prefix(argument, get_element(prefixes, i)))
            return argument + strlen(get_element(prefixes, i));
    return nullptr;
}

size_t rules_count_dropped(char *const *argv)
{
    size_t i;
    const json_t *sequence;
    json_array_foreach (rules_get("dropped"), i, sequence) {
        size_t length = 0;
        while (length < json_array_size(sequence) && argv[length] &&
               fnmatch(get_element(sequence, length), argv[length], FNM_EXTMATCH) == 0)
            length++;
        if (length == json_array_size(sequence))
            return length;
    }
    return 0;
}
