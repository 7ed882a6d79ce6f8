#include "diff/metadata.h"

#include "diff/classifier.h"

#include <string.h>

static void compare_tables(const LeafPair *leaf)
{
    g_autofree char *a = g_strndup((const char *)leaf->a.data, leaf->a.size);
    g_autofree char *b = g_strndup((const char *)leaf->b.data, leaf->b.size);
    g_autoptr(GHashTable) b_values = g_hash_table_new(g_str_hash, g_str_equal);
    for (char *rest = b, *value; (value = strsep(&rest, "\n"));) {
        char *key = strsep(&value, "\t");
        g_hash_table_insert(b_values, key, value);
    }
    for (char *rest = a, *value; (value = strsep(&rest, "\n"));) {
        const char *key = strsep(&value, "\t");
        const char *b_value = g_hash_table_lookup(b_values, key);
        if (value && b_value && !g_str_equal(value, b_value))
            findings_add_root(leaf->findings, leaf->path,
                              &(RootDifference){KIND_UNKNOWN, bytes_wrap_string(value),
                                                bytes_wrap_string(b_value), .symbol = key});
    }
}

void metadata_compare_values(const LeafPair *leaf, PartKind part_kind, const char *format,
                             uint64_t layout_id)
{
    static const RootKind kinds[] = {[PART_TIME] = KIND_TIMESTAMP,
                                     [PART_OWNER] = KIND_OWNER,
                                     [PART_MODE] = KIND_MODE,
                                     [PART_ORDER] = KIND_ORDER,
                                     [PART_CODEC_OPTION] = KIND_COMPRESSION};
    if (part_kind == PART_TABLE) {
        compare_tables(leaf);
        return;
    }
    RootDifference root = {.a = leaf->a, .b = leaf->b, .group = format, .layout_id = layout_id};
    if (part_kind == PART_VALUE) {
        root.kind = classifier_get_text_kind(leaf->a, leaf->b);
        root.group = member_path_get_basename(leaf->path);
    } else {
        root.kind = kinds[part_kind];
    }
    findings_add_root(leaf->findings, leaf->path, &root);
}

static GString *join_names(const GPtrArray *names)
{
    GString *text = g_string_new(nullptr);
    for (size_t i = 0; i < MIN(names->len, MAX_ORDER_NAMES); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    return g_string_append(text, names->len > MAX_ORDER_NAMES ? ", ..." : "");
}

void metadata_add_order_root(Findings *findings, const MemberPath *path, RootKind kind,
                             const GPtrArray *a, const GPtrArray *b, const char *note)
{
    g_autoptr(GString) a_text = join_names(a);
    g_autoptr(GString) b_text = join_names(b);
    findings_add_root(findings, path,
                      &(RootDifference){kind, bytes_wrap_string(a_text->str),
                                        bytes_wrap_string(b_text->str), .is_summary = true,
                                        .note = note});
}

/* Returns the name of the next part from `*index` on that `other` also has, or nullptr. */
static const char *find_next_common_name(const Layout *layout, const Layout *other,
                                         GHashTable *ignored, size_t *index)
{
    while (*index < layout->parts->len) {
        const Part *part = layout_get_part(layout, (*index)++);
        if (part_has_stored_name(part) && layout_find_part(other, part->name) &&
            !(ignored && g_hash_table_contains(ignored, part->name)))
            return part->name;
    }
    return nullptr;
}

void metadata_compare_order(Findings *findings, const MemberPath *path, const Layout *a,
                            const Layout *b, GHashTable *ignored)
{
    g_autoptr(GPtrArray) a_names = g_ptr_array_new();
    g_autoptr(GPtrArray) b_names = g_ptr_array_new();
    for (size_t i = 0, j = 0; a_names->len <= MAX_ORDER_NAMES;) {
        const char *a_name = find_next_common_name(a, b, ignored, &i);
        const char *b_name = find_next_common_name(b, a, ignored, &j);
        if (!a_name || !b_name)
            break;
        if (a_names->len > 0 || !g_str_equal(a_name, b_name)) {
            g_ptr_array_add(a_names, (char *)a_name);
            g_ptr_array_add(b_names, (char *)b_name);
        }
    }
    if (a_names->len > 0)
        metadata_add_order_root(findings, &(MemberPath){path, "(order)"}, KIND_ORDER, a_names,
                                b_names, nullptr);
}

static bool differ_only_in_build_ids(const Layout *a, const Layout *b)
{
    for (size_t i = 0; i < a->parts->len; i++) {
        const Part *part = layout_get_part(a, i);
        const Part *other = layout_find_part(b, part->name);
        if (part->kind != PART_BUILD_ID && !(other && bytes_equal(part->bytes, other->bytes)))
            return false;
    }
    return true;
}

void metadata_add_build_id_root(const LeafPair *leaf, const Layout *a, const Layout *b)
{
    constexpr size_t NOTE_HEADER_SIZE = 16;
    const bool is_note = g_str_has_prefix(member_path_get_basename(leaf->path), ".note");
    const size_t prefix_size = bytes_count_common_prefix(leaf->a, leaf->b);
    const size_t start =
        is_note && prefix_size >= NOTE_HEADER_SIZE ? NOTE_HEADER_SIZE : prefix_size;
    RootDifference root = {KIND_UNKNOWN, bytes_slice_from(leaf->a, start),
                           bytes_slice_from(leaf->b, start), .is_binary = true,
                           .group = "build ID"};
    if (differ_only_in_build_ids(a, b))
        root.note = "only the build ID differs: the cause was stripped; compare the files "
                    "before stripping";
    else
        root.group = nullptr;
    leaf_add_root(leaf, root);
}
