/* Deletes each key of real records, and replaces its value with values of other types. Either the
 * schema must reject the record, or the reports must not depend on the key. */
#include "report-gen/render/output_format.h"
#include "report-gen/render/renderers.h"
#include "report-gen/view/report.h"
#include "util/json.h"
#include "util/schema.h"

#include <string.h>

#define RECORDS_DIRECTORY "report-gen/tests/records"

typedef struct {
    json_t *record;
    char *kind;
    char *expected_reports; /* of the unmodified record */
    GHashTable *seen_keys;  /* key paths, without array indices */
    size_t rejected_count;
} MutationTest;

static bool append_file(void *output, const char *, const char *text, GError **)
{
    g_string_append(output, text);
    return true;
}

static char *render_all_reports(const char *kind_name, const json_t *json)
{
    const RecordKind kind = ENUM_PARSE(RecordKind, kind_name);
    g_auto(Record) record = {kind, .object = model_decode(record_get_type(kind), json)};
    g_autoptr(Document) brief = report_build(record, DETAIL_BRIEF);
    g_autoptr(Document) full = report_build(record, DETAIL_FULL);
    g_autofree char *text = terminal_render(brief, false);
    GString *output = g_string_new(text);
    output_format_write_files(full, true, append_file, output, nullptr);
    if (record.kind == RECORD_RUN) {
        const RunRecordArray two_records = {(RunRecord *[]){record.run, record.run}, 2};
        g_autoptr(Document) series = report_build_series(two_records);
        output_format_write_files(series, false, append_file, output, nullptr);
        g_autoptr(Document) scorecard = report_build_scorecard(two_records);
        document_filter_blocks(scorecard, "scorecard");
        output_format_write_files(scorecard, false, append_file, output, nullptr);
        g_autoptr(RunRecord) renamed = MODEL_COPY(record.run);
        MODEL_SET(renamed, experiment, "without-view");
        g_autoptr(Document) generic =
            report_build((Record){RECORD_RUN, .run = renamed}, DETAIL_FULL);
        output_format_write_files(generic, false, append_file, output, nullptr);
    }
    return g_string_free(output, FALSE);
}

static void check_mutation(MutationTest *test, const char *key, bool is_retyped)
{
    g_autoptr(GError) error = nullptr;
    if (!schema_validate(test->kind, test->record, "the-file", &error)) {
        g_assert_true(g_str_has_prefix(error->message, "the-file: "));
        g_assert_null(strstr(error->message, "(null)"));
        test->rejected_count++;
        return;
    }
    g_autofree char *reports = render_all_reports(test->kind, test->record);
    if (strstr(reports, "(null)"))
        g_test_fail_printf("without %s, a report says (null)", key);
    if (is_retyped && !g_str_equal(reports, test->expected_reports))
        g_test_fail_printf("a report reads %s, and the schema gives it no type", key);
}

static json_t *make_mistyped_value(const json_t *value, int variant)
{
    if (variant == 0)
        return json_is_boolean(value) || json_is_null(value) ? json_string("seven") : json_true();
    return json_is_array(value) ? json_pack("{s:n}", "seven") : json_pack("[n]");
}

static void mutate_members(MutationTest *test, json_t *container, const char *key_path)
{
    g_autofree char *element_path = g_strconcat(key_path, "[]", nullptr);
    for (size_t i = 0; i < json_array_size(container); i++) {
        g_autoptr(json_t) value = json_incref(json_array_get(container, i));
        if (g_hash_table_add(test->seen_keys, g_strdup(element_path))) {
            json_array_set_new(container, i, make_mistyped_value(value, 0));
            check_mutation(test, element_path, true);
            json_array_set(container, i, value);
        }
        mutate_members(test, value, element_path);
    }
    g_autoptr(json_t) members = json_copy(container);
    const char *name;
    json_t *value;
    json_object_foreach (members, name, value) {
        g_autofree char *key = g_strconcat(key_path, ".", name, nullptr);
        if (g_hash_table_add(test->seen_keys, g_strdup(key))) {
            for (int variant = 0; variant < 2; variant++) {
                json_object_set_new(container, name, make_mistyped_value(value, variant));
                check_mutation(test, key, true);
            }
            json_object_del(container, name);
            check_mutation(test, key, false);
            json_object_set(container, name, value);
        }
        mutate_members(test, value, key);
    }
}

static void test_mutations(const void *name)
{
    g_autofree char *path = g_build_filename(RECORDS_DIRECTORY, name, nullptr);
    g_autoptr(GError) error = nullptr;
    g_autoptr(json_t) record = json_read(path, &error);
    g_assert_no_error(error);
    g_autofree char *kind = g_strdup(json_get_string(record, "kind"));
    schema_validate(kind, record, path, &error);
    g_assert_no_error(error);
    g_autofree char *reports = render_all_reports(kind, record);
    g_autoptr(GHashTable) seen_keys =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    MutationTest test = {record, kind, reports, seen_keys, 0};
    mutate_members(&test, record, "");
    g_assert_cmpuint(test.rejected_count, >, g_hash_table_size(seen_keys));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_autoptr(GDir) directory = g_dir_open(RECORDS_DIRECTORY, 0, nullptr);
    g_assert_nonnull(directory);
    for (const char *name; (name = g_dir_read_name(directory));) {
        g_autofree char *test_path = g_strconcat("/damage/", name, nullptr);
        g_test_add_data_func_full(test_path, g_strdup(name), test_mutations, g_free);
    }
    return g_test_run();
}
