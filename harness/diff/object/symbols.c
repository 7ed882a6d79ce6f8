#include "diff/object/symbols.h"

#include "util/order.h"

/* Aliases and labels may be between a symbol's start and an offset inside it. */
constexpr size_t MAX_LOOKBEHIND = 32;

uint64_t symbol_get_offset(const ElfSymbol *symbol)
{
    const GElf_Shdr *header = &symbol->section->header;
    const bool is_address = GELF_ST_TYPE(symbol->entry.st_info) != STT_TLS;
    return symbol->entry.st_value - (is_address ? header->sh_addr : 0);
}

bool symbol_is_label(Bytes name)
{
    return bytes_match_at(name, 0, ".L");
}

Bytes symbol_strip_checksum(Bytes name)
{
    constexpr size_t DIGIT_COUNT = 8;
    if (name.size <= DIGIT_COUNT + 1 || name.data[name.size - DIGIT_COUNT - 1] != '.')
        return name;
    for (size_t i = name.size - DIGIT_COUNT; i < name.size; i++)
        if (!g_ascii_isxdigit(name.data[i]))
            return name;
    return bytes_slice(name, 0, name.size - DIGIT_COUNT - 1);
}

static int compare_location(const ElfSection *section, uint64_t offset, const ElfSymbol *symbol)
{
    if (section != symbol->section)
        return section < symbol->section ? -1 : 1;
    return THREE_WAY_COMPARE(offset, symbol_get_offset(symbol));
}

/* Compares elements that start with a pointer to an ElfSymbol. */
static int compare_by_location(const void *a, const void *b)
{
    const ElfSymbol *a_symbol = *(const ElfSymbol *const *)a;
    return compare_location(a_symbol->section, symbol_get_offset(a_symbol),
                            *(const ElfSymbol *const *)b);
}

typedef struct {
    const ElfSection *section;
    uint64_t offset;
} SectionLocation;

static bool is_before_location(const void *element, const void *key)
{
    const SectionLocation *location = key;
    return compare_location(location->section, location->offset,
                            *(const ElfSymbol *const *)element) > 0;
}

/* Counts the elements of `sorted` before `offset` of `section`. */
static size_t count_symbols_before(GArray *sorted, const ElfSection *section, uint64_t offset)
{
    return order_find_lower_bound(sorted, &(SectionLocation){section, offset}, is_before_location);
}

/* Maps each name to its symbol, or to nullptr if the name is not unique. */
static GHashTable *index_names(const GArray *table)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < table->len; i++) {
        ElfSymbol *symbol = &g_array_index(table, ElfSymbol, i);
        if (!g_hash_table_insert(names, (char *)symbol->name, symbol))
            g_hash_table_insert(names, (char *)symbol->name, nullptr);
    }
    return names;
}

static void find_pairs(SymbolTables *symbols)
{
    g_autoptr(GHashTable) a_names = index_names(symbols->tables[0]);
    g_autoptr(GHashTable) b_names = index_names(symbols->tables[1]);
    for (size_t i = 0; i < symbols->tables[0]->len; i++) {
        const char *name = g_array_index(symbols->tables[0], ElfSymbol, i).name;
        const SymbolPair pair = {g_hash_table_lookup(a_names, name),
                                 g_hash_table_lookup(b_names, name)};
        if (!pair.a || !pair.b)
            continue;
        g_array_append_val(symbols->pairs, pair);
        /* A label's number does not identify its target. */
        if (pair.a->section && pair.b->section && pair.a->entry.st_size && pair.b->entry.st_size &&
            !symbol_is_label(bytes_wrap_string(name)) &&
            g_str_equal(pair.a->section->name, pair.b->section->name))
            g_array_append_val(symbols->sorted_pairs, pair);
    }
    g_array_sort(symbols->sorted_pairs, compare_by_location);
}

SymbolTables *symbols_new(const Layout *a, const Layout *b, const char *table_name)
{
    const Part *a_part = layout_find_part(a, table_name);
    const Part *b_part = layout_find_part(b, table_name);
    SymbolTables *symbols = g_new0(SymbolTables, 1);
    symbols->tables[0] = elf_read_symbols(elf_get_file(a), a_part ? a_part->format_data : 0);
    symbols->tables[1] = elf_read_symbols(elf_get_file(b), b_part ? b_part->format_data : 0);
    symbols->pairs = g_array_new(FALSE, FALSE, sizeof(SymbolPair));
    symbols->sorted_pairs = g_array_new(FALSE, FALSE, sizeof(SymbolPair));
    if (a_part && b_part && !bytes_equal(a_part->bytes, b_part->bytes))
        find_pairs(symbols);
    return symbols;
}

