#include "model/model_internal.h"

#include <jansson.h>
#include <string.h>

void model_clear_value(const ModelType *type, void *value)
{
    if (type->kind == MODEL_STRING) {
        g_free(*(char **)value);
    } else if (type->kind == MODEL_JSON) {
        json_decref(*(json_t **)value);
    } else if (type->kind == MODEL_OBJECT) {
        model_unref(*(void **)value);
    } else if (type->element) {
        Container *container = value;
        while (container->count > 0)
            model_remove(type, container, container->count - 1);
        g_free(container->items);
    }
    memset(value, 0, type->size);
}

/* Initializes `target` with a copy that has its own references. */
static void copy_value(const ModelType *type, void *target, const void *source)
{
    if (!type->element) {
        memcpy(target, source, type->size);
        if (type->kind == MODEL_STRING)
            *(char **)target = g_strdup(*(char *const *)source);
        else if (type->kind == MODEL_JSON)
            json_incref(*(json_t **)target);
        else if (type->kind == MODEL_OBJECT)
            model_ref(*(void **)target);
        return;
    }
    const Container *original = source;
    Container copy = {};
    for (size_t i = 0; i < original->count; i++) {
        const char *item = original->items + i * get_item_size(type);
        char *new_item = model_insert_item(type, &copy, i);
        if (type->kind == MODEL_MAP)
            copy_value(&model_type_String, new_item, item);
        copy_value(type->element, new_item + get_value_offset(type), item + get_value_offset(type));
    }
    *(Container *)target = copy;
}

void model_assign(const ModelType *type, void *target, const void *value)
{
    /* `value` may be a part of the old one, which is therefore cleared last. */
    Container old_value;
    memcpy(&old_value, target, type->size);
    if (type->kind == MODEL_OBJECT || type->kind == MODEL_JSON)
        memcpy(target, value, type->size);
    else
        copy_value(type, target, value);
    model_clear_value(type, &old_value);
}

void *model_new(const ModelType *type, const void *initial)
{
    ObjectHeader *header = g_malloc0(sizeof *header + type->object_size);
    char *object = (char *)(header + 1);
    header->type = type;
    g_atomic_ref_count_init(&header->reference_count);
    for (size_t i = 0; initial && i < type->count; i++) {
        const ModelField *field = &type->fields[i];
        model_assign(field->type, object + field->offset, (const char *)initial + field->offset);
        header->present_mask |= (uint64_t)field->is_required << i;
    }
    return object;
}

void *model_ref(const void *object)
{
    if (object)
        g_atomic_ref_count_inc(&get_header(object)->reference_count);
    return (void *)object;
}

void model_unref(const void *object)
{
    if (!object || !g_atomic_ref_count_dec(&get_header(object)->reference_count))
        return;
    ObjectHeader *header = get_header(object);
    for (size_t i = 0; i < header->type->count; i++)
        model_clear_value(header->type->fields[i].type,
                          (char *)object + header->type->fields[i].offset);
    json_decref(header->unknown_members);
    g_free(header);
}

void *model_copy(const void *object)
{
    const ObjectHeader *header = get_header(object);
    char *copy = model_new(header->type, nullptr);
    for (size_t i = 0; i < header->type->count; i++) {
        const ModelField *field = &header->type->fields[i];
        copy_value(field->type, copy + field->offset, (const char *)object + field->offset);
    }
    get_header(copy)->present_mask = header->present_mask;
    get_header(copy)->unknown_members = json_incref(header->unknown_members);
    return copy;
}

static size_t find_field_index(const void *object, size_t offset)
{
    const ModelType *type = get_header(object)->type;
    for (size_t i = 0; i < type->count; i++)
        if (type->fields[i].offset == offset)
            return i;
    g_assert_not_reached();
}

void model_unset(void *object, size_t offset)
{
    ObjectHeader *header = get_header(object);
    const size_t index = find_field_index(object, offset);
    model_clear_value(header->type->fields[index].type, (char *)object + offset);
    header->present_mask &= ~(UINT64_C(1) << index);
}

void model_set(void *object, size_t offset, const void *value)
{
    ObjectHeader *header = get_header(object);
    const size_t index = find_field_index(object, offset);
    const ModelField *field = &header->type->fields[index];
    const ModelKind kind = field->type->kind;
    model_assign(field->type, (char *)object + offset, value);
    /* A null pointer or an enum without a value is written, as null, only where it is required. */
    const bool encodes_zero = field->is_required || !(kind == MODEL_STRING || kind == MODEL_JSON ||
                                                      kind == MODEL_OBJECT || kind == MODEL_ENUM);
    header->present_mask &= ~(UINT64_C(1) << index);
    header->present_mask |= (uint64_t)encodes_zero << index;
}

