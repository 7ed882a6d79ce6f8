/* Loaded strings that one side lacks in their section, but may have in another section. */
#include "diff/classifier.h"
#include "diff/object/program_internal.h"

/* Adds an undecided root, and returns true, if a constant section contains only path fragments. */
static bool add_path_fragment_root(ProgramPair *program, const Part *part, bool is_added)
{
    const Bytes empty = bytes_wrap_string("");
    RootDifference root = {KIND_UNKNOWN, is_added ? empty : part->bytes,
                           is_added ? part->bytes : empty, .is_binary = false};
    path_changes_mark_undecided(program->path_changes, &root, root.a, root.b);
    if (root.kind == KIND_UNDECIDED)
        findings_add_root(program->findings, &(MemberPath){program->path, part->name}, &root);
    return root.kind == KIND_UNDECIDED;
}

bool program_add_unpaired_part(ProgramPair *program, const Part *part, bool is_added)
{
    const ElfSection *section = program_find_section(program, is_added, part->name);
    if (!section || !(section->header.sh_flags & SHF_ALLOC))
        return false;
    if (part->kind != PART_STRINGS)
        return add_path_fragment_root(program, part, is_added);
    GArray *unmatched = program->unmatched_strings[is_added];
    const size_t initial_count = unmatched->len;
    Cursor cursor = {.bytes = part->bytes};
    while (cursor_has_more(&cursor) && unmatched->len < LEAF_MAX_ITEMS) {
        const TextItem item = {.text = cursor_read_string(&cursor), .part = part->name};
        if (item.text.size > 0)
            g_array_append_val(unmatched, item);
    }
    return unmatched->len > initial_count && cursor.offset == part->bytes.size;
}

/* Either item may be nullptr. */
static void add_string_root(ProgramPair *program, const TextItem *a, const TextItem *b)
{
    RootDifference root = {.a = a ? a->text : bytes_wrap_string(""),
                           .b = b ? b->text : bytes_wrap_string("")};
    root.kind = !a ? KIND_ADDED : !b ? KIND_REMOVED : classifier_get_text_kind(root.a, root.b);
    if (a && b)
        leaf_record_resize(program->resizes, root.a, root.b);
    /* A compiler creates a section when it emits the first string into it. */
    if (a && b && root.kind == KIND_PATH && !g_str_equal(a->part, b->part)) {
        g_hash_table_add(program->moved_path_sections, (char *)a->part);
        g_hash_table_add(program->moved_path_sections, (char *)b->part);
    }
    program_add_root(program, a ? a->part : b->part, root);
}

void program_end_stage(ProgramPair *program, unsigned stage)
{
    if (program->unmatched_strings[0]->len + program->unmatched_strings[1]->len == 0)
        return;
    const TextItems a = pairing_view_items(program->unmatched_strings[0]);
    const TextItems b = pairing_view_items(program->unmatched_strings[1]);
    pairing_match_equal(a, b);
    pairing_match_similar(a, b);
    for (size_t i = 0; i < a.count; i++)
        if (!a.items[i].is_unchanged && a.items[i].match)
            path_changes_add_texts(program->path_changes, a.items[i].text, a.items[i].match->text);
    /* A later stage may still find the string in a data section. */
    if (stage == 0)
        return;
    for (size_t i = 0; i < a.count; i++)
        if (!a.items[i].is_unchanged)
            add_string_root(program, &a.items[i], a.items[i].match);
    for (size_t i = 0; i < b.count; i++)
        if (!b.items[i].match)
            add_string_root(program, nullptr, &b.items[i]);
    g_array_set_size(program->unmatched_strings[0], 0);
    g_array_set_size(program->unmatched_strings[1], 0);
}
