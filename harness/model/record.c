#include "model/record.h"

#include "util/error.h"
#include "util/json.h"
#include "util/schema.h"

char *record_get_path(RecordKind kind, const char *directory)
{
    g_autofree char *filename = g_strconcat(ENUM_NAME(kind), ".json", nullptr);
    return g_build_filename(directory, filename, nullptr);
}

const ModelType *record_get_type(RecordKind kind)
{
    static const ModelType *const types[] = {
        [RECORD_RUN] = &model_type_RunRecord,
        [RECORD_CHECK] = &model_type_CheckRecord,
        [RECORD_BOOTSTRAP] = &model_type_BootstrapRecord,
        [RECORD_COMPARE] = &model_type_CompareRecord,
        [RECORD_DIFF] = &model_type_DiffRecord,
        [RECORD_DOCTOR] = &model_type_DoctorRecord,
        [RECORD_BENCH] = &model_type_BenchRecord,
    };
    return types[kind];
}

bool record_decode(const json_t *json, const char *path, Record *record, GError **error)
{
    const int64_t format = json_get_integer(json, "format");
    const char *name = json_get_string(json, "kind");
    const RecordKind kind = ENUM_PARSE(RecordKind, name);
    if (format > RECORD_FORMAT)
        return fail(error,
                    "%s has format %" G_GINT64_FORMAT
                    ", and this rcec reads up to %d; use a newer rcec",
                    path, format, RECORD_FORMAT);
    if (!name)
        return fail(error, "%s: the key \"kind\" is missing, so this is not an rcec record", path);
    if (!kind)
        return fail(error, "%s: this version of rcec does not know the kind \"%s\"", path, name);
    if (!schema_validate(name, json, path, error))
        return false;
    *record = (Record){kind, .object = model_decode(record_get_type(kind), json)};
    return true;
}

void record_clear(Record *record)
{
    model_unref(record->object);
    *record = (Record){};
}
