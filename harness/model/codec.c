/* The conversion between the model and JSON. */
#include "model/model_internal.h"
#include "util/json.h"

#include <string.h>

static json_t *encode_container(const ModelType *type, const Container *container)
{
    json_t *json = type->kind == MODEL_MAP ? json_object() : json_array();
    for (size_t i = 0; i < container->count; i++) {
        const char *item = container->items + i * get_item_size(type);
        json_t *value = model_encode_value(type->element, item + get_value_offset(type));
        if (type->kind == MODEL_ARRAY) {
            json_array_append_new(json, value);
            continue;
        }
        g_autoptr(json_t) key = model_encode_value(&model_type_String, item);
        json_object_set_new(json, json_string_value(key), value);
    }
    return json;
}

json_t *model_encode_value(const ModelType *type, const void *value)
{
    const uint8_t byte = *(const uint8_t *)value;
    void *const *pointer = value;
    switch (type->kind) {
    case MODEL_STRING: {
        /* Text that is not UTF-8 was not escaped, and would otherwise be dropped. */
        json_t *json = *pointer ? json_string(*pointer) : json_null();
        return json ? json : json_from_string(*pointer);
    }
    case MODEL_INTEGER:
        return json_integer(*(const int64_t *)value);
    case MODEL_NUMBER: {
        json_t *json = json_real(*(const double *)value);
        return json ? json : json_null();
    }
    case MODEL_BOOLEAN:
        return json_boolean(byte);
    case MODEL_ANSWER:
        return byte == ANSWER_UNKNOWN ? json_null() : json_boolean(byte == ANSWER_YES);
    case MODEL_JSON:
        return *pointer ? json_incref(*pointer) : json_null();
    case MODEL_ENUM:
        return byte ? json_string(model_get_enum_name(type, byte)) : json_null();
    case MODEL_OBJECT:
        return *pointer ? model_encode(*pointer) : json_null();
    default:
        return encode_container(type, value);
    }
}

json_t *model_encode(const void *object)
{
    const ObjectHeader *header = get_header(object);
    json_t *json = header->unknown_members ? json_copy(header->unknown_members) : json_object();
    for (size_t i = 0; i < header->type->count; i++) {
        const ModelField *field = &header->type->fields[i];
        if (model_has_field(object, i))
            json_object_set_new_nocheck(
                json, field->key,
                model_encode_value(field->type, (const char *)object + field->offset));
    }
    return json;
}

static bool decode_value(const ModelType *type, const json_t *json, void *value);

static bool decode_container(const ModelType *type, const json_t *json, Container *container)
{
    g_autoptr(GPtrArray) keys = type->kind == MODEL_MAP ? json_get_sorted_keys(json) : nullptr;
    bool is_valid = keys ? json_is_object(json) : json_is_array(json);
    for (size_t i = 0; is_valid && i < (keys ? keys->len : json_array_size(json)); i++) {
        char *item = model_insert_item(type, container, i);
        if (keys)
            *(char **)item = g_strdup(keys->pdata[i]);
        const json_t *element =
            keys ? json_object_get(json, keys->pdata[i]) : json_array_get(json, i);
        is_valid = !json_is_null(element) &&
                   decode_value(type->element, element, item + get_value_offset(type));
    }
    if (!is_valid)
        model_clear_value(type, container);
    return is_valid;
}

/* Sets the zeroed `value`. Returns false, and leaves it zeroed, if `json` has another type. */
static bool decode_value(const ModelType *type, const json_t *json, void *value)
{
    switch (type->kind) {
    case MODEL_STRING:
        *(char **)value = g_strdup(json_string_value(json));
        return json_is_string(json) || json_is_null(json);
    case MODEL_INTEGER:
        *(int64_t *)value = json_integer_value(json);
        return json_is_integer(json);
    case MODEL_NUMBER:
        *(double *)value = json_number_value(json);
        return json_is_number(json);
    case MODEL_BOOLEAN:
        *(bool *)value = json_is_true(json);
        return json_is_boolean(json);
    case MODEL_ANSWER:
        *(Answer *)value = json_is_boolean(json) ? ANSWER_NO + json_is_true(json) : ANSWER_UNKNOWN;
        return json_is_boolean(json) || json_is_null(json);
    case MODEL_JSON:
        *(json_t **)value = json_incref((json_t *)json);
        return true;
    case MODEL_ENUM:
        *(uint8_t *)value = model_parse_enum(type, json_string_value(json));
        return *(uint8_t *)value != 0;
    case MODEL_OBJECT:
        *(void **)value = model_decode(type, json);
        return json_is_object(json);
    default:
        return decode_container(type, json, value);
    }
}

void *model_decode(const ModelType *type, const json_t *json)
{
    if (!json_is_object(json))
        return nullptr;
    char *object = model_new(type, nullptr);
    ObjectHeader *header = get_header(object);
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)json, key, member) {
        const ModelField *field = type->fields;
        while (field < type->fields + type->count && strcmp(field->key, key) != 0)
            field++;
        if (field < type->fields + type->count &&
            decode_value(field->type, member, object + field->offset)) {
            header->present_mask |= UINT64_C(1) << (field - type->fields);
            continue;
        }
        if (!header->unknown_members)
            header->unknown_members = json_object();
        json_object_set_nocheck(header->unknown_members, key, member);
    }
    return object;
}

int model_compare(const void *a, const void *b)
{
    g_autoptr(json_t) a_json = model_encode(a);
    g_autoptr(json_t) b_json = model_encode(b);
    g_autofree char *a_text = json_format_line(a_json);
    g_autofree char *b_text = json_format_line(b_json);
    return strcmp(a_text, b_text);
}

char *model_quote_string(const char *text)
{
    g_autoptr(json_t) json = MODEL_ENCODE_VALUE(text);
    return json_format_line(json);
}

char *model_format_scalar(const json_t *value)
{
    return json_is_number(value) ? json_format_line(value) : g_strdup(json_string_value(value));
}
