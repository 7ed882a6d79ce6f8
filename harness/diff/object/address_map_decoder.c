/* Decodes the addresses in each architecture's code and data, and checks that they moved with their
 * targets. */
#include "diff/object/address_map_internal.h"
#include "util/order.h"

/* A 32-bit word of each file, and the addresses at which they are stored. */
typedef struct {
    uint64_t a;
    uint64_t b;
    uint64_t a_address;
    uint64_t b_address;
} WordPair;

static bool is_adrp(uint64_t instruction)
{
    return (instruction & 0x9f000000) == 0x90000000;
}

/* Returns the displacement of an ADR or ADRP instruction. */
static uint64_t decode_adr_offset(uint64_t instruction)
{
    return sign_extend((instruction >> 3 & ~UINT64_C(3)) | (instruction >> 29 & 3), 21);
}

static uint64_t decode_adrp_page(uint64_t adrp, uint64_t address)
{
    return ((address >> 12) + decode_adr_offset(adrp)) << 12;
}

/* Whether a section overlaps page `a` in A and page `b` in B. */
static bool is_moved_page(const AddressMap *map, uint64_t a, uint64_t b)
{
    constexpr size_t MAX_PAGE_OFFSET = 4095;
    for (size_t i = order_count_up_to(map->sections, a + MAX_PAGE_OFFSET); i > 0; i--) {
        const MappedSection *section = &g_array_index(map->sections, MappedSection, i - 1);
        const uint64_t end = section->start.address + section->size;
        if (end < a)
            break;
        if (section->start.address + section->start.delta <= b + MAX_PAGE_OFFSET &&
            b <= end + section->end_delta)
            return true;
    }
    return false;
}

/* Returns the address that an AArch64 add, load or store computes with the preceding ADRP, or 0. */
static uint64_t decode_adrp_target(Bytes code, size_t offset, uint64_t address)
{
    constexpr size_t MAX_DISTANCE = 1024;
    const uint64_t instruction = bytes_read_le(code, offset, 4);
    const bool is_add = (instruction & 0xffc00000) == 0x91000000;
    if (!is_add && (instruction & 0x3b000000) != 0x39000000)
        return 0;
    const uint64_t scale = is_add                                     ? 0
                           : (instruction & 0x04800000) == 0x04800000 ? 4
                                                                      : instruction >> 30;
    for (size_t distance = 4; distance <= MIN(offset, MAX_DISTANCE); distance += 4) {
        const uint64_t candidate = bytes_read_le(code, offset - distance, 4);
        if (is_adrp(candidate) && (candidate & 31) == (instruction >> 5 & 31))
            return decode_adrp_page(candidate, address - distance) | (instruction >> 10 & 0xfff)
                                                                         << scale;
    }
    return 0;
}

/* AArch64 encodes a displacement inside an instruction, and splits an address across two. */
static bool is_moved_instruction(const AddressMap *map, WordPair words, const LeafPair *leaf,
                                 size_t a_offset, size_t b_offset)
{
    const uint64_t changed_bits = words.a ^ words.b;
    if ((words.a & 0x7c000000) == 0x14000000 && changed_bits >> 26 == 0) /* B, BL */
        return address_map_match_addresses(map, words.a_address + 4 * sign_extend(words.a, 26),
                                           words.b_address + 4 * sign_extend(words.b, 26));
    if ((words.a & 0x9f000000) == 0x10000000 && (changed_bits & 0x9f00001f) == 0) /* ADR */
        return address_map_match_addresses(map, words.a_address + decode_adr_offset(words.a),
                                           words.b_address + decode_adr_offset(words.b));
    if (is_adrp(words.a))
        return (changed_bits & 0x9f00001f) == 0 &&
               is_moved_page(map, decode_adrp_page(words.a, words.a_address),
                             decode_adrp_page(words.b, words.b_address));
    const uint64_t address = (changed_bits & 0xffc003ff) == 0
                                 ? decode_adrp_target(leaf->a, a_offset, words.a_address)
                                 : 0;
    return address && address_map_match_addresses(
                          map, address, decode_adrp_target(leaf->b, b_offset, words.b_address));
}

/* Whether the words may be the size of much of a section, and changed by as much as its size. */
static bool is_resized_section_size(const AddressMap *map, WordPair words)
{
    constexpr size_t MIN_SIZE = 256;
    constexpr size_t MAX_SECTIONS = 64;
    for (size_t i = 0; words.a >= MIN_SIZE && i < MIN(map->sections->len, MAX_SECTIONS); i++) {
        const MappedSection *section = &g_array_index(map->sections, MappedSection, i);
        if (words.a <= section->size &&
            words.b - words.a == section->end_delta - section->start.delta)
            return true;
    }
    return false;
}

