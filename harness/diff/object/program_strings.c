/* Compares a program's string tables, and the offsets into them. */
#include "diff/object/program_internal.h"

#include <string.h>

constexpr size_t MAX_STRING_TABLES = 8;

static bool is_same_string(const StringTable *table, uint64_t a_offset, uint64_t b_offset)
{
    if (a_offset >= table->sides[0].size || b_offset >= table->sides[1].size)
        return false;
    const Bytes a =
        bytes_slice_until(bytes_slice(table->sides[0], a_offset, DIFF_MAX_VALUE_SIZE), 0, '\0');
    const Bytes b =
        bytes_slice_until(bytes_slice(table->sides[1], b_offset, DIFF_MAX_VALUE_SIZE), 0, '\0');
    return bytes_equal(a, b) ||
           (g_hash_table_contains(table->changed_ends[0], GSIZE_TO_POINTER(a_offset + a.size)) &&
            g_hash_table_contains(table->changed_ends[1], GSIZE_TO_POINTER(b_offset + b.size)));
}

bool program_is_same_string(const ProgramPair *program, const char *table, uint64_t a, uint64_t b)
{
    for (size_t i = 0; i < program->string_tables->len; i++) {
        const StringTable *candidate = &g_array_index(program->string_tables, StringTable, i);
        /* Match by suffix, so that ".debug_str" also selects ".zdebug_str". */
        const bool is_selected = table ? g_str_has_suffix(candidate->name, table + 1)
                                       : strstr(candidate->name, "debug_") != nullptr;
        if (is_selected && is_same_string(candidate, a, b))
            return true;
    }
    return false;
}

static bool match_stored_offsets(const ProgramPair *program, const char *table,
                                 const LeafPair *leaf, size_t a_offset, size_t b_offset)
{
    return program_is_same_string(program, table,
                                  bytes_read_uint(leaf->a, a_offset, 4, leaf->is_big_endian),
                                  bytes_read_uint(leaf->b, b_offset, 4, leaf->is_big_endian));
}

/* In a section whose sh_link is a string table, each entry starts with an offset into that table.
 * Returns how many bytes from these offsets on belong to one that gives the same string. */
static size_t match_entry_name_offset(const ProgramPair *program, const LeafPair *leaf,
                                      size_t a_offset, size_t b_offset)
{
    const ElfFile *file = elf_get_file(program->layouts[0]);
    const ElfSection *section = file ? elf_get_section(file, program->part->format_data) : nullptr;
    const ElfSection *table = section ? elf_get_section(file, section->header.sh_link) : nullptr;
    if (!table || table->header.sh_type != SHT_STRTAB || section->header.sh_entsize == 0)
        return 0;
    const size_t byte_index = a_offset % section->header.sh_entsize;
    return byte_index < 4 && byte_index <= b_offset &&
                   match_stored_offsets(program, table->name, leaf, a_offset - byte_index,
                                        b_offset - byte_index)
               ? 4 - byte_index
               : 0;
}

size_t program_match_string_offset(const ProgramPair *program, const LeafPair *leaf,
                                   size_t a_offset, size_t b_offset)
{
    const bool has_string_offsets =
        program->part->kind == PART_DEBUG_LINES || g_str_has_prefix(program->part->name, ".debug");
    for (size_t byte_index = 0;
         has_string_offsets && byte_index < 4 && byte_index <= MIN(a_offset, b_offset);
         byte_index++)
        if (match_stored_offsets(program, nullptr, leaf, a_offset - byte_index,
                                 b_offset - byte_index))
            return 4 - byte_index;
    return match_entry_name_offset(program, leaf, a_offset, b_offset);
}

/* Whether a name that one side lacks belongs to something that is compared elsewhere: a section, or
 * the label of a constant. */
static bool is_reported_elsewhere(const LeafPair *leaf, const RootDifference *root)
{
    ProgramPair *program = leaf->program;
    if (!g_str_equal(program->part->name, ".strtab") || (root->a.size > 0 && root->b.size > 0))
        return false;
    const size_t side = root->a.size == 0;
    const Bytes text = side ? root->b : root->a;
    g_autofree char *name = g_strndup((const char *)text.data, text.size);
    return (program_find_section(program, side, name) &&
            !program_find_section(program, !side, name)) ||
           (symbol_is_label(text) && address_map_has_shifts(program_get_address_map(program)));
}

static GHashTable *find_unit_labels(const GArray *symbols)
{
    GHashTable *labels = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < symbols->len; i++) {
        const ElfSymbol *symbol = &g_array_index(symbols, ElfSymbol, i);
        if (symbol->section && g_str_has_suffix(symbol->section->name, "debug_info"))
            g_hash_table_add(labels, (char *)symbol->name);
    }
    return labels;
}

static bool is_unit_label(ProgramPair *program, size_t side, Bytes text)
{
    if (symbol_strip_checksum(text).size == text.size)
        return false;
    if (!program->unit_labels[side])
        program->unit_labels[side] = find_unit_labels(program_get_symbols(program)->tables[side]);
    g_autofree char *name = g_strndup((const char *)text.data, text.size);
    return g_hash_table_contains(program->unit_labels[side], name);
}

/* Whether the names are labels with a checksum of debug entries, which are compared separately. */
static bool are_unit_labels(ProgramPair *program, const RootDifference *root)
{
    return elf_get_file(program->layouts[0]) && g_str_equal(program->part->name, ".strtab") &&
           (root->a.size == 0 || is_unit_label(program, 0, root->a)) &&
           (root->b.size == 0 || is_unit_label(program, 1, root->b));
}

/* Also records the string in `changed_ends`, since offsets into it must change with it. */
static bool annotate_attribute(const LeafPair *leaf, RootDifference *root)
{
    ProgramPair *program = leaf->program;
    StringTable *table =
        &g_array_index(program->string_tables, StringTable, program->string_tables->len - 1);
    const Bytes values[] = {root->a, root->b};
    for (size_t side = 0; side < 2; side++)
        if (bytes_is_subrange(values[side], table->sides[side]))
            g_hash_table_add(
                table->changed_ends[side],
                GSIZE_TO_POINTER((size_t)(values[side].data - table->sides[side].data) +
                                 values[side].size));
    if (root->has_offset)
        root->attribute = program_find_attribute(program, table->name, root->offset);
    if (g_strcmp0(root->attribute, "DW_AT_comp_dir") == 0 && root->b.size > 0)
        root->kind = KIND_PATH;
    if (are_unit_labels(program, root)) {
        program->has_name_table_root = true;
        return false;
    }
    return !is_reported_elsewhere(leaf, root);
}

void program_compare_strings(ProgramPair *program, LeafPair *leaf)
{
    const char *name = program->part->name;
    const ElfSection *section = program_find_section(program, 0, name);
    const bool is_indexed =
        strstr(name, "debug_") || (section && section->header.sh_type == SHT_STRTAB);
    if (is_indexed && program->string_tables->len < MAX_STRING_TABLES) {
        const StringTable table = {
            name,
            {leaf->a, leaf->b},
            {g_hash_table_new(nullptr, nullptr), g_hash_table_new(nullptr, nullptr)}};
        g_array_append_val(program->string_tables, table);
        leaf->annotate = annotate_attribute;
    }
    leaf_compare_lines(leaf, '\0');
}
