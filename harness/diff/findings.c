#include "diff/findings.h"

#include "util/text.h"

#include <fnmatch.h>
#include <string.h>

constexpr size_t MAX_HEX_BYTES = 32;
/* The bytes that a truncated value keeps before its first difference. */
constexpr size_t TRUNCATION_CONTEXT = DIFF_MAX_VALUE_SIZE / 4;

const char *const consequence_names[CONSEQUENCE_COUNT] = {
    "offsets and sizes", "tables", "checksums", "build IDs", "padding", "compressed streams"};

/* Entries beyond these limits are not listed; such roots and notes are still counted. */
typedef struct {
    size_t max_groups_per_kind;
    size_t max_groups_per_path;
    size_t max_other_paths;
    size_t max_notes;
} ListingLimits;

static ListingLimits get_listing_limits(const Findings *findings)
{
    return findings->options.is_verbose ? (ListingLimits){20000, SIZE_MAX, 100000, 10000}
                                        : (ListingLimits){100, 5, 5, 20};
}

typedef struct {
    Root *root;
    uint64_t layout_id;
    uint64_t first_path_hash;
    uint64_t last_path_hash;
    uint64_t values_hash;
    size_t rank_in_path;
} RootGroup;

static void group_free(void *group)
{
    model_unref(((RootGroup *)group)->root);
    g_free(group);
}

Findings *findings_new(const DiffOptions *options)
{
    Findings *findings = g_new0(Findings, 1);
    if (options)
        findings->options = *options;
    for (size_t i = 0; i < KIND_COUNT; i++)
        findings->groups[i] = g_ptr_array_new_with_free_func(group_free);
    findings->groups_by_key = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, nullptr);
    findings->parts_with_roots = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    return findings;
}

void findings_free(Findings *findings)
{
    for (size_t i = 0; i < KIND_COUNT; i++)
        g_ptr_array_unref(findings->groups[i]);
    g_hash_table_unref(findings->groups_by_key);
    g_hash_table_unref(findings->parts_with_roots);
    model_clear_DiffNoteArray(&findings->notes);
    g_free(findings);
}

bool findings_is_path_excluded(const MemberPath *path, const DiffOptions *options)
{
    if (!options->exclude_globs || !options->exclude_globs[0])
        return false;
    g_autofree const char **names = member_path_get_names(path);
    g_autofree char *joined = g_strjoinv("/", (char **)names);
    for (const char *const *glob = options->exclude_globs; *glob; glob++) {
        const char *start = *glob + (g_str_has_prefix(*glob, "./") ? 2 : 0);
        g_autofree char *pattern =
            g_strndup(start, strlen(start) - (g_str_has_suffix(start, "/") ? 1 : 0));
        for (const char *suffix = joined; *suffix; suffix++)
            if ((suffix == joined || suffix[-1] == '/') &&
                fnmatch(pattern, suffix, FNM_LEADING_DIR) == 0)
                return true;
    }
    return false;
}

/* Returns nullptr for nullptr. */
static char *escape_optional(const char *text)
{
    return text ? text_escape_string(text) : nullptr;
}

static StringArray escape_path(const MemberPath *path)
{
    g_autofree const char **names = member_path_get_names(path);
    StringArray escaped_names = {};
    for (size_t i = 0; names[i]; i++) {
        g_autofree char *name = text_escape(names[i], strlen(names[i]));
        ARRAY_APPEND(&escaped_names, name);
    }
    return escaped_names;
}

static uint64_t hash_path(const MemberPath *path)
{
    uint64_t hash = 0;
    for (; path; path = path->parent)
        hash = bytes_hash(bytes_wrap_string(path->name), hash);
    return hash;
}

