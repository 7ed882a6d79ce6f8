/* Builds and queries the address map. */
#include "diff/object/address_map_internal.h"

#include "diff/classifier.h"
#include "format/object/wasm.h"
#include "util/order.h"

#include <string.h>

constexpr size_t MAX_STRING_SEARCHES = 256;
constexpr size_t MAX_TARGET_SIZE = 1024; /* bytes compared at the targets of two addresses */

static int compare_by_address(const void *a, const void *b)
{
    return THREE_WAY_COMPARE(((const AddressShift *)a)->address,
                             ((const AddressShift *)b)->address);
}

typedef struct {
    AddressMap *map;
    AddressShift start; /* of the section */
    bool is_code;
} SectionMapper;

static void add_shift(const SectionMapper *mapper, uint64_t a_offset, uint64_t b_offset,
                      uint64_t lookbehind)
{
    const AddressShift shift = {mapper->start.address + a_offset,
                                mapper->start.delta + b_offset - a_offset, lookbehind};
    g_array_append_val(mapper->map->shifts, shift);
    mapper->map->has_shifts |= shift.delta != 0;
}

static void add_shift_after_hunk(const Hunk *hunk, void *mapper)
{
    if (hunk->a_size != hunk->b_size)
        add_shift(mapper, hunk->a_offset + hunk->a_size, hunk->b_offset + hunk->b_size,
                  hunk->a_size);
}

static void map_section(SectionMapper *mapper, const SymbolTables *symbols,
                        const ElfSection *section, const Part *a, const Part *b, uint64_t b_size)
{
    g_autoptr(GArray) ranges =
        symbols_split_section(symbols, section, section->header.sh_size, b_size);
    for (size_t i = 0; i < ranges->len; i++) {
        const Hunk *range = &g_array_index(ranges, Hunk, i);
        add_shift(mapper, range->a_offset, range->b_offset, 0);
        const bool may_shift_inside =
            a->kind == PART_CODE ? range->a_size != range->b_size : !part_kind_is_derived(a->kind);
        if (may_shift_inside && a->bytes.size == section->header.sh_size && b->bytes.size == b_size)
            alignment_find_hunks(a->bytes, b->bytes, *range,
                                 &(AlignVisitor){add_shift_after_hunk, nullptr, mapper});
    }
}

static void add_section(const SectionMapper *mapper, uint64_t a_size, uint64_t b_size, Bytes a,
                        Bytes b)
{
    const MappedSection section = {
        mapper->start, a_size, mapper->start.delta + b_size - a_size, {a, b}, mapper->is_code};
    g_array_append_val(mapper->map->sections, section);
    mapper->map->has_shifts |= section.end_delta != 0;
}

static void map_elf(AddressMap *map, const Layout *a, const Layout *b, const SymbolTables *symbols)
{
    const ElfFile *file = elf_get_file(a);
    g_array_set_size(map->section_starts, file->sections->len);
    map->machine = file->header.e_machine;
    map->is_object = file->header.e_type == ET_REL;
    for (size_t i = 1; i < file->sections->len; i++) {
        const ElfSection *section = elf_get_section(file, i);
        const GElf_Shdr *header = &section->header;
        const Part *b_part = layout_find_part(b, section->name);
        const ElfSection *b_section =
            b_part ? elf_get_section(elf_get_file(b), b_part->format_data) : nullptr;
        const bool is_tls_bss = header->sh_type == SHT_NOBITS && header->sh_flags & SHF_TLS;
        if (!b_section || !(header->sh_flags & SHF_ALLOC) || is_tls_bss)
            continue;
        /* The sections of an object file have no addresses, so each gets a separate address
         * range. */
        SectionMapper mapper = {map,
                                {map->is_object ? (uint64_t)i << 40 : header->sh_addr,
                                 b_section->header.sh_addr - header->sh_addr, 0},
                                header->sh_flags & SHF_EXECINSTR};
        g_array_index(map->section_starts, AddressShift, i) = mapper.start;
        if (map->machine == EM_386 && g_str_has_prefix(section->name, ".got"))
            map->got = mapper.start;
        const Part *part = layout_find_part(a, section->name);
        const size_t data_size = part->kind == PART_DATA ? SIZE_MAX : 0;
        add_section(&mapper, header->sh_size, b_section->header.sh_size,
                    bytes_slice(part->bytes, 0, data_size),
                    bytes_slice(b_part->bytes, 0, data_size));
        map_section(&mapper, symbols, section, part, b_part, b_section->header.sh_size);
    }
}

