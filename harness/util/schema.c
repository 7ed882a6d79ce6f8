/* Implements only the keywords that docs/schema uses; a test enforces that list. */
#include "util/schema.h"

#include "util/embedded.h"
#include "util/error.h"
#include "util/json.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

/* A schema with its keywords looked up once, since a large record applies each schema many
 * times. */
typedef struct CompiledSchema CompiledSchema;
struct CompiledSchema {
    const json_t *schema;
    uint32_t type_mask; /* a bit for each allowed json_type */
    const json_t *enum_values;
    const json_t *required;
    GRegex *pattern;
    double minimum;
    double maximum;
    bool is_closed;         /* "additionalProperties" is false */
    GHashTable *properties; /* key to CompiledSchema */
    const CompiledSchema *additional_properties;
    const CompiledSchema *property_names;
    const CompiledSchema *items;
};

typedef struct {
    const json_t *definitions;
    GHashTable *cache; /* json_t schema to CompiledSchema */
    GString *key_path; /* of the invalid value; built as the recursion unwinds */
    GError **error;
} Validator;

static void free_compiled_schema(void *data)
{
    CompiledSchema *compiled = data;
    g_clear_pointer(&compiled->pattern, g_regex_unref);
    g_hash_table_unref(compiled->properties);
    g_free(compiled);
}

static uint32_t get_type_mask(const json_t *type)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "object",   [JSON_ARRAY] = "array", [JSON_STRING] = "string",
        [JSON_INTEGER] = "integer", [JSON_REAL] = "number", [JSON_TRUE] = "boolean",
        [JSON_FALSE] = "boolean",   [JSON_NULL] = "null",
    };
    uint32_t type_mask = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (!type || json_array_contains_string(type, names[i]) ||
            g_strcmp0(json_string_value(type), names[i]) == 0)
            type_mask |= 1U << i;
    return type_mask & 1U << JSON_REAL ? type_mask | 1U << JSON_INTEGER : type_mask;
}

static double get_bound(const json_t *schema, const char *keyword, double default_value)
{
    const json_t *bound = json_object_get(schema, keyword);
    return bound ? json_number_value(bound) : default_value;
}

/* Returns the cached or newly compiled `schema`. A result of nullptr accepts any value. */
static const CompiledSchema *compile_schema(Validator *validator, const json_t *schema)
{
    const char *reference = json_get_string(schema, "$ref");
    if (reference)
        return compile_schema(validator,
                              json_object_get(validator->definitions, strrchr(reference, '/') + 1));
    CompiledSchema *compiled = g_hash_table_lookup(validator->cache, schema);
    if (compiled || !json_is_object(schema))
        return compiled;
    const char *pattern = json_get_string(schema, "pattern");
    const json_t *additional_properties = json_object_get(schema, "additionalProperties");
    compiled = g_new(CompiledSchema, 1);
    *compiled = (CompiledSchema){
        schema,
        get_type_mask(json_object_get(schema, "type")),
        json_object_get(schema, "enum"),
        json_object_get(schema, "required"),
        pattern ? g_regex_new(pattern, G_REGEX_DOLLAR_ENDONLY | G_REGEX_OPTIMIZE, 0, nullptr)
                : nullptr,
        get_bound(schema, "minimum", -INFINITY),
        get_bound(schema, "maximum", INFINITY),
        json_is_false(additional_properties),
        .properties = g_hash_table_new(g_str_hash, g_str_equal)};
    g_hash_table_insert(validator->cache, (json_t *)schema, compiled);
    compiled->additional_properties = compile_schema(validator, additional_properties);
    compiled->property_names = compile_schema(validator, json_object_get(schema, "propertyNames"));
    compiled->items = compile_schema(validator, json_object_get(schema, "items"));
    const char *key;
    const json_t *member;
    json_object_foreach (json_object_get(schema, "properties"), key, member)
        g_hash_table_insert(compiled->properties, (char *)key,
                            (CompiledSchema *)compile_schema(validator, member));
    return compiled;
}

static bool validate_value(Validator *validator, const CompiledSchema *compiled,
                           const json_t *value);

static bool fail_wrong_type(Validator *validator, const json_t *type)
{
    const char *type_name = json_string_value(json_is_array(type) ? json_array_get(type, 0) : type);
    return fail(validator->error, "must be %s %s", strchr("aeiou", *type_name) ? "an" : "a",
                type_name);
}

static bool validate_enum(Validator *validator, const json_t *enum_values, const json_t *value)
{
    if (!enum_values || json_array_contains(enum_values, value))
        return true;
    g_autofree char *joined = json_format_line(enum_values);
    return fail(validator->error, "must be one of %s", joined);
}

