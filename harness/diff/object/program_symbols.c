/* Compares ELF symbol tables. Offsets are consequences; names, types and order may be roots. */
#include "diff/metadata.h"
#include "diff/object/program_internal.h"
#include "util/order.h"

#include <inttypes.h>

static int compare_by_b_offset(const void *a, const void *b)
{
    return THREE_WAY_COMPARE(symbol_get_offset(((const SymbolPair *)a)->b),
                             symbol_get_offset(((const SymbolPair *)b)->b));
}

static int compare_by_b_index(const void *a, const void *b)
{
    return THREE_WAY_COMPARE(((const SymbolPair *)a)->b, ((const SymbolPair *)b)->b);
}

/* A linker may sort symbols by size. */
static bool have_only_resized_symbols_moved(const SymbolPair *pairs, size_t count,
                                            GCompareFunc b_comparator)
{
    const SymbolPair *previous = nullptr;
    for (const SymbolPair *pair = pairs; pair < pairs + count; pair++) {
        if (pair->a->entry.st_size != pair->b->entry.st_size)
            continue;
        if (previous && b_comparator(previous, pair) > 0)
            return false;
        previous = pair;
    }
    return true;
}

/* Adds a root, and returns true, if sorting `pairs` with `b_comparator` changes their order. */
static bool compare_pair_order(const LeafPair *leaf, const SymbolPair *pairs, size_t count,
                               GCompareFunc b_comparator, const char *note)
{
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(SymbolPair));
    g_array_append_vals(sorted, pairs, (guint)count);
    g_array_sort(sorted, b_comparator);
    g_autoptr(GPtrArray) a_names = g_ptr_array_new();
    g_autoptr(GPtrArray) b_names = g_ptr_array_new();
    for (size_t i = 0; i < count && a_names->len <= MAX_ORDER_NAMES; i++) {
        const SymbolPair *other = &g_array_index(sorted, SymbolPair, i);
        if (a_names->len > 0 || other->a != pairs[i].a) {
            g_ptr_array_add(a_names, (char *)pairs[i].a->name);
            g_ptr_array_add(b_names, (char *)other->a->name);
        }
    }
    if (a_names->len == 0)
        return false;
    const bool may_be_derived = !leaf->is_code &&
                                path_changes_get_size_delta(leaf->path_changes) != 0 &&
                                have_only_resized_symbols_moved(pairs, count, b_comparator);
    metadata_add_order_root(
        leaf->findings, leaf->path, may_be_derived ? KIND_UNDECIDED : KIND_ORDER, a_names, b_names,
        may_be_derived ? UNDECIDED_NOTE_PREFIX "only symbols that changed their size have moved"
                       : note);
    return true;
}

void program_compare_symbol_order(ProgramPair *program, const LeafPair *leaf,
                                  const ElfSection *section)
{
    size_t count;
    const SymbolPair *pairs =
        symbols_get_section_pairs(program_get_symbols(program), section, &count);
    program->has_order_root |= compare_pair_order(leaf, pairs, count, compare_by_b_offset,
                                                  "its symbols are laid out in another order");
}

/* Formats the attributes of a symbol that no other section reflects. */
static char *describe_symbol(const ElfSymbol *symbol)
{
    const GElf_Sym *entry = &symbol->entry;
    const bool has_contents = symbol->section && symbol->section->header.sh_type != SHT_NOBITS;
    return g_strdup_printf(
        "%s, type %u, binding %u, visibility %u, value %#" PRIx64 ", size %" PRIu64,
        entry->st_shndx == SHN_UNDEF ? "undefined" : "defined", GELF_ST_TYPE(entry->st_info),
        GELF_ST_BIND(entry->st_info), entry->st_other,
        entry->st_shndx == SHN_ABS ? entry->st_value : 0, has_contents ? 0 : entry->st_size);
}

static bool have_equal_attributes(const SymbolPair *pair, bool has_code_change)
{
    const GElf_Sym *a = &pair->a->entry;
    const GElf_Sym *b = &pair->b->entry;
    const bool has_contents = pair->a->section && pair->a->section->header.sh_type != SHT_NOBITS;
    return a->st_info == b->st_info && a->st_other == b->st_other &&
           (a->st_shndx == SHN_UNDEF) == (b->st_shndx == SHN_UNDEF) &&
           (has_contents || a->st_size == b->st_size) &&
           (a->st_shndx != SHN_ABS || has_code_change || a->st_value == b->st_value);
}