static void map_wasm(AddressMap *map, const Layout *a, const Layout *b)
{
    g_autoptr(GArray) a_segments = wasm_read_segments(a);
    g_autoptr(GArray) b_segments = wasm_read_segments(b);
    map->is_wasm = true;
    for (size_t i = 0; i < MIN(a_segments->len, b_segments->len); i++) {
        const WasmSegment *a_segment = &g_array_index(a_segments, WasmSegment, i);
        const WasmSegment *b_segment = &g_array_index(b_segments, WasmSegment, i);
        SectionMapper mapper = {
            map, {a_segment->address, b_segment->address - a_segment->address, 0}, false};
        add_section(&mapper, a_segment->bytes.size, b_segment->bytes.size, a_segment->bytes,
                    b_segment->bytes);
        add_shift(&mapper, 0, 0, 0);
        alignment_find_hunks(a_segment->bytes, b_segment->bytes,
                             hunk_span_all(a_segment->bytes, b_segment->bytes),
                             &(AlignVisitor){add_shift_after_hunk, nullptr, &mapper});
    }
}

AddressMap *address_map_new(const Layout *a, const Layout *b, const SymbolTables *symbols)
{
    AddressMap *map = g_new0(AddressMap, 1);
    map->sections = g_array_new(FALSE, FALSE, sizeof(MappedSection));
    map->shifts = g_array_new(FALSE, FALSE, sizeof(AddressShift));
    map->section_starts = g_array_new(FALSE, TRUE, sizeof(AddressShift));
    map->absent_string_cache = g_hash_table_new(nullptr, nullptr);
    if (symbols)
        map_elf(map, a, b, symbols);
    else
        map_wasm(map, a, b);
    g_array_sort(map->sections, compare_by_address);
    g_array_sort(map->shifts, compare_by_address);
    return map;
}

void address_map_free(AddressMap *map)
{
    g_array_unref(map->sections);
    g_array_unref(map->shifts);
    g_array_unref(map->section_starts);
    g_hash_table_unref(map->absent_string_cache);
    g_free(map);
}

bool address_map_has_shifts(const AddressMap *map)
{
    return map->has_shifts;
}

/* Whether `delta` equals that of a shift near `address`, or of the one before or after it. A
 * displacement may be relative to a few bytes later, and a pointer may point to an object's end. */
static bool matches_nearby_shift(const AddressMap *map, uint64_t address, uint64_t delta)
{
    constexpr size_t TOLERANCE = 8;
    const AddressShift *shifts = (const AddressShift *)map->shifts->data;
    const size_t count = order_count_up_to(map->shifts, address + TOLERANCE);
    if (count < map->shifts->len && shifts[count].delta == delta &&
        shifts[count].address - address <= shifts[count].lookbehind + TOLERANCE)
        return true;
    for (size_t i = count; i > 0 && count - i < TOLERANCE; i--) {
        if (shifts[i - 1].delta == delta)
            return true;
        if (shifts[i - 1].address < address)
            break;
    }
    return false;
}

/* Whether `b` lacks `string`. The search is slow, so results are cached, and beyond
 * MAX_STRING_SEARCHES the string is assumed to be present. */
