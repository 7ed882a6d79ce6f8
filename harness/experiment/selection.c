#include "experiment/selection.h"

#include "config/tool_lookup.h"
#include "experiment/experiment.h"
#include "experiment/shard.h"
#include "util/error.h"
#include "util/text.h"

struct Selection {
    Catalog *catalog;
    GPtrArray *configurations;
    GHashTable *corpora; /* name to Corpus */
    GPtrArray *installations;
    RecordedShard *shard;
};

void selection_free(Selection *selection)
{
    g_clear_pointer(&selection->installations, g_ptr_array_unref);
    g_clear_pointer(&selection->configurations, g_ptr_array_unref);
    g_hash_table_unref(selection->corpora);
    model_unref(selection->shard);
    g_clear_pointer(&selection->catalog, catalog_free);
    g_free(selection);
}

/* The path of the directory `name` in `parents`. Fails unless exactly one of them has it. */
static char *find_corpus(const char *name, char **parents, GError **error)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(g_free);
    const char *found = nullptr;
    for (; *parents; parents++) {
        char *directory = g_build_filename(*parents, name, nullptr);
        g_ptr_array_add(candidates, directory);
        if (!g_file_test(directory, G_FILE_TEST_IS_DIR))
            continue;
        if (found) {
            fail(error, "both %s and %s exist; rename one", found, directory);
            return nullptr;
        }
        found = directory;
    }
    g_autofree char *candidate_list = text_join(candidates, " or ");
    if (!found)
        fail(error, "no such directory: %s; create it, or use --corpora", candidate_list);
    return g_strdup(found);
}

static bool load_corpus(Selection *selection, const Configuration *configuration, char **corpora,
                        Workspace *workspace, GError **error)
{
    if (g_hash_table_contains(selection->corpora, configuration->corpus))
        return true;
    g_autofree char *directory = find_corpus(configuration->corpus, corpora, error);
    if (!directory) {
        g_prefix_error(error, "%s: %s: corpus: ", configuration->toolchain->path,
                       configuration->name);
        return false;
    }
    Corpus *corpus = corpus_load(directory, workspace, error);
    return corpus && g_hash_table_insert(selection->corpora, (char *)configuration->corpus, corpus);
}

static GStrv get_directories(StringArray escaped_paths)
{
    g_auto(GStrv) paths = g_new0(char *, escaped_paths.count + 1);
    for (size_t i = 0; i < escaped_paths.count; i++)
        paths[i] = g_string_free(text_unescape(escaped_paths.items[i]), FALSE);
    return catalog_get_distinct_directories((const char *const *)paths);
}

Selection *selection_load(const RunRequest *request, const char *matrix, Workspace *workspace,
                          GError **error)
{
    g_auto(GStrv) configs = get_directories(request->configs);
    g_auto(GStrv) corpora = get_directories(request->corpora);
    g_autoptr(Selection) selection = g_new0(Selection, 1);
    selection->corpora =
        g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)corpus_free);
    selection->catalog =
        catalog_load((const char *const *)configs, experiment_check_configuration, error);
    if (!selection->catalog)
        return nullptr;
    selection->configurations =
        catalog_select(selection->catalog, matrix, request->only.items, error);
    if (!selection->configurations)
        return nullptr;
    for (guint i = 0; i < selection->configurations->len; i++)
        if (!load_corpus(selection, selection->configurations->pdata[i], corpora, workspace, error))
            return nullptr;
    for (char **directory = corpora; *directory; directory++) {
        if (!g_file_test(*directory, G_FILE_TEST_IS_DIR)) {
            fail(error, "--corpora %s: no such directory", *directory);
            return nullptr;
        }
    }
    Shard shard;
    if (request->shard) {
        if (!shard_parse(request->shard, &shard, error))
            return nullptr;
        selection->shard = shard_select(shard, selection->configurations, selection->corpora);
    }
    return g_steal_pointer(&selection);
}

bool selection_find_tools(Selection *selection, Task *task, Workspace *workspace, GError **error)
{
    selection->installations =
        installations_find(task, selection->configurations, workspace, error);
    return selection->installations != nullptr;
}

static Protocol *describe_protocol(const Session *session)
{
    const RunRequest *request = session->request;
    Protocol *protocol = MODEL_NEW(
        Protocol, .epoch = BUILD_EPOCH, .gap_seconds = (double)BUILD_GAP_US / G_USEC_PER_SEC,
        .repeat = request->repeat, .trace = session_finds_causes(session));
    if (request->repeats_by_cost) {
        protocol->max_builds = session->experiment->max_builds;
        protocol->repeat_cpu_seconds = session->experiment->repeat_cpu_seconds;
    }
    return protocol;
}

RunRecord *selection_describe(const Selection *selection, const Session *session)
{
    const RunRequest *request = session->request;
    RunRecord *record =
        MODEL_NEW(RunRecord, RECORD_HEADER(RECORD_RUN), .experiment = request->experiment,
                  .label = request->label, .only = request->only,
                  .shard = MODEL_REF(selection->shard), .protocol = describe_protocol(session));
    for (guint i = 0; i < selection->installations->len; i++) {
        const Installation *installation = selection->installations->pdata[i];
        ARRAY_APPEND(&record->configurations,
                     installation_describe(installation, session->redactor));
        const char *name = installation->configuration->corpus;
        if (MAP_FIND(record->corpora, name))
            continue;
        const Corpus *corpus = g_hash_table_lookup(selection->corpora, name);
        MAP_PUT(&record->corpora, name, corpus->hashes);
        g_auto(RecordedProgramMap) settings = corpus_describe_settings(corpus, session->redactor);
        if (settings.count > 0)
            MAP_PUT(&record->program_settings, name, settings);
    }
    return record;
}

GArray *selection_list_rows(const Selection *selection, Session *session, const RunRecord *record)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
    for (guint i = 0; i < selection->installations->len; i++) {
        const Installation *installation = selection->installations->pdata[i];
        const Configuration *configuration = installation->configuration;
        const Corpus *corpus = g_hash_table_lookup(selection->corpora, configuration->corpus);
        RecordedConfiguration *entry = record->configurations.items[i];
        for (guint k = 0; k < corpus->programs->len; k++) {
            const Row row = {session, configuration, installation, corpus->programs->pdata[k],
                             corpus,  entry};
            g_array_append_vals(rows, &row, 1);
        }
    }
    return rows;
}