static bool is_moved_word(const AddressMap *map, WordPair words, bool is_loaded, bool is_code)
{
    /* In linked data, zero is a null pointer, although it would match as a displacement to
     * itself. */
    if (!map->is_object && !is_code && (words.a == 0 || words.b == 0))
        return false;
    if (!map->is_object &&
        (address_map_match_addresses(map, words.a, words.b) ||
         (!is_code && words.a_address % 4 == 0 && is_resized_section_size(map, words))))
        return true;
    const AddressShift got = map->got;
    if (is_code && got.address != 0 &&
        address_map_match_addresses(map, got.address + sign_extend(words.a, 32),
                                    got.address + got.delta + sign_extend(words.b, 32)))
        return true;
    /* In code, a displacement is relative to its own end. */
    const uint64_t bias = is_code ? 4 : 0;
    const uint64_t a = words.a_address + bias + sign_extend(words.a, 32);
    const uint64_t b = words.b_address + bias + sign_extend(words.b, 32);
    if (!is_loaded || address_map_match_addresses(map, a, b))
        return is_loaded;
    /* In a table, a displacement is relative to the table's start. */
    const size_t count = is_code ? 0 : order_count_up_to(map->shifts, words.a_address);
    const uint64_t table_offset =
        count ? words.a_address - g_array_index(map->shifts, AddressShift, count - 1).address : 0;
    return table_offset > 0 && table_offset % 4 == 0 &&
           address_map_match_addresses(map, a - table_offset, b - table_offset);
}

/* Zero-initialised data, the stack and the heap follow the last segment, each at the next aligned
 * address. */
static bool is_moved_wasm_address(const AddressMap *map, uint64_t a, uint64_t b)
{
    constexpr size_t ALIGNMENT = 16;
    const MappedSection *last =
        &g_array_index(map->sections, MappedSection, map->sections->len - 1);
    if (a < last->start.address + last->size)
        return address_map_match_addresses(map, a, b);
    return last->end_delta != 0 &&
           (b - a == last->end_delta ||
            ((b - a) % 4 == 0 && b - a - last->end_delta + ALIGNMENT < 2 * (uint64_t)ALIGNMENT));
}

/* WebAssembly encodes an address as LEB128 in code, and as a little-endian word in data. */
static size_t match_wasm_address(const AddressMap *map, const LeafPair *leaf, size_t a_offset,
                                 size_t b_offset)
{
    for (size_t byte_index = 0; byte_index < 4 && byte_index <= MIN(a_offset, b_offset);
         byte_index++) {
        Cursor a = {.bytes = bytes_slice_from(leaf->a, a_offset - byte_index)};
        Cursor b = {.bytes = bytes_slice_from(leaf->b, b_offset - byte_index)};
        if (!leaf->is_code &&
            is_moved_wasm_address(map, bytes_read_le(a.bytes, 0, 4), bytes_read_le(b.bytes, 0, 4)))
            return 4 - byte_index;
        /* In code, a one-byte number is more likely a constant. */
        const uint64_t a_value = cursor_read_leb128(&a);
        const uint64_t b_value = cursor_read_leb128(&b);

        if (a.offset == b.offset && a.offset > byte_index && (a.offset > 1 || !leaf->is_code) &&
            is_moved_wasm_address(map, a_value, b_value))
            return a.offset - byte_index;
    }
    return 0;
}

size_t address_map_match_relocated_bytes(const AddressMap *map, const Part *part,
                                         const LeafPair *leaf, size_t a_offset, size_t b_offset)
{
    if (map->has_shifts && map->is_wasm)
        return match_wasm_address(map, leaf, a_offset, b_offset);
    if (part->format_data >= map->section_starts->len)
        return 0;
    const AddressShift start = g_array_index(map->section_starts, AddressShift, part->format_data);
    for (size_t byte_index = 0; byte_index < 4 && byte_index <= MIN(a_offset, b_offset);
         byte_index++) {
        const size_t a_start = a_offset - byte_index;
        const size_t b_start = b_offset - byte_index;
        const WordPair words = {bytes_read_uint(leaf->a, a_start, 4, leaf->is_big_endian),
                                bytes_read_uint(leaf->b, b_start, 4, leaf->is_big_endian),
                                start.address + a_start, start.address + start.delta + b_start};
        if (!bytes_has_range(leaf->a, a_start, 4) || !bytes_has_range(leaf->b, b_start, 4))
            continue;
        if (leaf->is_code && map->machine == EM_AARCH64
                ? a_start % 4 == 0 && is_moved_instruction(map, words, leaf, a_start, b_start)
                : is_moved_word(map, words, start.address != 0, leaf->is_code))
            return 4 - byte_index;
    }
    return 0;
}

bool address_map_may_be_relocated(const AddressMap *map, const Part *part, const LeafPair *leaf,
                                  const Hunk *hunk)
{
    if (!map->has_shifts || map->is_wasm || map->is_object || hunk->a_size != hunk->b_size)
        return false;
    const bool is_decodable =
        map->machine == EM_X86_64 || map->machine == EM_386 || map->machine == EM_AARCH64;
    if (leaf->is_code && !is_decodable)
        return true;
    AddressMap lenient_map = *map;
    lenient_map.is_lenient = true;
    return address_map_match_relocated_bytes(&lenient_map, part, leaf, hunk->a_offset,
                                             hunk->b_offset) >= hunk->a_size;
}
