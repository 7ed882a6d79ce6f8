/* The format-independent model of a report. A view builds each table and sentence once, and a
 * renderer writes it in one format. All text is unescaped: the renderers escape it. */
#pragma once

#include "model/difference.h"
#include "util/text.h"

typedef enum {
    STYLE_PLAIN,
    STYLE_SUCCESS,
    STYLE_FAILURE,
    STYLE_WARNING,
    STYLE_MUTED,
    STYLE_CODE,
} CellStyle;

typedef struct Document Document;

/* A panel shows the evidence for a cell. A renderer calls `write` only if its size limit allows.
 * Formats are rendered concurrently, so a PanelWriter must not modify `context`. */
typedef void PanelWriter(Document *document, const void *context);
typedef struct {
    PanelWriter *write;
    const void *context;
    GDestroyNotify free_context; /* nullptr if `context` is borrowed from the record */
} Panel;

typedef struct {
    char *text;
    CellStyle style;
    size_t label_length; /* bytes of `text` before ", " and the note, or a bar's suffix */
    char *note;          /* shown after the label in HTML and LaTeX; or nullptr */
    char *latex_note;    /* replaces `note` in LaTeX; or nullptr */
    TextRange highlight; /* the part of `text` that differs from the pair's other value */
    unsigned bar_height; /* positive if `text` is a bar that a renderer may draw */
    Panel panel;         /* zeroed if the cell has no panel */
} TableCell;

typedef enum {
    TABLE_PLAIN,
    TABLE_GRID, /* its styled cells are verdicts: coloured in HTML, test cases in JUnit */
    TABLE_DATA, /* machine-readable: omitted from reports unless selected by its id */
} TableRole;

typedef struct {
    char *id; /* unique in its document; nullptr if the table cannot be selected */
    TableRole role;
    bool has_value_pairs;
    bool has_multiple_verdicts; /* in each row that two cells identify */
    bool has_optional_notes;    /* the verdicts are clear without notes, so HTML may hide them */
    GPtrArray *headers;
    GArray *numeric_flags; /* of bool, one for each column */
    GArray *cells;         /* of TableCell, in row-major order */
} Table;

typedef enum {
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_SUMMARY, /* the overall result in one sentence */
    BLOCK_FINDING, /* a further statement that the record supports */
    BLOCK_CODE,
    BLOCK_TABLE,
    BLOCK_SECTION_MAP, /* a diagram of a file's sections; omitted by text formats */
} BlockKind;

typedef struct {
    BlockKind kind;
    int level;       /* of a heading, from 1 */
    CellStyle style; /* of a summary */
    char *text;
    Table *table;
    SectionRowArray layout; /* of a section map; borrowed from the record */
} Block;

struct Document {
    GPtrArray *blocks;
    guint appendix_index; /* from this block on, HTML collapses each section */
};

Document *document_new();
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

[[gnu::format(printf, 3, 4)]]
void document_add_heading(Document *document, int level, const char *format, ...);
[[gnu::format(printf, 2, 3)]]
void document_add_paragraph(Document *document, const char *format, ...);
[[gnu::format(printf, 3, 4)]]
void document_add_summary(Document *document, CellStyle style, const char *format, ...);
[[gnu::format(printf, 2, 3)]]
void document_add_finding(Document *document, const char *format, ...);
void document_add_code(Document *document, const char *text);
void document_start_appendix(Document *document);
/* Borrows `layout`. Adds nothing if it is empty. */
void document_add_section_map(Document *document, SectionRowArray layout);

/* Moves the last block to index 1, after the title, e.g. a summary computed from a table. */
void document_move_last_to_top(Document *document);

#define HEADERS(...) ((const char *const[]){__VA_ARGS__, nullptr})

/* Adds a table, which the document owns. `headers` is nullptr-terminated; the prefix '#' marks a
 * numeric column. If `id` is already in use, it gets a numeric suffix. */
Table *document_add_table(Document *document, const char *id, const char *const *headers);

/* Like document_add_table, with the role TABLE_GRID. */
Table *document_add_grid(Document *document, const char *id, const char *const *headers);

/* Returns `name` with a hyphen for each byte that is unsafe in a table's id, which is also a file
 * name. The caller frees the result. */
char *table_sanitize_id(const char *name);

/* Returns the first block of `kind`, or nullptr. */
const Block *document_find_block(const Document *document, BlockKind kind);

/* Returns the tables that have an id. The caller owns the array, but not the tables. */
GPtrArray *document_list_tables(const Document *document);

/* Removes all blocks except the table `id`; or, if `id` is nullptr, all except the summary and the
 * findings. */
void document_filter_blocks(Document *document, const char *id);

/* Appends a non-numeric column to a table that has no cells yet. `header` is taken literally. */
void table_add_column(Table *table, const char *header);

/* Each of these appends one cell, in row-major order. */
void table_add_cell(Table *table, CellStyle style, const char *text);
[[gnu::format(printf, 3, 4)]]
void table_add_cellf(Table *table, CellStyle style, const char *format, ...);
void table_add_number(Table *table, gint64 number);
void table_add_annotated_cell(Table *table, CellStyle style, const char *label, const char *note);

/* Appends a plain cell for each string. nullptr gives an empty cell. */
#define TABLE_ADD_TEXTS(table, ...)                                                                \
    table_add_texts(table, (const char *const[]){__VA_ARGS__},                                     \
                    G_N_ELEMENTS(((const char *const[]){__VA_ARGS__})))
void table_add_texts(Table *table, const char *const *texts, size_t count);

/* Appends a cell with a bar of `height` (0 to TABLE_BAR_MAX_HEIGHT), followed by `suffix`. */
constexpr int TABLE_BAR_MAX_HEIGHT = 8;
void table_add_bar(Table *table, CellStyle style, unsigned height, const char *suffix);

/* Replaces the last cell's note in HTML and LaTeX. The cell must already have a note. */
void table_set_short_note(Table *table, const char *note);

/* Replaces the last cell's note in LaTeX only, which has no panels for the details. */
void table_set_latex_note(Table *table, const char *note);

/* Appends a cell each for `a` and `b`, and highlights the range in which they differ. */
void table_add_value_pair(Table *table, const char *a, const char *b);

/* Attaches a panel to the last cell, which then owns it. */
void table_link_panel(Table *table, Panel panel);

size_t table_count_rows(const Table *table);
const TableCell *table_get_cell(const Table *table, size_t row, size_t column);
bool table_is_numeric(const Table *table, size_t column);

/* Returns the cell's text without its note. The caller frees it. */
char *table_cell_dup_label(const TableCell *cell);

/* Whether the table has so many columns that a renderer should rotate its headers. */
bool table_has_many_columns(const Table *table);

/* Runs the panel's writer on a new document, which the caller owns. */
Document *panel_build_document(const Panel *panel);

/* Whether the text formats (terminal and Markdown) show `block`. */
bool block_is_text(const Block *block);

/* The notes of a size-limited format: for a table truncated after `shown_count` rows (the caller
 * frees it), and for a truncated document. */
char *table_format_truncation_note(const Table *table, size_t shown_count);
#define DOCUMENT_TRUNCATION_NOTE "The rest did not fit; the record has it all."