static bool is_string_absent(const AddressMap *map, Bytes string, Bytes b)
{
    void *cached = g_hash_table_lookup(map->absent_string_cache, string.data);
    if (!cached && g_hash_table_size(map->absent_string_cache) < MAX_STRING_SEARCHES) {
        cached = GINT_TO_POINTER(1 + !memmem(b.data, b.size, string.data, string.size));
        g_hash_table_insert(map->absent_string_cache, (void *)string.data, cached);
        bytes_mark_read(b);
    }
    return GPOINTER_TO_INT(cached) == 2;
}

static bool is_in_code(const AddressMap *map, uint64_t address)
{
    const size_t count = order_count_up_to(map->sections, address);
    const MappedSection *section =
        count ? &g_array_index(map->sections, MappedSection, count - 1) : nullptr;
    return section && section->is_code && address - section->start.address < section->size;
}

static bool is_string_start(Bytes section, Bytes suffix)
{
    return suffix.data == section.data || !g_ascii_isprint(suffix.data[-1]);
}

/* A linker orders constants by hash, so they may move anywhere in their section. */
static bool is_same_constant(const AddressMap *map, const MappedSection *section,
                             uint64_t a_address, uint64_t b_address)
{
    constexpr size_t MIN_CERTAIN_MATCH = 32;
    constexpr size_t NUMBER_SIZE = 8;
    const Bytes a =
        bytes_slice(section->sides[0], a_address - section->start.address, MAX_TARGET_SIZE);
    const Bytes b =
        bytes_slice(section->sides[1], b_address - section->start.address - section->start.delta,
                    MAX_TARGET_SIZE);
    if (a.size == 0 || b.size == 0)
        return false;
    /* The entries of a jump table are relative to its start. */
    const uint64_t a_jump = a_address + sign_extend(bytes_read_le(a, 0, 4), 32);
    const uint64_t b_jump = b_address + sign_extend(bytes_read_le(b, 0, 4), 32);
    if (is_in_code(map, a_jump) && matches_nearby_shift(map, a_jump, b_jump - a_jump))
        return true;
    const size_t prefix_size = bytes_count_common_prefix(a, b);
    if (map->is_lenient && prefix_size > 0 && a.data[0] != 0)
        return true;
    const Bytes a_text = bytes_slice_until(a, 0, '\0');
    if (a_text.size == 0 || !g_ascii_isprint(a.data[0]))
        return prefix_size >= NUMBER_SIZE && !bytes_is_filled(bytes_slice(a, 0, prefix_size), 0);
    if (prefix_size > a_text.size)
        return true;
    /* The start of a string does not match the middle of its other version. */
    if (prefix_size == 0 &&
        is_string_start(section->sides[0], a) != is_string_start(section->sides[1], b))
        return false;
    const RootKind kind = classifier_get_text_kind(a_text, bytes_slice_until(b, 0, '\0'));
    if (kind == KIND_PATH || kind == KIND_TIMESTAMP)
        return is_string_absent(
            map, bytes_slice(a, 0, MIN(a_text.size + 1, prefix_size + MIN_CERTAIN_MATCH)),
            section->sides[1]);
    return prefix_size >= MIN_CERTAIN_MATCH;
}

bool address_map_match_addresses(const AddressMap *map, uint64_t a, uint64_t b)
{
    size_t count = order_count_up_to(map->sections, a + 4);
    /* An address near the boundary of two sections may belong to either. */
    for (size_t attempt = 0; count > 0 && attempt < 2; attempt++) {
        const MappedSection *section = &g_array_index(map->sections, MappedSection, --count);
        const uint64_t delta = b - a;
        if (a + 4 - section->start.address <= section->size + 8 &&
            (delta == section->start.delta || delta == section->end_delta ||
             matches_nearby_shift(map, a, delta) || is_same_constant(map, section, a, b)))
            return true;
    }
    return false;
}

bool address_map_match_offsets(const AddressMap *map, size_t section_index, uint64_t a, uint64_t b)
{
    const AddressShift start = g_array_index(map->section_starts, AddressShift, section_index);
    return address_map_match_addresses(map, start.address + a, start.address + start.delta + b);
}