static char *format_value(const RootDifference *root, Bytes value, bool *is_truncated)
{
    if (root->is_binary) {
        char hex[2 * MAX_HEX_BYTES + 1] = "";
        for (size_t i = 0; i < MIN(value.size, MAX_HEX_BYTES); i++)
            g_snprintf(hex + 2 * i, 3, "%02x", value.data[i]);
        *is_truncated |= value.size > MAX_HEX_BYTES;
        return g_strdup(hex);
    }
    if (MAX(root->a.size, root->b.size) > DIFF_MAX_VALUE_SIZE) {
        const size_t prefix_size = bytes_count_common_prefix(root->a, root->b);
        value = bytes_slice(value, prefix_size - MIN(prefix_size, TRUNCATION_CONTEXT),
                            DIFF_MAX_VALUE_SIZE);
        *is_truncated = true;
    }
    return text_escape(value.data, value.size);
}

static Root *create_root(const MemberPath *path, const RootDifference *difference)
{
    Root *root = MODEL_NEW(Root, .kind = difference->kind, .hex = difference->is_binary,
                           .cut = difference->is_truncated, .line = (int64_t)difference->line);
    root->path = escape_path(path);
    root->a = format_value(difference, difference->a, &root->cut);
    root->b = format_value(difference, difference->b, &root->cut);
    root->symbol = escape_optional(difference->symbol);
    root->attribute = escape_optional(difference->attribute);
    root->note = escape_optional(difference->note);
    if (difference->has_offset)
        MODEL_SET(root, offset, (int64_t)difference->offset);
    MODEL_SET(root, bytes, 0);
    return root;
}

static uint64_t hash_values(Bytes a, Bytes b)
{
    return bytes_hash(bytes_slice(a, 0, DIFF_MAX_VALUE_SIZE),
                      bytes_hash(bytes_slice(b, 0, DIFF_MAX_VALUE_SIZE), a.size));
}

/* Paths under one renamed directory share a key, as do all binary changes in one symbol. */
static uint64_t get_group_key(const RootDifference *root, uint64_t path_hash, uint64_t values_hash,
                              uint64_t difference_hash)
{
    if (root->group)
        return bytes_hash(bytes_wrap_string(root->group), root->kind);
    if (root->kind == KIND_PATH || root->kind == KIND_TIMESTAMP)
        return difference_hash + root->kind;
    if (root->is_binary && root->symbol)
        return bytes_hash(bytes_wrap_string(root->symbol), path_hash + root->kind);
    return values_hash + root->kind + (root->is_binary ? path_hash : 0);
}

/* Returns a new group for a root whose `key` is new; the last group if `path` has reached
 * max_groups_per_path; or nullptr if the kind has reached max_groups_per_kind. */
static RootGroup *create_group(Findings *findings, const MemberPath *path,
                               const RootDifference *root, uint64_t key)
{
    GPtrArray *groups = findings->groups[root->kind];
    RootGroup *last_group = groups->len ? groups->pdata[groups->len - 1] : nullptr;
    const uint64_t path_hash = hash_path(path);
    const size_t rank =
        last_group && last_group->first_path_hash == path_hash ? last_group->rank_in_path + 1 : 0;
    if (rank >= get_listing_limits(findings).max_groups_per_path)
        return last_group;
    if (groups->len >= get_listing_limits(findings).max_groups_per_kind)
        return nullptr;
    RootGroup *group = g_new0(RootGroup, 1);
    group->root = create_root(path, root);
    group->first_path_hash = group->last_path_hash = path_hash;
    group->values_hash = hash_values(root->a, root->b);
    group->rank_in_path = rank;
    g_ptr_array_add(groups, group);
    g_hash_table_insert(findings->groups_by_key, g_memdup2(&key, sizeof key), group);
    return group;
}

static void mark_part_with_root(Findings *findings, const MemberPath *path)
{
    /* The outermost level is the file itself, and the next is its top-level part. */
    const MemberPath *top_level_part = path;
    while (top_level_part && top_level_part->parent && top_level_part->parent->parent)
        top_level_part = top_level_part->parent;
    const char *name = top_level_part ? top_level_part->name : "";
    if (!g_hash_table_contains(findings->parts_with_roots, name))
        g_hash_table_add(findings->parts_with_roots, g_strdup(name));
}

