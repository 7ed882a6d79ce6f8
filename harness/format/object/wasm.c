/* WebAssembly: a part for each section. */
#include "format/object/wasm.h"

#include "format/format.h"
#include "format/object/dwarf.h"
#include "util/error.h"

#include <inttypes.h>

constexpr size_t HEADER_SIZE = 8;
constexpr uint8_t SECTION_CUSTOM = 0;
constexpr uint8_t SECTION_CODE = 10;
constexpr uint8_t SUBSECTION_FUNCTION_NAMES = 1;

static PartKind classify_custom_section(const char *name)
{
    PartKind kind;
    if (dwarf_classify_section(name, &kind))
        return kind;
    if (g_str_has_prefix(name, "reloc."))
        return PART_NAME_INDEX;
    return g_str_equal(name, "build_id") ? PART_BUILD_ID : PART_DATA;
}

static void add_section(Layout *layout, uint64_t id, Cursor *section)
{
    static const char *const names[] = {"",       "type",   "import",    "function", "table",
                                        "memory", "global", "export",    "start",    "element",
                                        "code",   "data",   "datacount", "tag"};
    if (id == SECTION_CUSTOM) {
        const Bytes name = cursor_read_bytes(section, cursor_read_leb128(section));
        Part *part = layout_add_named(layout, name, PART_DATA,
                                      bytes_slice_from(section->bytes, section->offset));
        part->kind = classify_custom_section(part->name);
        return;
    }
    char fallback_name[32];
    g_snprintf(fallback_name, sizeof fallback_name, "section %" PRIu64, id);
    layout_add_part(layout, id < G_N_ELEMENTS(names) ? names[id] : fallback_name,
                    id == SECTION_CODE ? PART_CODE : PART_DATA, section->bytes);
}

static bool split_wasm(Layout *layout, GError **error)
{
    Cursor module = {.bytes = layout->bytes};
    layout_add_part(layout, "(module header)", PART_DATA, cursor_read_bytes(&module, HEADER_SIZE));
    while (cursor_has_more(&module)) {
        const size_t start = module.offset;
        const uint64_t id = cursor_read_uint(&module, 1);
        Cursor section = {.bytes = cursor_read_bytes(&module, cursor_read_leb128(&module))};
        add_section(layout, id, &section);
        module.has_failed |= section.has_failed;
        layout_add_header(layout, start);
        if (!layout_check_limits(layout, error))
            return false;
    }
    return !module.has_failed ||
           fail(error, "it is truncated or corrupt after byte %zu", module.offset);
}

static bool detect_wasm(Bytes bytes, const char *)
{
    return bytes_match_at(bytes, 1, "asm") && bytes.data[0] == '\0';
}

const Format format_wasm = {"WebAssembly", detect_wasm, split_wasm, .is_object_file = true};

static Cursor open_section(const Layout *layout, const char *name)
{
    const Part *part = layout_find_part(layout, name);
    return (Cursor){.bytes = part ? part->bytes : bytes_wrap_string("")};
}

static void skip_limits(Cursor *cursor)
{
    const uint64_t has_maximum = cursor_read_leb128(cursor) & 1;
    for (uint64_t i = 0; i <= has_maximum; i++)
        cursor_read_leb128(cursor);
}

/* Imported functions have the lowest function indexes. */
static uint64_t count_imported_functions(const Layout *layout)
{
    enum {
        IMPORT_FUNCTION,
        IMPORT_TABLE,
        IMPORT_MEMORY
    };
    Cursor imports = open_section(layout, "import");
    uint64_t function_count = 0;
    for (cursor_read_leb128(&imports); cursor_has_more(&imports);) {
        cursor_read_bytes(&imports, cursor_read_leb128(&imports));
        cursor_read_bytes(&imports, cursor_read_leb128(&imports));
        const uint64_t kind = cursor_read_uint(&imports, 1);
        function_count += kind == IMPORT_FUNCTION;
        if (kind != IMPORT_MEMORY)
            cursor_read_leb128(&imports);
        if (kind == IMPORT_TABLE || kind == IMPORT_MEMORY)
            skip_limits(&imports);
        else if (kind != IMPORT_FUNCTION)
            cursor_read_leb128(&imports);
    }
    return function_count;
}

static void assign_function_names(const Layout *layout, GArray *functions, uint64_t first_index)
{
    for (Cursor section = open_section(layout, "name"); cursor_has_more(&section);) {
        const uint64_t id = cursor_read_uint(&section, 1);
        Cursor names = {.bytes = cursor_read_bytes(&section, cursor_read_leb128(&section))};
        for (cursor_read_leb128(&names);
             id == SUBSECTION_FUNCTION_NAMES && cursor_has_more(&names);) {
            const uint64_t index = cursor_read_leb128(&names) - first_index;
            const Bytes name = cursor_read_bytes(&names, cursor_read_leb128(&names));
            if (index < functions->len)
                g_array_index(functions, WasmFunction, index).name = name;
        }
    }
}

GArray *wasm_read_functions(const Layout *layout)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(WasmFunction));
    const uint64_t first_index = count_imported_functions(layout);
    Cursor code = open_section(layout, "code");
    for (cursor_read_leb128(&code); cursor_has_more(&code) && functions->len < LAYOUT_MAX_PARTS;) {
        const size_t start = code.offset;
        cursor_read_bytes(&code, cursor_read_leb128(&code));
        const WasmFunction function = {
            .offset = start, .index = first_index + functions->len, .name = bytes_wrap_string("")};
        g_array_append_val(functions, function);
    }
    assign_function_names(layout, functions, first_index);
    return functions;
}

GArray *wasm_read_segments(const Layout *layout)
{
    constexpr uint32_t FLAG_PASSIVE = 1;
    constexpr uint32_t FLAG_MEMORY_INDEX = 2;
    constexpr uint8_t OPCODE_I32_CONST = 0x41;
    constexpr uint8_t OPCODE_I64_CONST = 0x42;
    GArray *segments = g_array_new(FALSE, FALSE, sizeof(WasmSegment));
    Cursor data = open_section(layout, "data");
    for (cursor_read_leb128(&data); cursor_has_more(&data) && segments->len < LAYOUT_MAX_PARTS;) {
        const uint64_t flags = cursor_read_leb128(&data);
        if (flags == FLAG_MEMORY_INDEX)
            cursor_read_leb128(&data);
        uint64_t opcode = 0;
        WasmSegment segment = {};
        if (flags != FLAG_PASSIVE) {
            opcode = cursor_read_uint(&data, 1);
            segment.address = cursor_read_leb128(&data);
            cursor_read_bytes(&data, 1);
        }
        segment.bytes = cursor_read_bytes(&data, cursor_read_leb128(&data));
        if (opcode == OPCODE_I32_CONST || opcode == OPCODE_I64_CONST)
            g_array_append_val(segments, segment);
    }
    return segments;
}
