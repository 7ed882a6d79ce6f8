#include "format/object/dwarf.h"

#include <dwarf.h>
#include <elfutils/known-dwarf.h>
#include <string.h>

constexpr size_t MAX_ABBREVIATION_CODE = 1 << 20;
constexpr size_t STEPS_PER_BYTE = 64;

bool dwarf_classify_section(const char *name, PartKind *kind)
{
    static const struct {
        const char *name;
        PartKind kind;
    } sections[] = {
        {"info", PART_DEBUG_INFO},
        {"line", PART_DEBUG_LINES},
        {"str", PART_STRINGS},
        {"line_str", PART_STRINGS},
        {"macro", PART_DEBUG_LINES},
        {"macinfo", PART_DEBUG_LINES},
        {"types", PART_DATA},
        {"gdb_scripts", PART_DATA},
        {"str_offsets", PART_NAME_INDEX},
        {"names", PART_NAME_INDEX},
        {"pubnames", PART_NAME_INDEX},
        {"pubtypes", PART_NAME_INDEX},
        {"gnu_pubnames", PART_NAME_INDEX},
        {"gnu_pubtypes", PART_NAME_INDEX},
        {"cu_index", PART_NAME_INDEX},
        {"tu_index", PART_NAME_INDEX},
    };
    if (!g_str_has_prefix(name, ".debug_") && !g_str_has_prefix(name, ".zdebug_"))
        return false;
    const char *suffix = strchr(name, '_') + 1;
    const size_t length = strcspn(suffix, ". ");
    *kind = PART_INDEX;
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        if (strlen(sections[i].name) == length && g_str_has_prefix(suffix, sections[i].name))
            *kind = sections[i].kind;
    return true;
}

DwarfReader dwarf_reader_create(Bytes info, Bytes abbreviations, bool is_big_endian)
{
    return (DwarfReader){
        .section = {.bytes = info, .is_big_endian = is_big_endian},
        .abbreviations = abbreviations,
        .loaded_offset = UINT64_MAX,
        .remaining_steps = STEPS_PER_BYTE * ((uint64_t)info.size + abbreviations.size),
        .abbreviation_index = g_array_new(FALSE, TRUE, sizeof(size_t)),
    };
}

void dwarf_reader_clear(DwarfReader *reader)
{
    g_clear_pointer(&reader->abbreviation_index, g_array_unref);
}

static void read_unit_header(DwarfReader *reader)
{
    Cursor *unit = &reader->unit;
    reader->version = cursor_read_uint(unit, 2);
    if (reader->version < 5) {
        reader->abbreviation_offset = cursor_read_uint(unit, reader->offset_size);
        reader->address_size = (size_t)cursor_read_uint(unit, 1);
    } else {
        const uint64_t type = cursor_read_uint(unit, 1);
        reader->address_size = (size_t)cursor_read_uint(unit, 1);
        reader->abbreviation_offset = cursor_read_uint(unit, reader->offset_size);
        if (type == DW_UT_skeleton || type == DW_UT_split_compile)
            cursor_read_bytes(unit, 8);
        else if (type == DW_UT_type || type == DW_UT_split_type)
            cursor_read_bytes(unit, 8 + reader->offset_size);
    }
    unit->has_failed |= reader->version < 2 || reader->version > 5 || reader->address_size > 8;
}

bool dwarf_read_next_unit(DwarfReader *reader)
{
    Cursor *section = &reader->section;
    if (!cursor_has_more(section))
        return false;
    const size_t start = section->offset;
    uint64_t size = cursor_read_uint(section, 4);
    reader->offset_size = size == UINT32_MAX ? 8 : 4;
    if (size == UINT32_MAX)
        size = cursor_read_uint(section, 8);
    const size_t length_size = section->offset - start;
    cursor_read_bytes(section, size);
    reader->unit = (Cursor){bytes_slice(section->bytes, start, section->offset - start),
                            length_size, section->is_big_endian, section->has_failed};
    bytes_mark_read(reader->unit.bytes);
    reader->abbreviation.has_failed = true;
    read_unit_header(reader);
    return !section->has_failed;
}

static bool consume_steps(DwarfReader *reader, uint64_t step_count)
{
    reader->remaining_steps -= MIN(step_count, reader->remaining_steps);
    reader->unit.has_failed |= reader->remaining_steps == 0;
    return !reader->unit.has_failed;
}

