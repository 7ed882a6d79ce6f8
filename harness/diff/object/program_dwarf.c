/* DWARF: compares entries attribute by attribute, and finds the attribute that refers to a
 * string. */
#include "diff/classifier.h"
#include "diff/object/program_internal.h"
#include "format/object/dwarf.h"

#include <dwarf.h>

static DwarfReader open_reader(const ProgramPair *program, size_t side, Bytes info,
                               bool is_split_dwarf)
{
    return dwarf_reader_create(
        info,
        program_get_contents(program, side, is_split_dwarf ? ".debug_abbrev.dwo" : ".debug_abbrev"),
        program->layouts[side]->is_big_endian);
}

static bool is_split_dwarf(const ProgramPair *program)
{
    return g_str_has_suffix(program->part->name, ".dwo");
}

/* Converts a string index to a string offset. A split DWARF file has a single offsets table. */
static void resolve_string_index(const ProgramPair *program, size_t side, const DwarfReader *reader,
                                 DwarfAttribute *attribute)
{
    const size_t size = reader->offset_size;
    const uint64_t header_size = reader->version >= 5 ? 2 * size : 0;
    attribute->class = DWARF_STRING_OFFSET;
    attribute->value =
        bytes_read_uint(program_get_contents(program, side, ".debug_str_offsets.dwo"),
                        header_size + attribute->value * size, size, reader->section.is_big_endian);
}

static const char *get_string_table_name(const ProgramPair *program,
                                         const DwarfAttribute *attribute)
{
    if (attribute->class == DWARF_LINE_STRING_OFFSET)
        return ".debug_line_str";
    return is_split_dwarf(program) ? ".debug_str.dwo" : ".debug_str";
}

/* Whether a difference in this attribute is a consequence of another difference. */
static bool is_derived_attribute(ProgramPair *program, const LeafPair *leaf,
                                 const DwarfAttribute *a, const DwarfAttribute *b)
{
    switch (a->class) {
    case DWARF_INLINE_STRING:
        /* Once code has changed, entries at the same position need not describe the same entity. */
        return leaf->is_derived && a->name == DW_AT_name && a->tag != DW_TAG_compile_unit;
    case DWARF_STRING_OFFSET:
    case DWARF_LINE_STRING_OFFSET:
        return program_is_same_string(program, get_string_table_name(program, a), a->value,
                                      b->value) ||
               leaf->is_derived;
    case DWARF_REFERENCE:
        /* A split DWARF file contains no addresses, and its tables do not move. */
        return !is_split_dwarf(program) || leaf->is_derived || program->has_debug_shift;
    default:
        /* Before DWARF 4, a section offset was encoded as a constant. */
        return leaf->is_derived || a->name == DW_AT_stmt_list || a->name == DW_AT_GNU_dwo_id ||
               (a->class == DWARF_EXPRESSION && program->has_debug_shift);
    }
}

static Bytes get_attribute_string(const ProgramPair *program, size_t side,
                                  const DwarfAttribute *attribute)
{
    if (attribute->class == DWARF_INLINE_STRING)
        return attribute->bytes;
    const char *table = get_string_table_name(program, attribute);
    return bytes_slice_until(bytes_slice(program_get_contents(program, side, table),
                                         attribute->value, DIFF_MAX_VALUE_SIZE + 1),
                             0, '\0');
}

static void add_attribute_root(ProgramPair *program, const LeafPair *leaf, const DwarfAttribute *a,
                               const DwarfAttribute *b)
{
    RootDifference root = {KIND_UNKNOWN, a->bytes, b->bytes, .is_binary = true,
                           .attribute = dwarf_get_attribute_name(a->name)};
    char numbers[2][24];
    if (a->class == DWARF_INLINE_STRING || a->class == DWARF_STRING_OFFSET ||
        a->class == DWARF_LINE_STRING_OFFSET) {
        root.a = get_attribute_string(program, 0, a);
        root.b = get_attribute_string(program, 1, b);
        if (bytes_equal(root.a, root.b))
            return;
        root.is_binary = false;
        root.kind =
            a->name == DW_AT_comp_dir ? KIND_PATH : classifier_get_text_kind(root.a, root.b);
        path_changes_add_texts(program->path_changes, root.a, root.b);
        program->has_debug_shift |= a->bytes.size != b->bytes.size;
    } else if (a->class == DWARF_CONSTANT && a->bytes.size <= 8) {
        g_snprintf(numbers[0], sizeof numbers[0], "%" G_GUINT64_FORMAT, a->value);
        g_snprintf(numbers[1], sizeof numbers[1], "%" G_GUINT64_FORMAT, b->value);
        root = (RootDifference){KIND_UNKNOWN, bytes_wrap_string(numbers[0]),
                                bytes_wrap_string(numbers[1]), .attribute = root.attribute,
                                .group = root.attribute};
    }
    leaf_add_root(leaf, root);
}