void model_take_string(void *object, size_t offset, const char **, char *text)
{
    model_set(object, offset, &text);
    g_free(text);
}

bool model_has_field(const void *object, size_t index)
{
    const ObjectHeader *header = get_header(object);
    const ModelField *field = &header->type->fields[index];
    const void *value = (const char *)object + field->offset;
    return header->present_mask >> index & 1 ||
           (field->type->element ? ((const Container *)value)->count > 0
                                 : memcmp(value, &(uint64_t){}, field->type->size) != 0);
}

bool model_has(const void *object, size_t offset)
{
    return object && model_has_field(object, find_field_index(object, offset));
}

const char *model_get_enum_name(const ModelType *type, uint8_t value)
{
    return value > 0 && value < type->count ? type->names[value] : "";
}

uint8_t model_parse_enum(const ModelType *type, const char *text)
{
    for (size_t value = 1; text && value < type->count; value++)
        if (strcmp(type->names[value], text) == 0)
            return (uint8_t)value;
    return 0;
}

char *model_insert_item(const ModelType *type, Container *container, size_t index)
{
    const size_t size = get_item_size(type);
    const size_t count = container->count++;
    /* The capacity is at least the power of 2 above the count, which leaves room for the zero. */
    if (count == 0 || ((count + 1) & count) == 0)
        container->items = g_realloc_n(container->items, 2 * (count + 1), size);
    char *item = container->items + index * size;
    memmove(item + size, item, (count - index) * size);
    memset(item, 0, size);
    memset(container->items + (count + 1) * size, 0, size);
    return item;
}

void model_insert(const ModelType *type, void *array, size_t index, const void *value)
{
    char *item = model_insert_item(type, array, MIN(index, ((Container *)array)->count));
    model_assign(type->element, item, value);
}

void model_insert_sorted(const ModelType *type, void *array, size_t offset, const void *value)
{
    char *const *objects = (void *)((Container *)array)->items;
    const char *key = *(char **)(*(char *const *)value + offset);
    size_t index = ((Container *)array)->count;
    while (index > 0 && g_strcmp0(*(char **)(objects[index - 1] + offset), key) > 0)
        index--;
    model_insert(type, array, index, value);
}

void model_remove(const ModelType *type, void *container, size_t index)
{
    Container *items = container;
    const size_t size = get_item_size(type);
    char *item = items->items + index * size;
    if (type->kind == MODEL_MAP)
        g_free(*(char **)item);
    model_clear_value(type->element, item + get_value_offset(type));
    memmove(item, item + size, (items->count-- - index) * size);
}

void *model_find_object(void *const *objects, size_t count, size_t offset, const char *text)
{
    for (size_t i = 0; text && i < count; i++)
        if (g_strcmp0(*(char **)((char *)objects[i] + offset), text) == 0)
            return objects[i];
    return nullptr;
}

/* The index of the first entry whose key is not less than `key`. */
static size_t find_lower_bound(const ModelType *type, const char *entries, size_t count,
                               const char *key)
{
    /* A large map is filled in key order. */
    if (count > 0 && strcmp(*(char *const *)(entries + (count - 1) * get_item_size(type)), key) < 0)
        return count;
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (strcmp(*(char *const *)(entries + middle * get_item_size(type)), key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void *model_find_entry(const ModelType *type, const void *entries, size_t count, const char *key)
{
    const size_t index = key ? find_lower_bound(type, entries, count, key) : count;
    char *entry = index < count ? (char *)entries + index * get_item_size(type) : nullptr;
    return entry && strcmp(*(char **)entry, key) == 0 ? entry : nullptr;
}

void *model_ensure_entry(const ModelType *type, void *map, const char *key)
{
    Container *entries = map;
    char *entry = model_find_entry(type, entries->items, entries->count, key);
    if (!entry) {
        entry = model_insert_item(type, entries,
                                  find_lower_bound(type, entries->items, entries->count, key));
        *(char **)entry = g_strdup(key);
    }
    return entry + get_value_offset(type);
}

void *model_choose(void *preferred, void *fallback)
{
    return preferred ? preferred : fallback;
}
