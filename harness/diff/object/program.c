#include "diff/object/program_internal.h"

#include "diff/metadata.h"
#include "format/object/wasm.h"
#include "util/order.h"

ProgramPair *program_new(Findings *findings, const MemberPath *path, const Layout *a,
                         const Layout *b, PathChangeSet *path_changes)
{
    ProgramPair *program = g_new0(ProgramPair, 1);
    *program = (ProgramPair){findings,
                             path,
                             {a, b},
                             path_changes,
                             findings->totals,
                             .string_tables = g_array_new(FALSE, FALSE, sizeof(StringTable)),
                             .resizes = g_array_new(FALSE, FALSE, sizeof(StringResize)),
                             .unmatched_strings = {g_array_new(FALSE, FALSE, sizeof(TextItem)),
                                                   g_array_new(FALSE, FALSE, sizeof(TextItem))},
                             .parts_with_roots = g_hash_table_new(g_str_hash, g_str_equal),
                             .moved_path_sections = g_hash_table_new(g_str_hash, g_str_equal)};
    return program;
}

void program_free(ProgramPair *program)
{
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < program->string_tables->len; i++)
            g_hash_table_unref(
                g_array_index(program->string_tables, StringTable, i).changed_ends[side]);
        g_clear_pointer(&program->linked_symbols[side], g_array_unref);
        g_clear_pointer(&program->unit_labels[side], g_hash_table_unref);
        g_array_unref(program->unmatched_strings[side]);
    }
    g_array_unref(program->string_tables);
    g_array_unref(program->resizes);
    g_hash_table_unref(program->parts_with_roots);
    g_hash_table_unref(program->moved_path_sections);
    g_clear_pointer(&program->symbols, symbols_free);
    g_clear_pointer(&program->address_map, address_map_free);
    g_clear_pointer(&program->functions, g_array_unref);
    g_clear_pointer(&program->attribute_index, attribute_index_free);
    g_free(program);
}

unsigned program_get_stage(const Part *part)
{
    switch (part->kind) {
    case PART_STRINGS:
        /* A symbol name may be a consequence of a path in any other string table. */
        return g_str_equal(part->name, ".strtab") ? 1 : 0;
    case PART_CODE:
        return 2;
    case PART_DEBUG_INFO:
        return 3;
    case PART_DEBUG_LINES:
        return 4;
    default:
        return part_kind_is_derived(part->kind) ? 5 : 1;
    }
}

const ElfSection *program_find_section(const ProgramPair *program, size_t side, const char *name)
{
    const ElfFile *file = elf_get_file(program->layouts[side]);
    const Part *part = file ? layout_find_part(program->layouts[side], name) : nullptr;
    return part ? elf_get_section(file, part->format_data) : nullptr;
}

SymbolTables *program_get_symbols(ProgramPair *program)
{
    const Layout *a = program->layouts[0];
    const Layout *b = program->layouts[1];
    if (!program->symbols && elf_get_file(a))
        program->symbols =
            symbols_new(a, b, layout_find_part(a, ".symtab") ? ".symtab" : ".dynsym");
    return program->symbols;
}

const AddressMap *program_get_address_map(ProgramPair *program)
{
    if (!program->address_map)
        program->address_map =
            address_map_new(program->layouts[0], program->layouts[1], program_get_symbols(program));
    return program->address_map;
}

bool program_has_code_change(ProgramPair *program)
{
    return program->has_code_root || program->has_order_root ||
           address_map_has_shifts(program_get_address_map(program));
}

Bytes program_get_contents(const ProgramPair *program, size_t side, const char *name)
{
    const Layout *layout = program->layouts[side];
    Part *part = layout_find_part(layout, name);
    if (!part && g_str_has_prefix(name, ".debug")) {
        g_autofree char *compressed_name = g_strconcat(".z", name + 1, nullptr);
        part = layout_find_part(layout, compressed_name);
    }
    Bytes contents;
    return part && part_get_contents(layout, part, &contents, nullptr) ? contents
                                                                       : bytes_wrap_string("");
}

void program_add_root(ProgramPair *program, const char *part_name, RootDifference root)
{
    path_changes_mark_undecided(program->path_changes, &root, root.a, root.b);
    findings_add_root(program->findings, &(MemberPath){program->path, part_name}, &root);
}

void program_add_table_consequence(const LeafPair *leaf)
{
    findings_add_consequence(leaf->findings, CONSEQUENCE_TABLES,
                             bytes_count_differing(leaf->a, leaf->b));
}

size_t program_match_relocated_bytes(const LeafPair *leaf, size_t a_offset, size_t b_offset)
{
    ProgramPair *program = leaf->program;
    const size_t size = program_match_string_offset(program, leaf, a_offset, b_offset);
    return size ? size
                : address_map_match_relocated_bytes(program_get_address_map(program), program->part,
                                                    leaf, a_offset, b_offset);
}

static bool may_be_relocated(const LeafPair *leaf, const Hunk *hunk)
{
    ProgramPair *program = leaf->program;
    return program->resizes->len > 0 && path_changes_get_size_delta(program->path_changes) != 0 &&
           address_map_may_be_relocated(program_get_address_map(program), program->part, leaf,
                                        hunk);
}

static const char *find_wasm_function_name(ProgramPair *program, uint64_t offset)
{
    if (!program->functions)
        program->functions = wasm_read_functions(program->layouts[0]);
    const size_t count = order_count_up_to(program->functions, offset);
    if (count == 0)
        return nullptr;
    const WasmFunction *function = &g_array_index(program->functions, WasmFunction, count - 1);
    if (function->name.size > 0)
        g_snprintf(program->function_name, sizeof program->function_name, "%.*s",
                   (int)MIN(function->name.size, sizeof program->function_name),
                   (const char *)function->name.data);
    else
        g_snprintf(program->function_name, sizeof program->function_name,
                   "function %" G_GUINT64_FORMAT, function->index);
    return program->function_name;
}