/* Whether the attribute may change with a path in a way that the address map does not cover. */
static bool is_unmapped_attribute(const ProgramPair *program, const DwarfAttribute *a,
                                  const DwarfAttribute *b)
{
    return a->name == DW_AT_stmt_list || a->name == DW_AT_macros || a->name == DW_AT_GNU_macros ||
           a->name == DW_AT_macro_info || a->name == DW_AT_GNU_dwo_id ||
           a->class == DWARF_STRING_OFFSET || a->class == DWARF_LINE_STRING_OFFSET ||
           (a->class == DWARF_CONSTANT &&
            b->value - a->value == (uint64_t)path_changes_get_size_delta(program->path_changes));
}

static void compare_remainder(const LeafPair *leaf, Bytes a, Bytes b)
{
    if (leaf->is_derived)
        findings_add_consequence(leaf->findings, CONSEQUENCE_TABLES, bytes_count_differing(a, b));
    else if (!bytes_equal(a, b))
        leaf_add_root(leaf,
                      (RootDifference){KIND_UNKNOWN, a, b, .is_binary = true, .group = "entries",
                                       .note = "the debug entries part ways here"});
}

static void compare_units(ProgramPair *program, const LeafPair *leaf, DwarfReader *a,
                          DwarfReader *b)
{
    uint64_t relocated_bytes = 0;
    for (;;) {
        const size_t a_offset = a->unit.offset;
        const size_t b_offset = b->unit.offset;
        DwarfAttribute a_attribute;
        DwarfAttribute b_attribute;
        const bool has_a = dwarf_read_next_attribute(a, &a_attribute);
        const bool has_b = dwarf_read_next_attribute(b, &b_attribute);
        if (!has_a || !has_b || a_attribute.tag != b_attribute.tag ||
            a_attribute.name != b_attribute.name || a_attribute.class != b_attribute.class) {
            compare_remainder(leaf, bytes_slice_from(a->unit.bytes, a_offset),
                              bytes_slice_from(b->unit.bytes, b_offset));
            break;
        }
        const bool is_number = a_attribute.class != DWARF_INLINE_STRING &&
                               a_attribute.class != DWARF_EXPRESSION && a_attribute.bytes.size <= 8;
        if (is_number ? a_attribute.value == b_attribute.value
                      : bytes_equal(a_attribute.bytes, b_attribute.bytes))
            continue;
        if (a_attribute.class == DWARF_STRING_INDEX && is_split_dwarf(program) &&
            !program_find_section(program, 0, ".debug_cu_index")) {
            resolve_string_index(program, 0, a, &a_attribute);
            resolve_string_index(program, 1, b, &b_attribute);
        }
        if (!is_derived_attribute(program, leaf, &a_attribute, &b_attribute))
            add_attribute_root(program, leaf, &a_attribute, &b_attribute);
        else if (leaf->a.size != leaf->b.size ||
                 is_unmapped_attribute(program, &a_attribute, &b_attribute) ||
                 !program_has_only_path_changes(program) ||
                 program_check_relocated_range(
                     leaf, a_attribute.bytes, b_attribute.bytes,
                     (RootDifference){.attribute = dwarf_get_attribute_name(a_attribute.name)}))
            relocated_bytes += bytes_count_differing(a_attribute.bytes, b_attribute.bytes);
    }
    findings_add_consequence(leaf->findings, CONSEQUENCE_OFFSETS, relocated_bytes);
}

void program_compare_debug_info(ProgramPair *program, LeafPair *leaf)
{
    leaf->is_derived = program_has_code_change(program);
    g_auto(DwarfReader) a = open_reader(program, 0, leaf->a, is_split_dwarf(program));
    g_auto(DwarfReader) b = open_reader(program, 1, leaf->b, is_split_dwarf(program));
    for (;;) {
        const size_t a_offset = a.section.offset;
        const size_t b_offset = b.section.offset;
        if (!dwarf_read_next_unit(&a) || !dwarf_read_next_unit(&b)) {
            compare_remainder(leaf, bytes_slice_from(leaf->a, a_offset),
                              bytes_slice_from(leaf->b, b_offset));
            return;
        }
        if (!bytes_equal(a.unit.bytes, b.unit.bytes))
            compare_units(program, leaf, &a, &b);
    }
}

/* Maps string offsets to attribute names. A's units are read lazily, as far as lookups require. */
struct AttributeIndex {
    DwarfReader reader;
    Bytes info;
    Bytes string_offsets;
    GHashTable *info_relocations; /* maps an offset to its relocated value */
    GHashTable *offset_relocations;
    GHashTable *names[2]; /* by offset in .debug_str, and in .debug_line_str */
};

