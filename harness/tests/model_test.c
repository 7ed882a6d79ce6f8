/* The model against the schemas and the stored records, and its containers against GLib's. */
#include "model/model_internal.h"
#include "model/record.h"
#include "util/embedded.h"
#include "util/json.h"

#include <glob.h>

static const ModelField *find_field(const ModelType *type, const char *key)
{
    for (size_t i = 0; i < type->count; i++)
        if (g_str_equal(type->fields[i].key, key))
            return &type->fields[i];
    g_error("the model has no field for the key %s", key);
}

static void assert_type_covers(const ModelType *type, const json_t *schema, const json_t *root)
{
    const char *reference = json_get_string(schema, "$ref");
    if (reference)
        schema = json_object_get(json_object_get(root, "$defs"), strrchr(reference, '/') + 1);
    const char *key;
    const json_t *child;
    if (type->kind == MODEL_OBJECT)
        json_object_foreach (json_object_get(schema, "properties"), key, child)
            assert_type_covers(find_field(type, key)->type, child, root);
    else if (type->element && schema)
        assert_type_covers(
            type->element,
            json_object_get(schema, type->kind == MODEL_MAP ? "additionalProperties" : "items"),
            root);
    const json_t *values = json_object_get(schema, "enum");
    for (size_t i = 0; i < json_array_size(values); i++) {
        g_assert_cmpint(type->kind, ==, MODEL_ENUM);
        g_assert_cmpuint(model_parse_enum(type, json_string_value(json_array_get(values, i))), >,
                         0);
    }
}

static void test_schemas_are_covered()
{
    for (RecordKind kind = RECORD_RUN; *ENUM_NAME(kind); kind++) {
        g_autofree char *name = g_strconcat(ENUM_NAME(kind), ".schema", nullptr);
        g_autoptr(json_t) schema = embedded_load_json(name);
        g_assert_nonnull(schema);
        assert_type_covers(record_get_type(kind), schema, schema);
    }
}

static void assert_no_unknown_members(const ModelType *type, const void *value)
{
    const char *object = type->kind == MODEL_OBJECT ? *(char *const *)value : nullptr;
    if (object && get_header(object)->unknown_members)
        g_error("unknown members: %s", json_format_line(get_header(object)->unknown_members));
    for (size_t i = 0; object && i < type->count; i++)
        assert_no_unknown_members(type->fields[i].type, object + type->fields[i].offset);
    const Container *container = value;
    for (size_t i = 0; type->element && i < container->count; i++)
        assert_no_unknown_members(type->element, container->items + i * get_item_size(type) +
                                                     get_value_offset(type));
}

/* JSON has one type of number, but jansson tells 1 from 1.0. */
static json_t *convert_integers(const json_t *json)
{
    g_autofree char *line = json_format_line(json);
    return json_loads(line, JSON_DECODE_INT_AS_REAL, nullptr);
}

static void test_stored_records_round_trip()
{
    glob_t paths;
    g_assert_cmpint(glob("{results/{bench,reference/*},harness/tests/releases/*}/[!s]*.json",
                         GLOB_BRACE, nullptr, &paths),
                    ==, 0);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        g_autoptr(json_t) json = json_read(paths.gl_pathv[i], nullptr);
        g_auto(Record) record = {};
        g_assert_true(record_decode(json, paths.gl_pathv[i], &record, nullptr));
        assert_no_unknown_members(record_get_type(record.kind), &record.object);
        g_autoptr(json_t) encoded = model_encode(record.object);
        g_autoptr(json_t) expected = convert_integers(json);
        g_autoptr(json_t) actual = convert_integers(encoded);
        g_assert_true(json_equal(expected, actual));
    }
    globfree(&paths);
}

static void assert_encoding(const void *object, const char *expected)
{
    g_autoptr(json_t) json = model_encode(object);
    g_autoptr(json_t) expected_json = json_loads(expected, 0, nullptr);
    g_autofree char *line = json_format_line(json);
    g_autofree char *expected_line = json_format_line(expected_json);
    g_assert_cmpstr(line, ==, expected_line);
}

