#include "experiment/audit/audit.h"

#include "model/matrix.h"
#include "util/hash.h"
#include "util/schema.h"

bool audit_prepare_row(const Row *row, unsigned build_count, GError **error)
{
    row_add_progress_step(row, row->program->name, row->installation->tool ? build_count : 0);
    return recipe_check(row->installation, row->program, error);
}

Cell *audit_new_cell(const Row *row)
{
    return row_new_cell(row, row->program->name, VERDICT_NOT_INSTALLED);
}

bool audit_measure_cell(const Row *row, Cell *cell, unsigned build_count, CellEvaluator *evaluate,
                        GError **error)
{
    g_autoptr(Cell) stored_cell = row_get_stored_cell(row, row->program->name);
    if (stored_cell)
        return true;
    const bool is_installed = row->installation->tool != nullptr;
    return (!is_installed || evaluate(row, cell, error)) &&
           row_store_cell(row, cell, is_installed ? build_count : 0, error);
}

void audit_set_digest(Cell *cell, const char *description, const void *data, size_t size)
{
    const Sha256 hash = sha256_hash_bytes(data, size);
    MODEL_SET(
        cell, digest,
        MODEL_NEW(OutputDigest, .of = description, .sha256 = hash.hex, .size = (int64_t)size));
}

void audit_finalize_record(RunRecord *record, CellSummarizer *summarize)
{
    g_auto(CellArrayMap) cells_by_configuration = {};
    FOR_EACH (cell, record->cells)
        ARRAY_APPEND(MAP_ENSURE(&cells_by_configuration, cell->configuration), MODEL_REF(cell));
    FOR_EACH (configuration, record->configurations) {
        const CellArray cells = MAP_GET(cells_by_configuration, configuration->name);
        configuration->summary = MODEL_NEW(AuditSummary);
        FOR_EACH (cell, cells)
            ++*MAP_ENSURE(&configuration->summary->verdicts, ENUM_NAME(cell->verdict));
        summarize(configuration->summary, configuration, cells);
    }
    record->hypothesis = configurations_get_hypothesis(record->configurations);
}

json_t *audit_load_program_file(const Program *program, const char *file_name,
                                const char *schema_name, GError **error)
{
    g_autofree char *path = g_build_filename(program->directory, file_name, nullptr);
    return schema_read(schema_name, path, error);
}
