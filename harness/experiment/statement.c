#include "experiment/statement.h"

#include "build/output_set.h"
#include "util/json.h"

FileDigestArray statement_list_artifacts(const GPtrArray *files, const Redactor *redactor)
{
    FileDigestArray artifacts = {};
    for (guint i = 0; i < files->len; i++) {
        const OutputFile *file = files->pdata[i];
        g_autofree char *name = redact_name(redactor, file->name);
        ARRAY_APPEND(&artifacts, MODEL_NEW(FileDigest, .path = name, .sha256 = file->hash.hex,
                                           .size = file->size, .special = !S_ISREG(file->mode)));
    }
    return artifacts;
}

json_t *statement_create(const Record *record)
{
    const FileDigestArray artifacts =
        record->kind == RECORD_CHECK ? record->check->artifacts : record->bootstrap->artifacts;
    g_autoptr(json_t) subjects = json_array();
    FOR_EACH (artifact, artifacts)
        if (!artifact->special)
            json_array_append_new(subjects, json_pack("{s:s, s:{s:s}}", "name", artifact->path,
                                                      "digest", "sha256", artifact->sha256));
    if (json_array_size(subjects) == 0)
        return nullptr;
    json_t *predicate = model_encode(record->object);
    json_object_del(predicate, "artifacts");
    return json_pack("{s:s, s:O, s:o, s:o}", "_type", "https://in-toto.io/Statement/v1", "subject",
                     subjects, "predicateType",
                     json_sprintf("urn:rcec:%s:v%d", ENUM_NAME(record->kind), RECORD_FORMAT),
                     "predicate", predicate);
}