/* Reads one attribute specification, or returns false at the end of `abbreviation`. */
static bool read_attribute_spec(Cursor *abbreviation, uint64_t *name, uint64_t *form,
                                uint64_t *implicit_value)
{
    *name = cursor_read_leb128(abbreviation);
    *form = cursor_read_leb128(abbreviation);
    *implicit_value = *form == DW_FORM_implicit_const ? cursor_read_leb128(abbreviation) : 0;
    abbreviation->has_failed |= *name == 0;
    return !abbreviation->has_failed;
}

static void load_abbreviations(DwarfReader *reader)
{
    reader->loaded_offset = reader->abbreviation_offset;
    g_array_set_size(reader->abbreviation_index, 0);
    Cursor cursor = {.bytes = bytes_slice_from(reader->abbreviations, reader->abbreviation_offset)};
    for (uint64_t code;
         (code = cursor_read_leb128(&cursor)) != 0 && code < MAX_ABBREVIATION_CODE;) {
        if (code >= reader->abbreviation_index->len)
            g_array_set_size(reader->abbreviation_index, (guint)code + 1);
        g_array_index(reader->abbreviation_index, size_t, code) =
            (size_t)reader->abbreviation_offset + cursor.offset;
        cursor_read_leb128(&cursor);
        cursor_read_bytes(&cursor, 1);
        uint64_t unused;
        uint64_t name;
        uint64_t form;
        while (read_attribute_spec(&cursor, &name, &form, &unused))
            continue;
        cursor.has_failed = false;
    }
    consume_steps(reader, cursor.offset + reader->abbreviation_index->len);
}

static bool read_next_die(DwarfReader *reader)
{
    uint64_t code = 0;
    while (code == 0 && cursor_has_more(&reader->unit))
        code = cursor_read_leb128(&reader->unit);
    if (code == 0)
        return false;
    if (reader->loaded_offset != reader->abbreviation_offset)
        load_abbreviations(reader);
    const size_t start = code < reader->abbreviation_index->len
                             ? g_array_index(reader->abbreviation_index, size_t, code)
                             : 0;
    reader->unit.has_failed |= start == 0;
    reader->abbreviation = (Cursor){.bytes = reader->abbreviations, .offset = start};
    reader->tag = (uint32_t)cursor_read_leb128(&reader->abbreviation);
    cursor_read_bytes(&reader->abbreviation, 1);
    return !reader->unit.has_failed;
}

/* Values of `width` that are not a byte count, for the integer at the start of a value. */
enum {
    WIDTH_LEB = 17,
    WIDTH_ADDRESS,
    WIDTH_OFFSET,
    WIDTH_NONE,
};

typedef struct {
    uint8_t width; /* 0 for an unknown form */
    DwarfClass class;
} FormEncoding;

