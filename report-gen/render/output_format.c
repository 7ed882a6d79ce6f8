#include "report-gen/render/output_format.h"

#include "model/record.h"
#include "report-gen/render/renderers.h"
#include "util/error.h"
#include "util/text.h"

/* A format renders either a whole document or one table. */
typedef struct {
    const char *name;
    const char *file_name; /* for a format of single tables, the extension */
    bool is_default;       /* written to every output directory */
    char *(*render_document)(const Document *document);
    char *(*render_table)(const Table *table);
} OutputFormat;

static const OutputFormat formats[] = {
    {"markdown", REPORT_MARKDOWN_FILE, true, markdown_render, nullptr},
    {"html", REPORT_HTML_FILE, true, html_render, nullptr},
    {"junit", "junit.xml", false, junit_render, nullptr},
    {"csv", ".csv", false, nullptr, csv_render},
    {"latex", ".tex", false, nullptr, latex_render},
};

static const OutputFormat *find_format(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_str_equal(formats[i].name, name))
            return &formats[i];
        g_ptr_array_add(names, (char *)formats[i].name);
    }
    g_autofree char *name_list = text_join(names, ", ");
    fail(error, "'%s' is not a format; there are: %s", name, name_list);
    return nullptr;
}

/* If `id` is nullptr, returns the first table. */
static const Table *find_table(const Document *document, const char *id, GError **error)
{
    g_autoptr(GPtrArray) tables = document_list_tables(document);
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < tables->len; i++) {
        const Table *table = tables->pdata[i];
        if (!id || g_str_equal(table->id, id))
            return table;
        g_ptr_array_add(ids, table->id);
    }
    g_autofree char *id_list = text_join(ids, ", ");
    if (ids->len == 0)
        fail(error, "there is no table to print");
    else
        fail(error, "this report has no table '%s'; it has: %s", id, id_list);
    return nullptr;
}

char *output_format_render(Document *document, const char *format, const char *table_id,
                           GError **error)
{
    const OutputFormat *output_format = find_format(format, error);
    if (!output_format)
        return nullptr;
    if (!table_id && output_format->render_document)
        return output_format->render_document(document);
    const Table *table = find_table(document, table_id, error);
    if (!table)
        return nullptr;
    document_filter_blocks(document, table->id);
    return output_format->render_document ? output_format->render_document(document)
                                          : output_format->render_table(table);
}

typedef struct {
    const Document *document;
    const OutputFormat *format;
} RenderTask;

/* Thread function. Returns a GPtrArray that alternates the names and contents of the files. */
static void *render_files(void *data)
{
    const Document *document = ((const RenderTask *)data)->document;
    const OutputFormat *format = ((const RenderTask *)data)->format;
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    if (format->render_document) {
        g_ptr_array_add(files, g_strdup(format->file_name));
        g_ptr_array_add(files, format->render_document(document));
    }
    g_autoptr(GPtrArray) tables = document_list_tables(document);
    for (guint i = 0; format->render_table && i < tables->len; i++) {
        const Table *table = tables->pdata[i];
        g_ptr_array_add(files, g_strconcat("tables/", table->id, format->file_name, nullptr));
        g_ptr_array_add(files, format->render_table(table));
    }
    return files;
}

bool output_format_write_files(const Document *document, bool all_formats, FileWriter *write,
                               void *user_data, GError **error)
{
    RenderTask tasks[G_N_ELEMENTS(formats)];
    GThread *threads[G_N_ELEMENTS(formats)];
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        tasks[i] = (RenderTask){document, &formats[i]};
        threads[i] = all_formats || formats[i].is_default
                         ? g_thread_new("render", render_files, &tasks[i])
                         : nullptr;
    }
    bool is_written = true;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(GPtrArray) files = threads[i] ? g_thread_join(threads[i]) : g_ptr_array_new();
        for (guint k = 0; is_written && k < files->len; k += 2)
            is_written = write(user_data, files->pdata[k], files->pdata[k + 1], error);
    }
    return is_written;
}