static char *describe_location(const ElfSymbol *symbol)
{
    const GElf_Sym *entry = &symbol->entry;
    return g_strdup_printf("%s in section %u at %#" PRIx64 ", size %" PRIu64, symbol->name,
                           entry->st_shndx, entry->st_value, entry->st_size);
}

static bool is_location_explained(ProgramPair *program, const ElfSymbol *a, const ElfSymbol *b)
{
    const GElf_Sym *a_entry = &a->entry;
    const GElf_Sym *b_entry = &b->entry;
    if (!a->section || !b->section)
        return a_entry->st_shndx == b_entry->st_shndx &&
               (a_entry->st_value == b_entry->st_value || a_entry->st_shndx == SHN_ABS ||
                address_map_match_addresses(program_get_address_map(program), a_entry->st_value,
                                            b_entry->st_value));
    const char *section_name = a->section->name;
    if (!g_str_equal(section_name, b->section->name))
        return g_hash_table_contains(program->moved_path_sections, section_name);
    if (a_entry->st_size == b_entry->st_size &&
        (a_entry->st_value == b_entry->st_value || symbol_get_offset(a) == symbol_get_offset(b)))
        return true;
    /* An SHT_NOBITS section has no roots, and a zero-sized symbol may be past its section's end. */
    return a->section->header.sh_type == SHT_NOBITS ||
           a->section->header.sh_size != b->section->header.sh_size ||
           g_hash_table_contains(program->parts_with_roots, section_name) ||
           (a_entry->st_size == 0 && b_entry->st_size == 0 &&
            address_map_match_addresses(program_get_address_map(program), a_entry->st_value,
                                        b_entry->st_value));
}

/* Adds a root for the first entry whose name or location differs without an explanation. */
static void check_entries(ProgramPair *program, const SymbolTables *symbols)
{
    const bool expects_equal_names =
        !program->has_name_table_root && g_hash_table_size(program->moved_path_sections) == 0;
    for (size_t i = 0; i < symbols->tables[0]->len; i++) {
        const ElfSymbol *a = &g_array_index(symbols->tables[0], ElfSymbol, i);
        const ElfSymbol *b = &g_array_index(symbols->tables[1], ElfSymbol, i);
        if (symbol_is_label(bytes_wrap_string(a->name)) ||
            (g_str_equal(a->name, b->name) ? is_location_explained(program, a, b)
                                           : !expects_equal_names))
            continue;
        g_autofree char *a_text = describe_location(a);
        g_autofree char *b_text = describe_location(b);
        program_add_unexplained_root(program, program->part->name, nullptr, a_text, b_text);
        return;
    }
}

void program_compare_symbols(ProgramPair *program, const LeafPair *leaf)
{
    g_autoptr(SymbolTables) symbols =
        symbols_new(program->layouts[0], program->layouts[1], program->part->name);
    const bool has_code_change = program_has_code_change(program);
    for (size_t i = 0; i < symbols->pairs->len; i++) {
        const SymbolPair *pair = &g_array_index(symbols->pairs, SymbolPair, i);
        if (have_equal_attributes(pair, has_code_change))
            continue;
        g_autofree char *a = describe_symbol(pair->a);
        g_autofree char *b = describe_symbol(pair->b);
        RootDifference root = {KIND_UNKNOWN, bytes_wrap_string(a), bytes_wrap_string(b),
                               .symbol = pair->a->name};
        program_add_root(program, leaf->path->name, root);
    }
    /* A linker orders its symbol table by hash, so any new name may reorder it. */
    if (!has_code_change && !program->has_name_table_root)
        compare_pair_order(leaf, (const SymbolPair *)symbols->pairs->data, symbols->pairs->len,
                           compare_by_b_index, "the same symbols are listed in another order");
    if (program_has_only_path_changes(program) &&
        symbols->tables[0]->len == symbols->tables[1]->len)
        check_entries(program, symbols);
    program_add_table_consequence(leaf);
}
