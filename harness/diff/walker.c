/* Visits every leaf of one file. */
#include "diff/diff.h"
#include "diff/member_path.h"
#include "format/format.h"
#include "util/file.h"

typedef struct {
    DiffVisitor *visit;
    void *user_data;
    DecompressionLimit limit;
    unsigned depth;
} Walker;

static void walk_layout(Walker *walker, const MemberPath *path, const Layout *layout);

static void visit_leaf(const Walker *walker, const MemberPath *path, Bytes bytes, DiffRole role)
{
    g_autofree const char **names = member_path_get_names(path);
    walker->visit(&(DiffLeaf){names, bytes.data, bytes.size, role}, walker->user_data);
    bytes_mark_read(bytes);
}

static void walk_file(Walker *walker, const MemberPath *path, Bytes bytes, bool is_wrapped)
{
    const Format *format = walker->depth < LAYOUT_MAX_NESTING
                               ? format_detect(bytes, member_path_get_basename(path))
                               : nullptr;
    g_autoptr(Layout) layout =
        format ? layout_open(format, bytes, &walker->limit, nullptr) : nullptr;
    if (!layout) {
        visit_leaf(walker, path, bytes, DIFF_CONTENT);
        return;
    }
    const MemberPath inner_path = member_path_enter_file(path, format, is_wrapped);
    walker->depth++;
    walk_layout(walker, &inner_path, layout);
    walker->depth--;
}

static void walk_part(Walker *walker, const MemberPath *path, const Layout *layout, Part *part)
{
    Bytes contents;
    if (!part_get_contents(layout, part, &contents, nullptr)) {
        visit_leaf(walker, path, part->bytes, DIFF_CONTENT);
        return;
    }
    if (part->codec != CODEC_NONE)
        visit_leaf(walker, &(MemberPath){path, codec_get_stream_name(part->codec)}, part->bytes,
                   DIFF_DERIVED);
    if (part->kind == PART_MEMBER) {
        g_autoptr(Layout) member = layout_open_member(layout, part);
        walk_layout(walker, path, member);
    } else if (part->kind == PART_FILE) {
        walk_file(walker, path, contents, part_is_compressed_body(part));
    } else {
        visit_leaf(walker, path, contents,
                   part_kind_is_derived(part->kind)    ? DIFF_DERIVED
                   : part_kind_is_metadata(part->kind) ? DIFF_METADATA
                                                       : DIFF_CONTENT);
    }
}

static void walk_layout(Walker *walker, const MemberPath *path, const Layout *layout)
{
    g_autoptr(GString) order = g_string_new(nullptr);
    for (size_t i = 0; i < layout->parts->len; i++) {
        Part *part = layout_get_part(layout, i);
        walk_part(walker, &(MemberPath){path, part->name}, layout, part);
        if (part_has_stored_name(part))
            g_string_append_c(g_string_append(order, part->name), '\n');
    }
    if (order->len > 0)
        visit_leaf(walker, &(MemberPath){path, "(order)"}, bytes_wrap(order->str, order->len),
                   DIFF_METADATA);
}

void diff_walk_bytes(GBytes *file, const DiffOptions *options, DiffVisitor *visit, void *user_data)
{
    const Bytes bytes = bytes_wrap_gbytes(file);
    Walker walker = {
        visit, user_data,
        decompression_limit_create(bytes.size, options ? options->max_decompressed_size : 0), 0};
    walk_file(&walker, nullptr, bytes, false);
}

bool diff_walk_file(const char *path, DiffVisitor *visit, void *user_data, GError **error)
{
    g_autoptr(GBytes) file = file_map(path, error);
    if (file)
        diff_walk_bytes(file, nullptr, visit, user_data);
    return file != nullptr;
}
