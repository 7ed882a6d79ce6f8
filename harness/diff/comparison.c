#include "diff/comparison.h"

#include "diff/leaf.h"
#include "diff/metadata.h"
#include "diff/object/program.h"
#include "format/format.h"
#include "util/text.h"

typedef struct {
    Findings *findings;
    DecompressionLimit *limits;
    unsigned depth;
    uint64_t last_layout_id;      /* incremented for each pair of layouts */
    uint64_t checksum_list_count; /* differing lists; the cause may be in another archive */
    bool is_strict;               /* no difference is classified as a consequence */
} Comparison;

/* Two layouts whose parts are being matched. */
typedef struct {
    const MemberPath *path;
    const Layout *a;
    const Layout *b;
    const char *format; /* the name of their format, or of the containing archive's */
    uint64_t layout_id;
    ProgramPair *program;        /* nullptr unless they are programs */
    PathChangeSet *path_changes; /* covers their direct parts only */
} LayoutPair;

static const char *const side_names[] = {"A", "B"};

static void compare_layouts(Comparison *comparison, LayoutPair pair);
static Layout *compare_file_pair(Comparison *comparison, const MemberPath *path, Bytes a, Bytes b,
                                 bool is_wrapped);

static void compare_as_bytes(const Comparison *comparison, const MemberPath *path, Bytes a, Bytes b)
{
    const Hunk full_range = hunk_span_all(a, b);
    leaf_compare_bytes(&(LeafPair){comparison->findings, path, a, b, .is_code = false}, &full_range,
                       1);
}

static Consequence get_consequence(PartKind part_kind)
{
    switch (part_kind) {
    case PART_OFFSETS:
        return CONSEQUENCE_OFFSETS;
    case PART_CHECKSUM:
    case PART_CHECKSUM_LIST:
        return CONSEQUENCE_CHECKSUMS;
    case PART_BUILD_ID:
        return CONSEQUENCE_BUILD_ID;
    case PART_PADDING:
        return CONSEQUENCE_PADDING;
    default:
        return CONSEQUENCE_TABLES;
    }
}

static void compare_contents(Comparison *comparison, const LayoutPair *pair, const Part *part,
                             PartKind part_kind, LeafPair *leaf)
{
    const Hunk full_range = hunk_span_all(leaf->a, leaf->b);
    if (part_kind == PART_FILE) {
        layout_free(compare_file_pair(comparison, leaf->path, leaf->a, leaf->b,
                                      part_is_compressed_body(part)));
    } else if (part_kind_is_metadata(part_kind)) {
        metadata_compare_values(leaf, part_kind, pair->format, pair->layout_id);
    } else if (part_kind == PART_BUILD_ID && comparison->is_strict) {
        metadata_add_build_id_root(leaf, pair->a, pair->b);
    } else if (pair->program && program_compare_part(pair->program, part, leaf)) {
        return;
    } else if (part_kind_is_derived(part_kind) && !comparison->is_strict) {
        findings_add_consequence(leaf->findings, get_consequence(part_kind),
                                 bytes_count_differing(leaf->a, leaf->b));
        comparison->checksum_list_count += part_kind == PART_CHECKSUM_LIST;
    } else if (part_kind == PART_TEXT || part_kind == PART_CHECKSUM_LIST) {
        leaf_compare_lines(leaf, '\n');
    } else {
        leaf->is_code = part_kind == PART_CODE;
        leaf_compare_bytes(leaf, &full_range, 1);
    }
}

static char *describe_stream(const Part *part, const Part *other)
{
    g_autofree char *size_text = text_format_count(part->bytes.size, "byte");
    const size_t prefix_size = bytes_count_common_prefix(part->bytes, other->bytes);
    if (part->bytes.size != other->bytes.size || prefix_size == part->bytes.size)
        return g_strdup_printf("%s, %s", codec_get_name(part->codec), size_text);
    return g_strdup_printf("%s, %s, with 0x%02x at offset %zu", codec_get_name(part->codec),
                           size_text, part->bytes.data[prefix_size], prefix_size);
}

static void add_compression_root(const Comparison *comparison, const MemberPath *path,
                                 const Part *a, const Part *b)
{
    g_autofree char *a_text = describe_stream(a, b);
    g_autofree char *b_text = describe_stream(b, a);
    findings_add_root(comparison->findings, path,
                      &(RootDifference){KIND_COMPRESSION, bytes_wrap_string(a_text),
                                        bytes_wrap_string(b_text), .is_summary = true,
                                        .group = "stream",
                                        .bytes = bytes_count_differing(a->bytes, b->bytes),
                                        .note = a->codec == b->codec
                                                    ? "the same contents, compressed in another way"
                                                    : nullptr});
}