static FormEncoding get_form_encoding(uint64_t form)
{
    static const FormEncoding forms[] = {
        [DW_FORM_addr] = {WIDTH_ADDRESS, DWARF_REFERENCE},
        [DW_FORM_block2] = {2, DWARF_EXPRESSION},
        [DW_FORM_block4] = {4, DWARF_EXPRESSION},
        [DW_FORM_data2] = {2, DWARF_CONSTANT},
        [DW_FORM_data4] = {4, DWARF_CONSTANT},
        [DW_FORM_data8] = {8, DWARF_CONSTANT},
        [DW_FORM_string] = {WIDTH_NONE, DWARF_INLINE_STRING},
        [DW_FORM_block] = {WIDTH_LEB, DWARF_EXPRESSION},
        [DW_FORM_block1] = {1, DWARF_EXPRESSION},
        [DW_FORM_data1] = {1, DWARF_CONSTANT},
        [DW_FORM_flag] = {1, DWARF_CONSTANT},
        [DW_FORM_sdata] = {WIDTH_LEB, DWARF_CONSTANT},
        [DW_FORM_strp] = {WIDTH_OFFSET, DWARF_STRING_OFFSET},
        [DW_FORM_udata] = {WIDTH_LEB, DWARF_CONSTANT},
        [DW_FORM_ref_addr] = {WIDTH_OFFSET, DWARF_REFERENCE},
        [DW_FORM_ref1] = {1, DWARF_REFERENCE},
        [DW_FORM_ref2] = {2, DWARF_REFERENCE},
        [DW_FORM_ref4] = {4, DWARF_REFERENCE},
        [DW_FORM_ref8] = {8, DWARF_REFERENCE},
        [DW_FORM_ref_udata] = {WIDTH_LEB, DWARF_REFERENCE},
        [DW_FORM_sec_offset] = {WIDTH_OFFSET, DWARF_REFERENCE},
        [DW_FORM_exprloc] = {WIDTH_LEB, DWARF_EXPRESSION},
        [DW_FORM_flag_present] = {WIDTH_NONE, DWARF_CONSTANT},
        [DW_FORM_strx] = {WIDTH_LEB, DWARF_STRING_INDEX},
        [DW_FORM_addrx] = {WIDTH_LEB, DWARF_REFERENCE},
        [DW_FORM_ref_sup4] = {4, DWARF_REFERENCE},
        [DW_FORM_strp_sup] = {WIDTH_OFFSET, DWARF_REFERENCE},
        [DW_FORM_data16] = {16, DWARF_CONSTANT},
        [DW_FORM_line_strp] = {WIDTH_OFFSET, DWARF_LINE_STRING_OFFSET},
        [DW_FORM_ref_sig8] = {8, DWARF_REFERENCE},
        [DW_FORM_implicit_const] = {WIDTH_NONE, DWARF_CONSTANT},
        [DW_FORM_loclistx] = {WIDTH_LEB, DWARF_REFERENCE},
        [DW_FORM_rnglistx] = {WIDTH_LEB, DWARF_REFERENCE},
        [DW_FORM_ref_sup8] = {8, DWARF_REFERENCE},
        [DW_FORM_strx1] = {1, DWARF_STRING_INDEX},
        [DW_FORM_strx2] = {2, DWARF_STRING_INDEX},
        [DW_FORM_strx3] = {3, DWARF_STRING_INDEX},
        [DW_FORM_strx4] = {4, DWARF_STRING_INDEX},
        [DW_FORM_addrx1] = {1, DWARF_REFERENCE},
        [DW_FORM_addrx2] = {2, DWARF_REFERENCE},
        [DW_FORM_addrx3] = {3, DWARF_REFERENCE},
        [DW_FORM_addrx4] = {4, DWARF_REFERENCE},
    };
    if (form == DW_FORM_GNU_addr_index || form == DW_FORM_GNU_str_index)
        return (FormEncoding){WIDTH_LEB, DWARF_REFERENCE};
    if (form == DW_FORM_GNU_ref_alt || form == DW_FORM_GNU_strp_alt)
        return (FormEncoding){WIDTH_OFFSET, DWARF_REFERENCE};
    return form < G_N_ELEMENTS(forms) ? forms[form] : (FormEncoding){};
}

static void read_value(DwarfReader *reader, uint64_t form, DwarfAttribute *attribute)
{
    Cursor *unit = &reader->unit;
    if (form == DW_FORM_indirect)
        form = cursor_read_leb128(unit);
    const FormEncoding encoding = get_form_encoding(form);
    const size_t start = unit->offset;
    unit->has_failed |= encoding.width == 0;
    if (encoding.width == WIDTH_LEB)
        attribute->value = cursor_read_leb128(unit);
    else if (encoding.width == WIDTH_ADDRESS || (form == DW_FORM_ref_addr && reader->version == 2))
        attribute->value = cursor_read_uint(unit, reader->address_size);
    else if (encoding.width != WIDTH_NONE)
        attribute->value = cursor_read_uint(
            unit, encoding.width == WIDTH_OFFSET ? reader->offset_size : encoding.width);

    attribute->class = encoding.class;
    if (encoding.class == DWARF_INLINE_STRING)
        attribute->bytes = cursor_read_string(unit);
    else if (encoding.class == DWARF_EXPRESSION)
        attribute->bytes = cursor_read_bytes(unit, attribute->value);
    else
        attribute->bytes = bytes_slice(unit->bytes, start, unit->offset - start);
}

bool dwarf_read_next_attribute(DwarfReader *reader, DwarfAttribute *attribute)
{
    uint64_t name;
    uint64_t form;
    while (!read_attribute_spec(&reader->abbreviation, &name, &form, &attribute->value))
        if (!read_next_die(reader))
            return false;
    attribute->tag = reader->tag;
    attribute->name = (uint32_t)name;
    read_value(reader, form, attribute);
    return consume_steps(reader, 1);
}

const char *dwarf_get_attribute_name(uint32_t name)
{
    switch (name) {
#define DWARF_ONE_KNOWN_DW_AT(NAME, CODE)                                                          \
    case CODE:                                                                                     \
        return #CODE;
        DWARF_ALL_KNOWN_DW_AT
    default:
        return "a vendor's DWARF attribute";
    }
}