static void test_zero_and_unknown_members()
{
    g_autoptr(Root) root = MODEL_NEW(Root, .kind = KIND_PATH, .a = "x");
    assert_encoding(root, "{\"path\":[], \"kind\":\"path\", \"a\":\"x\"}");
    MODEL_SET(root, offset, 0);
    MODEL_SET(root, a, nullptr);
    MODEL_TAKE(root, b, g_strdup("y"));
    MODEL_SET(root, b, root->b);
    g_assert_true(MODEL_HAS(root, offset) && !MODEL_HAS(root, line));
    assert_encoding(root, "{\"path\":[], \"kind\":\"path\", \"b\":\"y\", \"offset\":0}");

    static const char newer[] =
        "{\"kind\":\"new kind\", \"line\":\"1\", \"new key\":[1], \"hex\":false}";
    g_autoptr(json_t) json = json_loads(newer, 0, nullptr);
    g_autoptr(Root) decoded = MODEL_DECODE(Root, json);
    g_autoptr(Root) copy = MODEL_COPY(decoded);
    g_assert_cmpstr(ENUM_NAME(copy->kind), ==, "");
    assert_encoding(copy, newer);
}

static void test_containers()
{
    g_autoptr(GRand) generator = g_rand_new_with_seed(1);
    g_auto(StringArray) array = {};
    g_auto(IntegerMap) map = {};
    g_autoptr(GPtrArray) expected_array = g_ptr_array_new_with_free_func(g_free);
    int64_t expected_counts[50] = {};
    for (int step = 0; step < 5000; step++) {
        const int number = g_rand_int_range(generator, 0, G_N_ELEMENTS(expected_counts));
        const guint index = (guint)g_rand_int_range(generator, 0, (int)array.count + 1);
        char *text = g_strdup_printf("%d", number);
        (*MAP_ENSURE(&map, text))++;
        g_assert_cmpint(MAP_GET(map, text), ==, ++expected_counts[number]);
        ARRAY_INSERT(&array, index, text);
        g_ptr_array_insert(expected_array, (int)index, text);
        for (int i = 0; i < 2 && number % 3 == 0 && array.count > 0; i++) {
            ARRAY_REMOVE(&array, index / 2 % array.count);
            g_ptr_array_remove_index(expected_array, index / 2 % expected_array->len);
        }
        g_assert_null(array.items[array.count]);
    }
    guint index = 0;
    FOR_EACH (text, array)
        g_assert_cmpstr(text, ==, expected_array->pdata[index++]);
    g_assert_cmpuint(index, ==, expected_array->len);
    g_assert_null(MAP_FIND(map, "absent"));
    g_assert_cmpint(MAP_GET(map, "absent"), ==, 0);
}

static void test_sorted_insertion()
{
    static const char *const entries[][2] = {{"b", "1"}, {"c", "3"}, {"a", "0"}, {"b", "2"}};
    g_auto(SidesArray) array = {};
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        ARRAY_INSERT_SORTED(&array, a, MODEL_NEW(Sides, .a = entries[i][0], .b = entries[i][1]));
    g_assert_cmpuint(array.count, ==, G_N_ELEMENTS(entries));
    for (size_t i = 0; i < array.count; i++)
        g_assert_cmpuint(g_ascii_strtoull(array.items[i]->b, nullptr, 10), ==, i);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/model/each key and value of a schema is in the model",
                    test_schemas_are_covered);
    g_test_add_func("/model/stored records round-trip through fields alone",
                    test_stored_records_round_trip);
    g_test_add_func("/model/zeros and unknown members", test_zero_and_unknown_members);
    g_test_add_func("/model/containers", test_containers);
    g_test_add_func("/model/sorted insertion is stable", test_sorted_insertion);
    return g_test_run();
}