static bool validate_pattern(Validator *validator, const CompiledSchema *compiled, const char *text)
{
    return !compiled->pattern || g_regex_match(compiled->pattern, text, 0, nullptr) ||
           fail(validator->error, "\"%s\" is not %s", text,
                json_get_string(compiled->schema, "title"));
}

static bool validate_range(Validator *validator, const CompiledSchema *compiled, double number)
{
    if (number < compiled->minimum)
        return fail(validator->error, "must be at least %g", compiled->minimum);
    return number <= compiled->maximum ||
           fail(validator->error, "must be at most %g", compiled->maximum);
}

static bool validate_array(Validator *validator, const CompiledSchema *compiled,
                           const json_t *array)
{
    if (json_array_size(array) == 0 && json_get_integer(compiled->schema, "minItems") > 0)
        return fail(validator->error, "must not be empty");
    for (size_t i = 0; compiled->items && i < json_array_size(array); i++) {
        if (validate_value(validator, compiled->items, json_array_get(array, i)))
            continue;
        g_autofree char *index = g_strdup_printf("[%zu]", i);
        g_string_prepend(validator->key_path, index);
        return false;
    }
    return true;
}

static bool fail_unknown_key(Validator *validator, const char *key, const json_t *properties)
{
    g_autoptr(GPtrArray) known_keys = json_get_sorted_keys(properties);
    g_autofree char *joined = text_join(known_keys, ", ");
    g_autofree char *suggestion = text_suggest_name(key, known_keys);
    return fail(validator->error, "unknown key; the keys here are %s.%s", joined, suggestion);
}

static bool validate_member(Validator *validator, const CompiledSchema *compiled, const char *key,
                            const json_t *value)
{
    const CompiledSchema *member_schema = g_hash_table_lookup(compiled->properties, key);
    if (!member_schema && compiled->is_closed)
        return fail_unknown_key(validator, key, json_object_get(compiled->schema, "properties"));
    g_autoptr(json_t) name = compiled->property_names ? json_string(key) : nullptr;
    return validate_value(validator, compiled->property_names, name) &&
           validate_value(validator,
                          member_schema ? member_schema : compiled->additional_properties, value);
}

static bool validate_object(Validator *validator, const CompiledSchema *compiled,
                            const json_t *object)
{
    for (void *iterator = json_object_iter((json_t *)object); iterator;
         iterator = json_object_iter_next((json_t *)object, iterator)) {
        const char *key = json_object_iter_key(iterator);
        if (validate_member(validator, compiled, key, json_object_iter_value(iterator)))
            continue;
        g_string_prepend_c(g_string_prepend(validator->key_path, key), '.');
        return false;
    }
    size_t i;
    const json_t *key;
    json_array_foreach (compiled->required, i, key)
        if (!json_object_get(object, json_string_value(key)))
            return fail(validator->error, "the key \"%s\" is missing", json_string_value(key));
    return json_object_size(object) > 0 ||
           json_get_integer(compiled->schema, "minProperties") == 0 ||
           fail(validator->error, "must not be empty");
}

static bool validate_value(Validator *validator, const CompiledSchema *compiled,
                           const json_t *value)
{
    if (!compiled)
        return true;
    if (!(compiled->type_mask & 1U << json_typeof(value)))
        return fail_wrong_type(validator, json_object_get(compiled->schema, "type"));
    if (!validate_enum(validator, compiled->enum_values, value))
        return false;
    if (json_is_object(value))
        return validate_object(validator, compiled, value);
    if (json_is_array(value))
        return validate_array(validator, compiled, value);
    if (json_is_string(value))
        return validate_pattern(validator, compiled, json_string_value(value));
    return !json_is_number(value) || validate_range(validator, compiled, json_number_value(value));
}

bool schema_validate(const char *name, const json_t *value, const char *source_path, GError **error)
{
    g_autofree char *schema_file = g_strconcat(name, ".schema", nullptr);
    g_autoptr(json_t) schema = embedded_load_json(schema_file);
    if (!schema)
        return fail(error, "%s: this version of rcec does not know the kind \"%s\"", source_path,
                    name);
    g_autoptr(GHashTable) cache =
        g_hash_table_new_full(nullptr, nullptr, nullptr, free_compiled_schema);
    g_autoptr(GString) key_path = g_string_new(nullptr);
    Validator validator = {json_object_get(schema, "$defs"), cache, key_path, error};
    if (validate_value(&validator, compile_schema(&validator, schema), value))
        return true;
    g_prefix_error(error, "%s: %s%s", source_path, key_path->str + (*key_path->str == '.'),
                   key_path->len ? ": " : "");
    return false;
}

json_t *schema_read(const char *name, const char *path, GError **error)
{
    g_autoptr(json_t) value = json_read(path, error);
    return value && schema_validate(name, value, path, error) ? g_steal_pointer(&value) : nullptr;
}
