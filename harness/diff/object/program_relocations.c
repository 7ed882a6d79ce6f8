/* Compares ELF relocation tables. Only offsets and addends may change, and only with their
 * targets. */
#include "diff/classifier.h"
#include "diff/object/program_internal.h"

#include <inttypes.h>
#include <string.h>

static const ElfSymbol *get_linked_symbol(ProgramPair *program, size_t side, uint64_t table_index,
                                          uint32_t index)
{
    static const ElfSymbol null_symbol = {.name = ""};
    static const ElfSymbol invalid_symbol = {.name = "(past the last symbol)"};
    if (!program->linked_symbols[side] || program->linked_table_indexes[side] != table_index) {
        g_clear_pointer(&program->linked_symbols[side], g_array_unref);
        program->linked_symbols[side] =
            elf_read_symbols(elf_get_file(program->layouts[side]), table_index);
        program->linked_table_indexes[side] = table_index;
    }
    const GArray *symbols = program->linked_symbols[side];
    if (index < symbols->len)
        return &g_array_index(symbols, ElfSymbol, index);
    return index == 0 ? &null_symbol : &invalid_symbol;
}

/* A relocation and its symbol. */
typedef struct {
    ElfRelocation entry;
    const ElfSymbol *symbol;
} SymbolReference;

static bool has_loaded_strings(const ElfSection *section)
{
    const uint64_t required_flags = SHF_ALLOC | SHF_STRINGS;
    return section && (section->header.sh_flags & required_flags) == required_flags &&
           section->header.sh_entsize <= 1;
}

static bool is_moved_address(ProgramPair *program, uint64_t a, uint64_t b)
{
    return elf_get_file(program->layouts[0])->header.e_type != ET_REL &&
           (program->has_loaded_root || address_map_has_shifts(program_get_address_map(program))) &&
           address_map_match_addresses(program_get_address_map(program), a, b);
}

static uint64_t get_target_offset(SymbolReference reference)
{
    return symbol_get_offset(reference.symbol) + reference.entry.addend;
}

static Bytes get_target_string(const ProgramPair *program, size_t side, SymbolReference reference)
{
    const Bytes strings = program_get_contents(program, side, reference.symbol->section->name);
    return bytes_slice_until(
        bytes_slice(strings, get_target_offset(reference), DIFF_MAX_VALUE_SIZE), 0, '\0');
}

/* A compiler assigns strings to sections by size, so a path that grows may move to another
 * section. */
static bool refer_to_moved_string(const ProgramPair *program, SymbolReference a, SymbolReference b)
{
    const ElfSection *a_section = a.symbol->section;
    const ElfSection *b_section = b.symbol->section;
    if (!has_loaded_strings(a_section) || !has_loaded_strings(b_section) ||
        g_str_equal(a_section->name, b_section->name))
        return false;
    const bool is_reported = g_hash_table_contains(program->parts_with_roots, a_section->name) ||
                             !layout_find_part(program->layouts[1], a_section->name);
    return is_reported && classifier_get_text_kind(get_target_string(program, 0, a),
                                                   get_target_string(program, 1, b)) == KIND_PATH;
}

static bool refer_to_same_string(const ProgramPair *program, SymbolReference a, SymbolReference b)
{
    if (!has_loaded_strings(a.symbol->section) || !has_loaded_strings(b.symbol->section))
        return false;
    const Bytes a_string = get_target_string(program, 0, a);
    const Bytes b_string = get_target_string(program, 1, b);
    return (a_string.size > 0 && a_string.size < DIFF_MAX_VALUE_SIZE &&
            bytes_equal(a_string, b_string)) ||
           path_changes_has_pair(program->path_changes, a_string, b_string);
}

/* Two labels with different numbers may still refer to the same string. */
static bool are_labels_of_same_string(const ProgramPair *program, SymbolReference a,
                                      SymbolReference b)
{
    if (!symbol_is_label(bytes_wrap_string(a.symbol->name)) ||
        !symbol_is_label(bytes_wrap_string(b.symbol->name)) || a.entry.addend != b.entry.addend)
        return false;
    a.entry.addend = b.entry.addend = 0;
    return refer_to_same_string(program, a, b);
}

/* Whether two addends refer to the same location in a loaded section. */
static bool refer_to_same_location(ProgramPair *program, SymbolReference a, SymbolReference b)
{
    const size_t section_index =
        layout_find_part(program->layouts[0], a.symbol->section->name)->format_data;
    /* A displacement is relative to the end of its instruction. */
    for (uint64_t bias = 0; b.symbol->section && bias <= 8; bias += 4) {
        if (refer_to_same_string(program, a, b) ||
            address_map_match_offsets(program_get_address_map(program), section_index,
                                      get_target_offset(a), get_target_offset(b)))
            return true;
        a.entry.addend += 4;
        b.entry.addend += 4;
    }
    return false;
}

typedef enum {
    MATCH_EQUIVALENT,
    MATCH_UNEXPLAINED, /* the target changed, but the addend does not match its move */
    MATCH_DIFFERENT,
} MatchResult;