static bool decompress_parts(const Comparison *comparison, const LayoutPair *pair, Part *a, Part *b,
                             LeafPair *leaf)
{
    g_autoptr(GError) error = nullptr;
    const bool has_a = part_get_contents(pair->a, a, &leaf->a, &error);
    if (has_a && part_get_contents(pair->b, b, &leaf->b, &error))
        return true;
    findings_add_note(comparison->findings, leaf->path, "compared as bytes: in %s, %s",
                      side_names[has_a], error->message);
    return false;
}

static bool have_equal_stored_bytes(const LayoutPair *pair, const Part *a, const Part *b)
{
    const Format *format = pair->a->format;
    return a->codec == b->codec && bytes_equal(a->bytes, b->bytes) &&
           (a->kind != PART_MEMBER || !format || !format->get_member_entry ||
            bytes_equal(format->get_member_entry(pair->a, a),
                        format->get_member_entry(pair->b, b)));
}

static void compare_parts(Comparison *comparison, const LayoutPair *pair, Part *a, Part *b)
{
    const MemberPath path = {pair->path, a->name};
    Findings *findings = comparison->findings;
    if (have_equal_stored_bytes(pair, a, b))
        return;
    /* A program's excluded sections are still compared, to identify their consequences. */
    if (!pair->program && findings_is_path_excluded(&path, &findings->options)) {
        findings->totals.excluded_count++;
        return;
    }
    if (a->kind == PART_MEMBER && b->kind == PART_MEMBER) {
        g_autoptr(Layout) a_member = layout_open_member(pair->a, a);
        g_autoptr(Layout) b_member = layout_open_member(pair->b, b);
        compare_layouts(comparison,
                        (LayoutPair){&path, a_member, b_member, .format = pair->format});
        return;
    }
    LeafPair leaf = {findings, &path, .is_big_endian = pair->a->is_big_endian,
                     .path_changes = pair->path_changes};
    if (!decompress_parts(comparison, pair, a, b, &leaf)) {
        compare_as_bytes(comparison, &path, a->bytes, b->bytes);
        return;
    }
    const bool is_compressed = a->codec != CODEC_NONE || b->codec != CODEC_NONE;
    const bool has_equal_contents = is_compressed && bytes_equal(leaf.a, leaf.b);
    if (has_equal_contents ||
        (a->codec != b->codec && a->codec != CODEC_NONE && b->codec != CODEC_NONE))
        add_compression_root(comparison, &path, a, b);
    else if (is_compressed)
        findings_add_consequence(findings, CONSEQUENCE_STREAMS,
                                 bytes_count_differing(a->bytes, b->bytes));
    if (!has_equal_contents)
        compare_contents(comparison, pair, a, a->kind == b->kind ? a->kind : PART_DATA, &leaf);
}

static void add_unpaired_part(Comparison *comparison, const LayoutPair *pair, Part *part,
                              bool is_added)
{
    if (!part_has_stored_name(part) && part->kind != PART_MEMBER) {
        Part empty = {.name = part->name, .bytes = bytes_wrap_string(""), .kind = part->kind};
        const LayoutPair generic_pair = {pair->path, pair->a, pair->b, pair->format,
                                         .layout_id = pair->layout_id};
        if (part->kind != PART_CODEC_OPTION)
            compare_parts(comparison, &generic_pair, is_added ? &empty : part,
                          is_added ? part : &empty);
        return;
    }
    if (pair->program && program_add_unpaired_part(pair->program, part, is_added))
        return;
    g_autoptr(Layout) member = part->kind == PART_MEMBER
                                   ? layout_open_member(is_added ? pair->b : pair->a, part)
                                   : nullptr;
    const Part *body = member ? layout_find_part(member, "") : part;
    g_autofree char *size_text =
        text_format_count(body->bytes.size, body->codec ? "compressed byte" : "byte");
    findings_add_unpaired(comparison->findings, &(MemberPath){pair->path, part->name}, is_added,
                          size_text, body->bytes.size);
}

static void compare_stage(Comparison *comparison, const LayoutPair *pair, unsigned stage)
{
    for (size_t i = 0; i < pair->a->parts->len; i++) {
        Part *a = layout_get_part(pair->a, i);
        if (pair->program && program_get_stage(a) != stage)
            continue;
        Part *b = layout_find_part(pair->b, a->name);
        if (b)
            compare_parts(comparison, pair, a, b);
        else
            add_unpaired_part(comparison, pair, a, false);
    }
    for (size_t i = 0; i < pair->b->parts->len; i++) {
        Part *b = layout_get_part(pair->b, i);
        if ((!pair->program || program_get_stage(b) == stage) &&
            !layout_find_part(pair->a, b->name))
            add_unpaired_part(comparison, pair, b, true);
    }
    if (pair->program)
        program_end_stage(pair->program, stage);
}