void symbols_free(SymbolTables *symbols)
{
    for (size_t side = 0; side < 2; side++) {
        g_array_unref(symbols->tables[side]);
        g_clear_pointer(&symbols->sorted_symbols[side], g_array_unref);
    }
    g_array_unref(symbols->pairs);
    g_array_unref(symbols->sorted_pairs);
    g_free(symbols);
}

static GArray *sort_by_location(const GArray *table)
{
    GArray *sorted = g_array_new(FALSE, FALSE, sizeof(ElfSymbol *));
    for (size_t i = 0; i < table->len; i++) {
        const ElfSymbol *symbol = &g_array_index(table, ElfSymbol, i);
        if (symbol->section && symbol->entry.st_size > 0)
            g_array_append_val(sorted, symbol);
    }
    g_array_sort(sorted, compare_by_location);
    return sorted;
}

const char *symbols_find_name(SymbolTables *symbols, size_t side, const ElfSection *section,
                              uint64_t offset)
{
    if (!symbols->sorted_symbols[side])
        symbols->sorted_symbols[side] = sort_by_location(symbols->tables[side]);
    const size_t end = count_symbols_before(symbols->sorted_symbols[side], section, offset + 1);
    for (size_t i = end; i > 0 && end - i < MAX_LOOKBEHIND; i--) {
        const ElfSymbol *symbol = g_array_index(symbols->sorted_symbols[side], ElfSymbol *, i - 1);
        if (symbol->section == section &&
            offset - symbol_get_offset(symbol) < symbol->entry.st_size)
            return symbol->name;
    }
    return nullptr;
}

const SymbolPair *symbols_get_section_pairs(const SymbolTables *symbols, const ElfSection *section,
                                            size_t *count)
{
    const size_t start = count_symbols_before(symbols->sorted_pairs, section, 0);
    *count = count_symbols_before(symbols->sorted_pairs, section, UINT64_MAX) - start;
    return *count ? &g_array_index(symbols->sorted_pairs, SymbolPair, start) : nullptr;
}

static int compare_by_a_offset(const void *a, const void *b)
{
    return THREE_WAY_COMPARE(((const Hunk *)a)->a_offset, ((const Hunk *)b)->a_offset);
}

static int compare_by_b_offset(const void *a, const void *b)
{
    return THREE_WAY_COMPARE(((const Hunk *)a)->b_offset, ((const Hunk *)b)->b_offset);
}

GArray *symbols_split_section(const SymbolTables *symbols, const ElfSection *section, size_t a_size,
                              size_t b_size)
{
    GArray *ranges = g_array_new(FALSE, TRUE, sizeof(Hunk));
    g_array_set_size(ranges, 1);
    size_t count;
    const SymbolPair *pairs = symbols_get_section_pairs(symbols, section, &count);
    for (size_t i = 0; i < count; i++) {
        const Hunk range = {symbol_get_offset(pairs[i].a), 0, symbol_get_offset(pairs[i].b), 0};
        const bool is_alias = i > 0 && range.a_offset == symbol_get_offset(pairs[i - 1].a);
        if (!is_alias && range.a_offset < a_size && range.b_offset < b_size)
            g_array_append_val(ranges, range);
    }
    /* On each side, each range ends where the next one starts. The sort is stable. */
    Hunk *range = (Hunk *)ranges->data;
    g_array_sort(ranges, compare_by_b_offset);
    for (size_t i = 0; i < ranges->len; i++)
        range[i].b_size =
            (i + 1 < ranges->len ? range[i + 1].b_offset : b_size) - range[i].b_offset;
    g_array_sort(ranges, compare_by_a_offset);
    for (size_t i = 0; i < ranges->len; i++)
        range[i].a_size =
            (i + 1 < ranges->len ? range[i + 1].a_offset : a_size) - range[i].a_offset;
    return ranges;
}