static bool annotate_symbol(const LeafPair *leaf, RootDifference *root)
{
    ProgramPair *program = leaf->program;
    const size_t side = root->a.size == 0 && root->b.size > 0;
    const ElfSection *section = program_find_section(program, side, program->part->name);
    const uint64_t offset = (side ? (uint64_t)(root->b.data - leaf->b.data) : root->offset) +
                            bytes_count_common_prefix(root->a, root->b);
    if (section)
        root->symbol = symbols_find_name(program_get_symbols(program), side, section, offset);
    else if (leaf->is_code && root->has_offset)
        root->symbol = find_wasm_function_name(program, root->offset);
    return true;
}

static void compare_by_symbol(ProgramPair *program, const ElfSection *section, LeafPair *leaf)
{
    const Hunk full_range = hunk_span_all(leaf->a, leaf->b);
    leaf->match_relocated_bytes = program_match_relocated_bytes;
    leaf->may_be_relocated = may_be_relocated;
    if (!section || !(section->header.sh_flags & SHF_ALLOC)) {
        leaf_compare_bytes(leaf, &full_range, 1);
        return;
    }
    g_autoptr(GArray) ranges =
        symbols_split_section(program_get_symbols(program), section, leaf->a.size, leaf->b.size);
    leaf_compare_bytes(leaf, (const Hunk *)ranges->data, ranges->len);
    program_compare_symbol_order(program, leaf, section);
}

/* Whether the data that a derived part describes has changed. */
static bool has_cause(ProgramPair *program, PartKind part_kind, bool is_loaded)
{
    switch (part_kind) {
    case PART_INDEX:
        return program_has_code_change(program) ||
               (is_loaded ? program->has_loaded_root
                          : program->has_debug_shift || program->has_name_table_root);
    case PART_SYMBOLS:
    case PART_RELOCATIONS:
        return false;
    default:
        return part_kind_is_derived(part_kind);
    }
}

static uint64_t count_findings(const ProgramPair *program)
{
    const FindingTotals *totals = &program->findings->totals;
    return totals->root_count + totals->excluded_count + program->unmatched_strings[0]->len +
           program->unmatched_strings[1]->len;
}

bool program_compare_part(ProgramPair *program, const Part *part, LeafPair *leaf)
{
    const ElfSection *section = program_find_section(program, 0, part->name);
    const bool is_loaded =
        section ? section->header.sh_flags & SHF_ALLOC : !g_str_has_prefix(part->name, ".debug");
    const Part *b_part = layout_find_part(program->layouts[1], part->name);
    const PartKind part_kind = b_part->kind == part->kind ? part->kind : PART_DATA;
    program->part = part;
    leaf->program = program;
    if (has_cause(program, part_kind, is_loaded)) {
        leaf->is_code = section && section->header.sh_flags & SHF_EXECINSTR;
        if (part_kind == PART_INDEX || g_str_has_suffix(part->name, "debug_str_offsets"))
            program_check_table(program, leaf, is_loaded);
        return false;
    }

    const uint64_t initial_count = count_findings(program);
    leaf->is_code = part_kind == PART_CODE;
    leaf->resizes = is_loaded && (section || leaf->is_code || g_str_equal(part->name, "data"))
                        ? program->resizes
                        : nullptr;
    leaf->unmatched_strings = is_loaded && !leaf->is_code ? program->unmatched_strings : nullptr;
    leaf->reordering = &program->reordering;
    leaf->has_lengths = part_kind == PART_DEBUG_LINES;
    leaf->is_derived =
        leaf->has_lengths && (program->has_debug_shift || program_has_code_change(program));
    const char *initial_reordered_part = program->reordering.part;
    leaf->annotate = part_kind == PART_DEBUG_INFO ? nullptr : annotate_symbol;
    if (part_kind == PART_STRINGS)
        program_compare_strings(program, leaf);
    else if (part_kind == PART_SYMBOLS)
        program_compare_symbols(program, leaf);
    else if (part_kind == PART_RELOCATIONS)
        program_compare_relocations(program, leaf);
    else if (part_kind == PART_DEBUG_INFO)
        program_compare_debug_info(program, leaf);
    else
        compare_by_symbol(program, section, leaf);

    if (count_findings(program) > initial_count ||
        program->reordering.part != initial_reordered_part) {
        g_hash_table_add(program->parts_with_roots, (char *)part->name);
        program->has_loaded_root |= is_loaded;
        program->has_code_root |= part_kind == PART_CODE;
        program->has_name_table_root |= section && section->header.sh_type == SHT_STRTAB;
        program->has_debug_shift |= part_kind == PART_DEBUG_INFO || part_kind == PART_DEBUG_LINES;
    } else if (leaf->has_lengths && leaf->is_derived) {
        program_check_table(program, leaf, is_loaded);
    }
    return true;
}

void program_finish(ProgramPair *program)
{
    program_check_headers(program);
    metadata_compare_order(program->findings, program->path, program->layouts[0],
                           program->layouts[1], program->moved_path_sections);
    /* Strings are emitted in the order of the code that uses them. */
    if (program->reordering.part && !program->has_code_root && !program->has_order_root)
        findings_add_root(program->findings, &(MemberPath){program->path, program->reordering.part},
                          &program->reordering.root);
}