static void compare_layouts(Comparison *comparison, LayoutPair pair)
{
    const Format *format = pair.a->format;
    g_auto(PathChangeSet) path_changes = {};
    g_autoptr(ProgramPair) program =
        format && format->is_object_file && !comparison->is_strict
            ? program_new(comparison->findings, pair.path, pair.a, pair.b, &path_changes)
            : nullptr;
    pair.program = program;
    pair.layout_id = ++comparison->last_layout_id;
    pair.path_changes = &path_changes;
    if (format && !program)
        metadata_compare_order(comparison->findings, pair.path, pair.a, pair.b, nullptr);
    for (unsigned stage = 0; stage < (program ? PROGRAM_STAGE_COUNT : 1); stage++)
        compare_stage(comparison, &pair, stage);
    if (program)
        program_finish(program);
}

/* Returns a counter that increases whenever a difference is attributed to a cause. */
static uint64_t count_attributed(const Comparison *comparison, bool is_outermost)
{
    const FindingTotals *totals = &comparison->findings->totals;
    return totals->root_count + totals->excluded_count +
           (is_outermost ? 0 : comparison->checksum_list_count);
}

/* A consequence requires a root. If a file has none, compares it again in strict mode, which
 * reports its consequences as roots, and finally as bytes. */
static void compare_with_fallback(Comparison *comparison, LayoutPair pair)
{
    const bool is_outermost = comparison->depth == 0;
    const uint64_t initial_count = count_attributed(comparison, is_outermost);
    const FindingTotals saved_totals = comparison->findings->totals;
    comparison->depth++;
    compare_layouts(comparison, pair);
    if (count_attributed(comparison, is_outermost) == initial_count && !comparison->is_strict) {
        comparison->findings->totals = saved_totals;
        comparison->is_strict = true;
        compare_layouts(comparison, pair);
        comparison->is_strict = false;
    }
    comparison->depth--;
    if (count_attributed(comparison, is_outermost) == initial_count)
        compare_as_bytes(comparison, pair.path, pair.a->bytes, pair.b->bytes);
}

static Layout *open_layout(const Comparison *comparison, const MemberPath *path,
                           const Format *format, Bytes bytes, size_t side)
{
    if (!format)
        return nullptr;
    g_autoptr(GError) error = nullptr;
    Layout *layout = layout_open(format, bytes, &comparison->limits[side], &error);
    if (!layout)
        findings_add_note(comparison->findings, path,
                          "compared as bytes: %s cannot be read as %s: %s", side_names[side],
                          format->name, error->message);
    return layout;
}

static Layout *compare_file_pair(Comparison *comparison, const MemberPath *path, Bytes a, Bytes b,
                                 bool is_wrapped)
{
    const Format *a_format = format_detect(a, member_path_get_basename(path));
    const Format *b_format = format_detect(b, member_path_get_basename(path));
    if ((a_format || b_format) && comparison->depth >= LAYOUT_MAX_NESTING) {
        findings_add_note(comparison->findings, path,
                          "compared as bytes: it is nested past the limit of %d layers",
                          LAYOUT_MAX_NESTING);
        a_format = b_format = nullptr;
    }
    const bool are_comparable =
        a_format == b_format ||
        (a_format && b_format && a_format->wrapper_codec && b_format->wrapper_codec);
    if (!are_comparable)
        findings_add_note(comparison->findings, path, "compared as bytes: A is %s and B is %s",
                          a_format ? a_format->name : "of no known format",
                          b_format ? b_format->name : "of no known format");
    Layout *a_layout = open_layout(comparison, path, a_format, a, 0);
    g_autoptr(Layout) b_layout =
        a_layout && are_comparable ? open_layout(comparison, path, b_format, b, 1) : nullptr;
    if (b_layout) {
        const MemberPath inner_path = member_path_enter_file(path, a_format, is_wrapped);
        compare_with_fallback(
            comparison, (LayoutPair){&inner_path, a_layout, b_layout, .format = a_format->name});
        return a_layout;
    }
    const uint64_t initial_count = count_attributed(comparison, true);
    g_auto(PathChangeSet) path_changes = {};
    leaf_compare_contents(
        &(LeafPair){comparison->findings, path, a, b, .path_changes = &path_changes});
    if (count_attributed(comparison, true) == initial_count)
        findings_add_root(comparison->findings, path,
                          &(RootDifference){KIND_UNKNOWN, a, b, .is_binary = false});
    return a_layout;
}

Layout *comparison_diff_files(Findings *findings, const MemberPath *path, Bytes a, Bytes b,
                              DecompressionLimit limits[2])
{
    limits[0] = decompression_limit_create(a.size, findings->options.max_decompressed_size);
    limits[1] = decompression_limit_create(b.size, findings->options.max_decompressed_size);
    /* Keep layout IDs distinct from those of the other files in a directory. */
    Comparison comparison = {findings, limits, .last_layout_id = findings->totals.root_count << 32};
    return bytes_equal(a, b) ? nullptr : compare_file_pair(&comparison, path, a, b, false);
}