static MatchResult match_addends(ProgramPair *program, SymbolReference a, SymbolReference b)
{
    const ElfSection *target = a.symbol->section;
    if (!target)
        return is_moved_address(program, a.entry.addend, b.entry.addend) ? MATCH_EQUIVALENT
                                                                         : MATCH_DIFFERENT;
    if (strstr(target->name, "debug_") && target->header.sh_flags & SHF_STRINGS)
        return program_is_same_string(program, target->name, a.entry.addend, b.entry.addend)
                   ? MATCH_EQUIVALENT
                   : MATCH_DIFFERENT;
    const bool has_only_path_changes = program_has_only_path_changes(program);
    if (!g_hash_table_contains(program->parts_with_roots, target->name) &&
        (!has_only_path_changes || program_has_equal_size(program, target->name)))
        return MATCH_DIFFERENT;
    const bool is_mapped = has_only_path_changes && target->header.sh_flags & SHF_ALLOC;
    return is_mapped && !refer_to_same_location(program, a, b) ? MATCH_UNEXPLAINED
                                                               : MATCH_EQUIVALENT;
}

static MatchResult match_references(ProgramPair *program, SymbolReference a, SymbolReference b)
{
    const bool is_same_offset = a.entry.offset == b.entry.offset ||
                                (is_moved_address(program, a.entry.offset, b.entry.offset));
    if (a.entry.type != b.entry.type || !is_same_offset)
        return MATCH_DIFFERENT;
    if (!g_str_equal(a.symbol->name, b.symbol->name))
        return are_labels_of_same_string(program, a, b) || refer_to_moved_string(program, a, b)
                   ? MATCH_EQUIVALENT
                   : MATCH_DIFFERENT;
    return a.entry.addend == b.entry.addend ? MATCH_EQUIVALENT : match_addends(program, a, b);
}

static char *describe_reference(SymbolReference reference)
{
    return g_strdup_printf("%s%+" PRId64 " (type %u at %#" PRIx64 ")", reference.symbol->name,
                           (int64_t)reference.entry.addend, reference.entry.type,
                           reference.entry.offset);
}

static void add_reference_root(ProgramPair *program, const LeafPair *leaf, const ElfSection *target,
                               SymbolReference a, SymbolReference b, bool is_undecided)
{
    g_autofree char *a_text = describe_reference(a);
    g_autofree char *b_text = describe_reference(b);
    const bool is_code = target && target->header.sh_flags & SHF_EXECINSTR;
    RootDifference root = {
        is_code ? KIND_CODE : KIND_UNKNOWN, bytes_wrap_string(a_text), bytes_wrap_string(b_text),
        .symbol = target ? symbols_find_name(program_get_symbols(program), 0, target,
                                             a.entry.offset - target->header.sh_addr)
                         : nullptr};
    if (is_undecided) {
        root.kind = KIND_UNDECIDED;
        root.note = UNEXPLAINED_NOTE;
    }
    program_add_root(program, leaf->path->name, root);
}

/* Whether the locations that `table` relocates have changed, so that its entries may not correspond
 * by index. */
static bool has_changed_target(ProgramPair *program, const ElfSection *table,
                               const ElfSection *target)
{
    if (table->header.sh_flags & SHF_ALLOC || !target)
        return program->has_loaded_root || program_has_code_change(program);
    const Part *part = layout_find_part(program->layouts[0], target->name);
    const bool describes_code = part->kind != PART_CODE && part->kind != PART_DATA;
    return g_hash_table_contains(program->parts_with_roots, target->name) ||
           (describes_code && (program->has_debug_shift || program_has_code_change(program)));
}

/* Whether the entries correspond by index despite a changed target. */
static bool has_corresponding_entries(const ProgramPair *program, const LeafPair *leaf,
                                      const ElfSection *table, const ElfSection *target)
{
    return program_has_only_path_changes(program) && leaf->a.size == leaf->b.size &&
           (table->header.sh_flags & SHF_ALLOC ||
            (target && program_has_equal_size(program, target->name)));
}

void program_compare_relocations(ProgramPair *program, const LeafPair *leaf)
{
    const ElfFile *a_file = elf_get_file(program->layouts[0]);
    const ElfFile *b_file = elf_get_file(program->layouts[1]);
    const ElfSection *a_table = program_find_section(program, 0, program->part->name);
    const ElfSection *b_table = program_find_section(program, 1, program->part->name);
    const ElfSection *target = elf_get_section(a_file, a_table->header.sh_info);
    program_add_table_consequence(leaf);
    const bool is_target_changed = has_changed_target(program, a_table, target);
    if (is_target_changed && !has_corresponding_entries(program, leaf, a_table, target))
        return;
    g_autoptr(GArray) a = elf_read_relocations(a_file, program->part->format_data);
    g_autoptr(GArray) b = elf_read_relocations(
        b_file, layout_find_part(program->layouts[1], program->part->name)->format_data);
    for (size_t i = 0; i < MAX(a->len, b->len); i++) {
        SymbolReference a_reference = {
            i < a->len ? g_array_index(a, ElfRelocation, i) : (ElfRelocation){}, nullptr};
        SymbolReference b_reference = {
            i < b->len ? g_array_index(b, ElfRelocation, i) : (ElfRelocation){}, nullptr};
        a_reference.symbol =
            get_linked_symbol(program, 0, a_table->header.sh_link, a_reference.entry.symbol);
        b_reference.symbol =
            get_linked_symbol(program, 1, b_table->header.sh_link, b_reference.entry.symbol);
        const MatchResult result = match_references(program, a_reference, b_reference);
        if (result == MATCH_EQUIVALENT)
            continue;
        add_reference_root(program, leaf, target, a_reference, b_reference,
                           is_target_changed || result == MATCH_UNEXPLAINED);
        /* The remaining entries may differ only because their indexes are shifted. */
        if (is_target_changed)
            return;
    }
}