static GHashTable *read_relocated_values(ProgramPair *program, const char *name)
{
    GHashTable *relocated_values = g_hash_table_new(nullptr, nullptr);
    const Part *part = layout_find_part(program->layouts[0], name);
    const ElfFile *file = elf_get_file(program->layouts[0]);
    if (!part || !file)
        return relocated_values;
    const GArray *symbols = program_get_symbols(program)->tables[0];
    g_autoptr(GArray) relocations = elf_read_relocations(file, part->format_data);
    for (size_t i = 0; i < relocations->len; i++) {
        const ElfRelocation *entry = &g_array_index(relocations, ElfRelocation, i);
        const uint64_t base = entry->symbol < symbols->len
                                  ? g_array_index(symbols, ElfSymbol, entry->symbol).entry.st_value
                                  : 0;
        g_hash_table_insert(relocated_values, GSIZE_TO_POINTER(entry->offset),
                            GSIZE_TO_POINTER(base + entry->addend));
    }
    return relocated_values;
}

static AttributeIndex *attribute_index_new(ProgramPair *program)
{
    AttributeIndex *index = g_new0(AttributeIndex, 1);
    index->info = program_get_contents(program, 0, ".debug_info");
    index->reader = open_reader(program, 0, index->info, false);
    index->string_offsets = program_get_contents(program, 0, ".debug_str_offsets");
    index->info_relocations = read_relocated_values(program, ".rela.debug_info");
    index->offset_relocations = read_relocated_values(program, ".rela.debug_str_offsets");
    for (size_t i = 0; i < 2; i++)
        index->names[i] = g_hash_table_new(nullptr, nullptr);
    return index;
}

void attribute_index_free(AttributeIndex *index)
{
    dwarf_reader_clear(&index->reader);
    g_hash_table_unref(index->info_relocations);
    g_hash_table_unref(index->offset_relocations);
    for (size_t i = 0; i < 2; i++)
        g_hash_table_unref(index->names[i]);
    g_free(index);
}

static uint64_t apply_relocation(GHashTable *relocated_values, uint64_t offset,
                                 uint64_t stored_value)
{
    return stored_value +
           GPOINTER_TO_SIZE(g_hash_table_lookup(relocated_values, GSIZE_TO_POINTER(offset)));
}

static void insert_first_name(GHashTable *names, uint64_t offset, uint32_t name)
{
    if (!g_hash_table_contains(names, GSIZE_TO_POINTER(offset)))
        g_hash_table_insert(names, GSIZE_TO_POINTER(offset), GUINT_TO_POINTER(name));
}

static void index_unit(AttributeIndex *index)
{
    DwarfReader *reader = &index->reader;
    /* DW_AT_str_offsets_base may come after the first attributes that depend on it. */
    g_autoptr(GArray) indexed_attributes = g_array_new(FALSE, FALSE, sizeof(DwarfAttribute));
    uint64_t base = 0;
    for (DwarfAttribute attribute; dwarf_read_next_attribute(reader, &attribute);) {
        const uint64_t offset = (uint64_t)(attribute.bytes.data - index->info.data);
        if (attribute.name == DW_AT_str_offsets_base)
            base = apply_relocation(index->info_relocations, offset, attribute.value);
        else if (attribute.class == DWARF_STRING_INDEX)
            g_array_append_val(indexed_attributes, attribute);
        else if (attribute.class == DWARF_STRING_OFFSET ||
                 attribute.class == DWARF_LINE_STRING_OFFSET)
            insert_first_name(index->names[attribute.class == DWARF_LINE_STRING_OFFSET],
                              apply_relocation(index->info_relocations, offset, attribute.value),
                              attribute.name);
    }
    for (size_t i = 0; i < indexed_attributes->len; i++) {
        const DwarfAttribute *attribute = &g_array_index(indexed_attributes, DwarfAttribute, i);
        const uint64_t offset = base + attribute->value * reader->offset_size;
        const uint64_t stored_value = bytes_read_uint(
            index->string_offsets, offset, reader->offset_size, reader->section.is_big_endian);
        insert_first_name(index->names[0],
                          apply_relocation(index->offset_relocations, offset, stored_value),
                          attribute->name);
    }
}

const char *program_find_attribute(ProgramPair *program, const char *table, uint64_t offset)
{
    const bool is_line_table = g_str_has_suffix(table, "debug_line_str");
    if (!is_line_table && !g_str_has_suffix(table, "debug_str"))
        return nullptr;
    if (!program->attribute_index)
        program->attribute_index = attribute_index_new(program);
    GHashTable *names = program->attribute_index->names[is_line_table];
    while (!g_hash_table_contains(names, GSIZE_TO_POINTER(offset)))
        if (dwarf_read_next_unit(&program->attribute_index->reader))
            index_unit(program->attribute_index);
        else
            return nullptr;
    return dwarf_get_attribute_name(
        GPOINTER_TO_UINT(g_hash_table_lookup(names, GSIZE_TO_POINTER(offset))));
}
