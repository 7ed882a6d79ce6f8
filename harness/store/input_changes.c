#include "store/input_changes.h"

#include <jansson.h>

static void add_string_change(ValueChangeArray *changes, const char *input_name, const char *a,
                              const char *b)
{
    if (g_strcmp0(a, b) != 0)
        ARRAY_APPEND(changes, MODEL_NEW(ValueChange, .what = input_name, .a = MODEL_ENCODE_VALUE(a),
                                        .b = MODEL_ENCODE_VALUE(b)));
}

/* If `is_optional`, 0 stands for a value that the record lacks. */
static void add_integer_change(ValueChangeArray *changes, const char *input_name, int64_t a,
                               int64_t b, bool is_optional)
{
    if (a != b)
        ARRAY_APPEND(changes, MODEL_NEW(ValueChange, .what = input_name,
                                        .a = a || !is_optional ? json_integer(a) : json_null(),
                                        .b = b || !is_optional ? json_integer(b) : json_null()));
}

static bool have_equal_sources(const RowSample *a, const RowSample *b)
{
    if (!a->source_hashes || !b->source_hashes)
        return false;
    g_auto(StringArray) changed_files = changes_list_keys(*a->source_hashes, *b->source_hashes);
    return changed_files.count == 0;
}

void changes_add_declared(ValueChangeArray *changes, const RowSample *a, const RowSample *b)
{
    if (!have_equal_sources(a, b))
        ARRAY_APPEND(changes, MODEL_NEW(ValueChange, .what = "sources"));
    add_string_change(changes, "flags", a->configuration->definition_sha256,
                      b->configuration->definition_sha256);
    add_string_change(changes, "version", a->configuration->version, b->configuration->version);
    add_integer_change(changes, "epoch", a->record->protocol->epoch, b->record->protocol->epoch,
                       false);
    const char *target_a = OR_EMPTY(a->cell->fingerprint)->target;
    const char *target_b = OR_EMPTY(b->cell->fingerprint)->target;
    if (target_a && target_b)
        add_string_change(changes, "target", target_a, target_b);
}

bool changes_has_declared(const RowSample *a, const RowSample *b)
{
    g_auto(ValueChangeArray) changes = {};
    changes_add_declared(&changes, a, b);
    return changes.count > 0;
}

static const Machine *get_machine(const RowSample *sample)
{
    return sample->record->machines.items[sample->configuration->machine];
}

static void add_identity_changes(ValueChangeArray *changes, const Machine *a, const Machine *b)
{
    add_string_change(changes, "architecture", a->architecture, b->architecture);
    add_string_change(changes, "cpu", a->cpu, b->cpu);
    add_string_change(changes, "cpu_features", a->cpu_features, b->cpu_features);
    add_string_change(changes, "kernel", a->kernel, b->kernel);
    add_string_change(changes, "system", a->system, b->system);
}

void changes_add_machine(ValueChangeArray *changes, const RowSample *a, const RowSample *b)
{
    add_identity_changes(changes, get_machine(a), get_machine(b));
    add_integer_change(changes, "cores", get_machine(a)->cores, get_machine(b)->cores, false);
    add_string_change(changes, "device", a->cell->device, b->cell->device);
}

void changes_add_protocol(ValueChangeArray *changes, const RowSample *a, const RowSample *b)
{
    const Protocol *protocol_a = a->record->protocol;
    const Protocol *protocol_b = b->record->protocol;
    add_string_change(changes, "rcec", a->record->rcec, b->record->rcec);
    add_integer_change(changes, "repeat", protocol_a->repeat, protocol_b->repeat, false);
    add_integer_change(changes, "max_builds", protocol_a->max_builds, protocol_b->max_builds, true);
}

bool changes_is_same_machine(const RowSample *a, const RowSample *b)
{
    g_auto(ValueChangeArray) changes = {};
    add_identity_changes(&changes, get_machine(a), get_machine(b));
    return changes.count == 0;
}

bool changes_is_same_architecture(const RowSample *a, const RowSample *b)
{
    return g_str_equal(get_machine(a)->architecture, get_machine(b)->architecture);
}

StringArray changes_list_keys(StringMap a, StringMap b)
{
    StringArray keys = {};
    FOR_EACH (entry, a)
        if (g_strcmp0(entry.value, MAP_GET(b, entry.key)) != 0)
            ARRAY_APPEND(&keys, entry.key);
    FOR_EACH (entry, b)
        if (!MAP_FIND(a, entry.key))
            ARRAY_APPEND(&keys, entry.key);
    string_array_sort(&keys);
    return keys;
}

StringArray changes_list_inherited(const RowSample *a, const RowSample *b)
{
    return changes_list_keys(a->configuration->inherited_sha256,
                             b->configuration->inherited_sha256);
}
