/* The memory layout that the model's generic code shares. */
#pragma once

#include "model/model.h"

/* It precedes each object. */
typedef struct {
    alignas(max_align_t) const ModelType *type;
    gatomicrefcount reference_count;
    uint64_t present_mask;   /* the fields, by index, that are encoded even if they are zero */
    json_t *unknown_members; /* or nullptr */
} ObjectHeader;

/* An array or a map. An entry of a map is its key, followed by its value. */
typedef struct [[gnu::may_alias]] {
    char *items;
    size_t count;
} Container;

static inline ObjectHeader *get_header(const void *object)
{
    return (ObjectHeader *)object - 1;
}

static inline size_t get_value_offset(const ModelType *container_type)
{
    return container_type->kind == MODEL_MAP ? sizeof(char *) : 0;
}

static inline size_t get_item_size(const ModelType *container_type)
{
    return get_value_offset(container_type) + container_type->element->size;
}

/* Whether the field at `index` is encoded. */
bool model_has_field(const void *object, size_t index);

/* Inserts a zeroed item, and returns it. */
char *model_insert_item(const ModelType *type, Container *container, size_t index);
