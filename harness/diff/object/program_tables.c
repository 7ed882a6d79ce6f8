/* Checks the tables that describe code and data. If only paths have changed, a table keeps its
 * entries, so every difference in it must be a relocated value. */
#include "diff/object/program_internal.h"

#include <inttypes.h>
#include <string.h>

bool program_has_only_path_changes(const ProgramPair *program)
{
    const FindingTotals *totals = &program->findings->totals;
    return program->path_changes->pairs &&
           totals->non_path_root_count == program->initial_totals.non_path_root_count &&
           totals->excluded_count == program->initial_totals.excluded_count &&
           !program->has_code_root && !program->has_order_root && !program->reordering.part;
}

void program_add_unexplained_root(ProgramPair *program, const char *part_name, const char *symbol,
                                  const char *a, const char *b)
{
    program_add_root(program, part_name,
                     (RootDifference){KIND_UNDECIDED, bytes_wrap_string(a), bytes_wrap_string(b),
                                      .symbol = symbol, .note = UNEXPLAINED_NOTE});
}

bool program_has_equal_size(const ProgramPair *program, const char *name)
{
    return program_get_contents(program, 0, name).size ==
           program_get_contents(program, 1, name).size;
}

bool program_check_relocated_range(const LeafPair *leaf, Bytes a, Bytes b, RootDifference root)
{
    const size_t a_start = (size_t)(a.data - leaf->a.data);
    const size_t b_start = (size_t)(b.data - leaf->b.data);
    size_t offset = bytes_count_common_prefix(a, b);
    while (offset < MIN(a.size, b.size)) {
        const size_t size = program_match_relocated_bytes(leaf, a_start + offset, b_start + offset);
        if (size == 0)
            break;
        offset += size;
        offset +=
            bytes_count_common_prefix(bytes_slice_from(a, offset), bytes_slice_from(b, offset));
    }
    if (offset >= MIN(a.size, b.size))
        return true;
    root.kind = KIND_UNDECIDED;
    root.a = bytes_slice(a, offset, 1);
    root.b = bytes_slice(b, offset, 1);
    root.is_binary = true;
    root.note = UNEXPLAINED_NOTE;
    leaf_add_root(leaf, root);
    return false;
}

/* Whether the table refers to data whose moves the address map does not cover. */
static bool has_unmapped_references(const ProgramPair *program, bool is_loaded)
{
    /* Packed relocations are bitmaps, which grow and shrink as data moves. */
    if (is_loaded)
        return g_hash_table_contains(program->parts_with_roots, ".dynstr") ||
               g_str_equal(program->part->name, ".relr.dyn") ||
               !program_has_equal_size(program, ".relr.dyn");
    if (strstr(program->part->name, "debug_"))
        return !program_has_equal_size(program, ".debug_info");
    /* The other tables contain section and symbol indexes. */
    return g_hash_table_size(program->moved_path_sections) > 0 ||
           !program_has_equal_size(program, ".symtab");
}

void program_check_table(ProgramPair *program, const LeafPair *leaf, bool is_loaded)
{
    if (program_has_only_path_changes(program) && leaf->a.size == leaf->b.size &&
        !has_unmapped_references(program, is_loaded))
        program_check_relocated_range(leaf, leaf->a, leaf->b, (RootDifference){});
}

static void check_field(ProgramPair *program, const char *part_name, const char *field, uint64_t a,
                        uint64_t b)
{
    if (a == b)
        return;
    g_autofree char *a_text = g_strdup_printf("%#" PRIx64, a);
    g_autofree char *b_text = g_strdup_printf("%#" PRIx64, b);
    program_add_unexplained_root(program, part_name, field, a_text, b_text);
}

static void check_segment(ProgramPair *program, const GElf_Phdr *a, const GElf_Phdr *b)
{
    const char *part_name = "(program headers)";
    check_field(program, part_name, "alignment", a->p_align, b->p_align);
    if (memcmp(a, b, sizeof *a) == 0 || address_map_has_shifts(program_get_address_map(program)))
        return;
    check_field(program, part_name, "address", a->p_vaddr, b->p_vaddr);
    check_field(program, part_name, "physical address", a->p_paddr, b->p_paddr);
    check_field(program, part_name, "size in memory", a->p_memsz, b->p_memsz);
    check_field(program, part_name, "size in the file", a->p_filesz, b->p_filesz);
}

void program_check_headers(ProgramPair *program)
{
    const ElfFile *a = elf_get_file(program->layouts[0]);
    const ElfFile *b = elf_get_file(program->layouts[1]);
    if (!a || !program_has_only_path_changes(program))
        return;
    if (a->header.e_entry != b->header.e_entry &&
        !address_map_match_addresses(program_get_address_map(program), a->header.e_entry,
                                     b->header.e_entry))
        check_field(program, "(ELF header)", "entry point", a->header.e_entry, b->header.e_entry);
    GElf_Phdr x;
    GElf_Phdr y;
    for (int i = 0; gelf_getphdr(a->elf, i, &x) && gelf_getphdr(b->elf, i, &y); i++)
        if (x.p_type == y.p_type && x.p_type < PT_LOPROC && x.p_type != PT_TLS)
            check_segment(program, &x, &y);
}