void findings_add_root(Findings *findings, const MemberPath *path, const RootDifference *root)
{
    if (findings_is_path_excluded(path, &findings->options)) {
        findings->totals.excluded_count++;
        return;
    }
    Bytes a = root->a;
    Bytes b = root->b;
    bytes_trim_to_difference(&a, &b);
    const uint64_t changed_bytes = root->is_summary   ? root->bytes
                                   : a.size == b.size ? bytes_count_differing(a, b)
                                                      : MAX(a.size, b.size);
    findings->totals.root_count++;
    findings->totals.non_path_root_count += root->kind != KIND_PATH && root->kind != KIND_UNDECIDED;
    findings->totals.root_bytes += changed_bytes;
    mark_part_with_root(findings, path);

    const uint64_t path_hash = hash_path(path);
    const uint64_t values_hash = hash_values(root->a, root->b);
    const uint64_t key = get_group_key(root, path_hash, values_hash, hash_values(a, b));
    RootGroup *group = g_hash_table_lookup(findings->groups_by_key, &key);
    if (!group)
        group = create_group(findings, path, root, key);
    if (!group) {
        findings->unlisted_root_count++;
        return;
    }
    if (root->layout_id == 0 || root->layout_id != group->layout_id) {
        group->root->count++;
        group->root->values_vary |= values_hash != group->values_hash;
    }
    if (path_hash != group->last_path_hash &&
        group->root->also.count < get_listing_limits(findings).max_other_paths) {
        g_auto(StringArray) other_path = escape_path(path);
        ARRAY_APPEND(&group->root->also, other_path);
    }
    group->last_path_hash = path_hash;
    group->layout_id = root->layout_id;
    group->root->bytes += (int64_t)changed_bytes;
}

void findings_add_unpaired(Findings *findings, const MemberPath *path, bool is_added,
                           const char *description, uint64_t size)
{
    const Bytes present = bytes_wrap_string(description);
    const Bytes absent = bytes_wrap_string("");
    char group[32];
    g_snprintf(group, sizeof group, "%" G_GUINT64_FORMAT, hash_path(path->parent));
    findings_add_root(findings, path,
                      &(RootDifference){.kind = is_added ? KIND_ADDED : KIND_REMOVED,
                                        .a = is_added ? absent : present,
                                        .b = is_added ? present : absent,
                                        .is_summary = true,
                                        .bytes = size,
                                        .group = group});
}

void findings_add_consequence(Findings *findings, Consequence consequence, uint64_t bytes)
{
    findings->totals.consequence_bytes[consequence] += bytes;
}

void findings_add_note(Findings *findings, const MemberPath *path, const char *format, ...)
{
    if (findings->notes.count >= get_listing_limits(findings).max_notes) {
        findings->unlisted_note_count++;
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    DiffNote *note = MODEL_NEW(DiffNote);
    note->path = escape_path(path);
    note->text = text_escape_string(text);
    ARRAY_APPEND(&findings->notes, note);
}

void findings_write_record(const Findings *findings, DiffRecord *record)
{
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        for (size_t i = 0; i < findings->groups[kind]->len; i++) {
            const RootGroup *group = findings->groups[kind]->pdata[i];
            ARRAY_APPEND(&record->roots, MODEL_REF(group->root));
        }
    }
    const FindingTotals *totals = &findings->totals;
    for (size_t i = 0; i < CONSEQUENCE_COUNT; i++)
        if (totals->consequence_bytes[i] > 0)
            MAP_PUT(&record->consequences, consequence_names[i],
                    (int64_t)totals->consequence_bytes[i]);
    MODEL_SET(record, notes, findings->notes);
    record->changed_bytes = (int64_t)totals->root_bytes;
    record->unlisted_roots = (int64_t)findings->unlisted_root_count;
    record->unlisted_notes = (int64_t)findings->unlisted_note_count;
    record->excluded = (int64_t)totals->excluded_count;
}
