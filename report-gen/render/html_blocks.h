/* Renders single blocks as HTML: tables, section maps and text. */
#pragma once

#include "report-gen/document/document.h"

typedef struct {
    GString *out;
    size_t max_length; /* of `out`; a block that would exceed it is omitted */
    /* TableCell * -> the number of its panel, if the page has that panel; or nullptr. */
    GHashTable *panel_numbers;
    int heading_offset; /* added to the level of each heading */
} HtmlWriter;

/* Appends block `index` of `document`. If it would exceed `max_length`, appends
 * DOCUMENT_TRUNCATION_NOTE instead and returns false. */
bool html_append_block(const HtmlWriter *writer, const Document *document, guint index);
