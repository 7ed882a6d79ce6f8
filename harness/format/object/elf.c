/* ELF, through libelf: a part for each section, and for the headers around them. */
#include "format/object/elf.h"

#include "format/format.h"
#include "format/object/dwarf.h"
#include "util/error.h"

#include <inttypes.h>
#include <string.h>

constexpr int COMPRESS_ZSTD = 2;
constexpr size_t GNU_ZLIB_PREFIX_SIZE = 12; /* "ZLIB" and the size, in a .zdebug section */
constexpr int MAX_KEY_LENGTH = 256;
constexpr char LTO_PREFIX[] = ".gnu.lto_";
constexpr size_t MAX_LTO_NAME_LENGTH = 4096;
constexpr size_t MAX_SEED_LENGTH = 16; /* hexadecimal digits */

static const struct {
    const char *glob;
    PartKind kind;
} kinds_by_name[] = {
    {".note.*.build*id", PART_BUILD_ID},
    {".gnu_debuglink", PART_BUILD_ID},
    {".gnu_debugdata", PART_FILE},
    {".eh_frame*", PART_INDEX},
    {".sframe", PART_INDEX},
    {".gcc_except_table*", PART_INDEX},
    {".ARM.ex*", PART_INDEX},
    {".got*", PART_INDEX},
    {".plt*", PART_INDEX},
    {".shstrtab", PART_NAME_INDEX},
    {".gdb_index", PART_NAME_INDEX},
    {".gopclntab", PART_DEBUG_LINES},
    {".llvm_addrsig", PART_INDEX},
};

static PartKind classify_section(const GElf_Shdr *header, const char *name)
{
    PartKind kind;
    if (dwarf_classify_section(name, &kind))
        return kind;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds_by_name); i++) {
        const char *glob = kinds_by_name[i].glob;
        if (strncmp(name, glob, 3) == 0 && g_pattern_match_simple(glob, name))
            return kinds_by_name[i].kind;
    }
    switch (header->sh_type) {
    case SHT_SYMTAB:
    case SHT_DYNSYM:
        return PART_SYMBOLS;
    case SHT_REL:
    case SHT_RELA:
        return PART_RELOCATIONS;
    case SHT_STRTAB:
        return PART_STRINGS;
    case SHT_DYNAMIC:
    case SHT_RELR:
    case SHT_HASH:
    case SHT_GROUP:
    case SHT_SYMTAB_SHNDX:
    case SHT_GNU_HASH:
    case SHT_GNU_verdef:
    case SHT_GNU_verneed:
    case SHT_GNU_versym:
        return PART_INDEX;
    default:
        if (header->sh_flags & SHF_EXECINSTR)
            return PART_CODE;
        /* A linker keeps SHF_STRINGS when it merges strings with other data. */
        const bool is_string_table =
            header->sh_flags & SHF_STRINGS && header->sh_entsize <= 1 && header->sh_addr == 0;
        return is_string_table ? PART_STRINGS : PART_DATA;
    }
}

static void set_codec(const Layout *layout, const GElf_Shdr *header, Part *part)
{
    const ElfFile *file = layout->state;
    const uint64_t compression_type = bytes_read_uint(part->bytes, 0, 4, layout->is_big_endian);
    if (header->sh_flags & SHF_COMPRESSED &&
        (compression_type == ELFCOMPRESS_ZLIB || compression_type == COMPRESS_ZSTD)) {
        part->codec = compression_type == COMPRESS_ZSTD ? CODEC_ZSTD : CODEC_ZLIB;
        part->prefix_size =
            gelf_getclass(file->elf) == ELFCLASS64 ? sizeof(Elf64_Chdr) : sizeof(Elf32_Chdr);
    } else if (g_str_has_prefix(part->name, ".zdebug") && bytes_match_at(part->bytes, 0, "ZLIB")) {
        part->codec = CODEC_ZLIB;
        part->prefix_size = GNU_ZLIB_PREFIX_SIZE;
    } else if (g_str_has_prefix(part->name, LTO_PREFIX)) {
        /* No flag marks an LTO section as compressed, so test the magic number. */
        const uint64_t zlib_header = bytes_read_uint(part->bytes, 0, 2, true);
        if (codec_matches_magic(CODEC_ZSTD, part->bytes))
            part->codec = CODEC_ZSTD;
        else if (zlib_header == 0x7801 || zlib_header == 0x785e || zlib_header == 0x789c ||
                 zlib_header == 0x78da)
            part->codec = CODEC_ZLIB;
    }
}

/* The LTO section names of a translation unit share a numeric suffix, which is random unless a seed
 * is given. Returns `name` without it, so that sections can be matched, and appends it to
 * `seeds`. */
static Bytes strip_lto_seed(Bytes name, GString *seeds)
{
    if (!bytes_match_at(name, 0, LTO_PREFIX))
        return name;
    name = bytes_slice_until(bytes_slice(name, 0, MAX_LTO_NAME_LENGTH), 0, '\0');
    size_t start = name.size;
    while (g_ascii_isxdigit(name.data[start - 1]))
        start--;
    const Bytes seed = bytes_slice_from(name, start);
    if (name.data[start - 1] != '.' || seed.size == 0 || seed.size > MAX_SEED_LENGTH)
        return name;
    char seed_entry[MAX_SEED_LENGTH + 2];
    g_snprintf(seed_entry, sizeof seed_entry, " %.*s", (int)seed.size, (const char *)seed.data);
    if (seeds->len <= seed.size ||
        !g_str_equal(seeds->str + seeds->len - seed.size - 1, seed_entry))
        g_string_append(seeds, seed_entry);
    return bytes_slice(name, 0, start - 1);
}

static bool add_section(Layout *layout, size_t index, Bytes names, GString *flags, GString *seeds,
                        GError **error)
{
    ElfFile *file = layout->state;
    ElfSection section;
    if (!gelf_getshdr(elf_getscn(file->elf, index), &section.header))
        return fail(error, "its section headers are corrupt");
    const GElf_Shdr *header = &section.header;
    const bool has_file_data = header->sh_type != SHT_NOBITS && header->sh_type != SHT_NULL;
    const uint64_t size = has_file_data ? header->sh_size : 0;
    if (size > 0 && !bytes_has_range(layout->bytes, header->sh_offset, size))
        return fail(error, "it is truncated: section %zu ends past the end of the file", index);

    Part *part =
        layout_add_named(layout, strip_lto_seed(bytes_slice_from(names, header->sh_name), seeds),
                         PART_DATA, bytes_slice(layout->bytes, header->sh_offset, size));
    part->kind = classify_section(header, part->name);
    part->format_data = index;
    set_codec(layout, header, part);
    section.name = part->name;
    g_array_append_val(file->sections, section);
    char line[MAX_KEY_LENGTH + 96];
    g_snprintf(line, sizeof line, "%.*s\ttype %#x, flags %#" PRIx64 ", entry size %" PRIu64 "\n",
               MAX_KEY_LENGTH, part->name, header->sh_type,
               header->sh_flags & ~(uint64_t)SHF_COMPRESSED, header->sh_entsize);
    g_string_append(flags, line);
    return layout_check_limits(layout, error);
}

static bool add_sections(Layout *layout, GError **error)
{
    ElfFile *file = layout->state;
    size_t count;
    size_t names_index;
    /* libelf opens a truncated file with no sections and no error. */
    if (elf_getshdrnum(file->elf, &count) < 0 || (count == 0 && file->header.e_shoff != 0))
        return fail(error, "it is truncated: its section headers are missing");
    if (count == 0)
        return true;
    GElf_Shdr names_header;
    if (elf_getshdrstrndx(file->elf, &names_index) < 0 ||
        !gelf_getshdr(elf_getscn(file->elf, names_index), &names_header))
        return fail(error, "its section names are corrupt");

    g_autoptr(GString) flags = g_string_new(nullptr);
    g_autoptr(GString) seeds = g_string_new(nullptr);
    g_array_set_size(file->sections, 1);
    for (size_t i = 1; i < count; i++)
        if (!add_section(layout, i,
                         bytes_slice(layout->bytes, names_header.sh_offset, names_header.sh_size),
                         flags, seeds, error))
            return false;
    layout_add_part(layout, "(section headers)", PART_OFFSETS,
                    bytes_slice(layout->bytes, file->header.e_shoff,
                                gelf_fsize(file->elf, ELF_T_SHDR, count, EV_CURRENT)));
    layout_add_copy(layout, "(section flags)", PART_TABLE, bytes_wrap(flags->str, flags->len));
    if (seeds->len > 0)
        layout_add_copy(layout, "(LTO seed)", PART_VALUE, bytes_wrap_string(seeds->str + 1));
    return true;
}

static bool add_segments(Layout *layout, GError **error)
{
    const ElfFile *file = layout->state;
    size_t count;
    if (elf_getphdrnum(file->elf, &count) < 0 || count > LAYOUT_MAX_PARTS)
        return fail(error, "its program headers are corrupt");
    if (count == 0)
        return true;
    g_autoptr(GString) flags = g_string_new(nullptr);
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr header;
        if (!gelf_getphdr(file->elf, (int)i, &header))
            return fail(error, "its program headers are corrupt");
        g_string_append_printf(flags, "%s%#x:%c%c%c", i ? " " : "", header.p_type,
                               header.p_flags & PF_R ? 'r' : '-', header.p_flags & PF_W ? 'w' : '-',
                               header.p_flags & PF_X ? 'x' : '-');
    }
    layout_add_part(layout, "(program headers)", PART_OFFSETS,
                    bytes_slice(layout->bytes, file->header.e_phoff,
                                gelf_fsize(file->elf, ELF_T_PHDR, count, EV_CURRENT)));
    layout_add_copy(layout, "(segment flags)", PART_VALUE, bytes_wrap(flags->str, flags->len));
    return true;
}

static void free_file(void *state)
{
    ElfFile *file = state;
    elf_end(file->elf);
    g_array_unref(file->sections);
    g_free(file);
}

static void *initialize_libelf(void *unused)
{
    elf_version(EV_CURRENT);
    return unused;
}

static bool split_elf(Layout *layout, GError **error)
{
    static GOnce libelf_once = G_ONCE_INIT;
    g_once(&libelf_once, initialize_libelf, nullptr);
    ElfFile *file = g_new0(ElfFile, 1);
    layout->state = file;
    layout->free_state = free_file;
    file->sections = g_array_new(FALSE, TRUE, sizeof(ElfSection));
    file->elf = elf_memory((char *)layout->bytes.data, layout->bytes.size);
    if (!file->elf || !gelf_getehdr(file->elf, &file->header))
        return fail(error, "its header is truncated or corrupt");

    const GElf_Ehdr *header = &file->header;
    layout->is_big_endian = header->e_ident[EI_DATA] == ELFDATA2MSB;
    layout_add_part(
        layout, "(ELF header)", PART_OFFSETS,
        bytes_slice(layout->bytes, 0, gelf_fsize(file->elf, ELF_T_EHDR, 1, EV_CURRENT)));
    layout_add_text(layout, "(ELF target)", PART_VALUE,
                    "%d-bit %s-endian, type %u, machine %u, ABI %u.%u, flags %#x",
                    header->e_ident[EI_CLASS] == ELFCLASS64 ? 64 : 32,
                    layout->is_big_endian ? "big" : "little", header->e_type, header->e_machine,
                    header->e_ident[EI_OSABI], header->e_ident[EI_ABIVERSION], header->e_flags);
    return add_segments(layout, error) && add_sections(layout, error);
}

static bool detect_elf(Bytes bytes, const char *)
{
    return bytes_match_at(bytes, 0, ELFMAG);
}

const Format format_elf = {"ELF", detect_elf, split_elf, .is_object_file = true};

const ElfFile *elf_get_file(const Layout *layout)
{
    return layout->format == &format_elf ? layout->state : nullptr;
}

const ElfSection *elf_get_section(const ElfFile *file, uint64_t index)
{
    return index > 0 && index < file->sections->len
               ? &g_array_index(file->sections, ElfSection, index)
               : nullptr;
}

static Elf_Data *get_section_data(const ElfFile *file, size_t index)
{
    const ElfSection *section = elf_get_section(file, index);
    return section && !(section->header.sh_flags & SHF_COMPRESSED)
               ? elf_getdata(elf_getscn(file->elf, index), nullptr)
               : nullptr;
}

/* Returns the SHT_SYMTAB_SHNDX data of a symbol table, which a file has if its section indexes
 * overflow st_shndx; else nullptr. */
static Elf_Data *find_extended_indexes(const ElfFile *file, size_t symbol_table_index)
{
    for (size_t i = 1; file->sections->len >= SHN_LORESERVE && i < file->sections->len; i++) {
        const GElf_Shdr *header = &elf_get_section(file, i)->header;
        if (header->sh_type == SHT_SYMTAB_SHNDX && header->sh_link == symbol_table_index)
            return get_section_data(file, i);
    }
    return nullptr;
}

GArray *elf_read_symbols(const ElfFile *file, size_t index)
{
    GArray *symbols = g_array_new(FALSE, FALSE, sizeof(ElfSymbol));
    Elf_Data *data = get_section_data(file, index);
    if (!data || data->d_type != ELF_T_SYM)
        return symbols;
    const Elf_Data *strings = get_section_data(file, elf_get_section(file, index)->header.sh_link);
    const Bytes names = bytes_wrap(strings ? strings->d_buf : nullptr,
                                   strings && strings->d_buf ? strings->d_size : 0);
    const bool has_names = names.size > 0 && names.data[names.size - 1] == '\0';
    Elf_Data *extended_data = find_extended_indexes(file, index);
    ElfSymbol symbol;
    Elf32_Word extended_index = 0;
    for (int i = 0; gelf_getsymshndx(data, extended_data, i, &symbol.entry, &extended_index); i++) {
        const uint16_t section_index = symbol.entry.st_shndx;
        symbol.section = elf_get_section(file, section_index == SHN_XINDEX     ? extended_index
                                               : section_index < SHN_LORESERVE ? section_index
                                                                               : 0);
        symbol.name = has_names && symbol.entry.st_name < names.size
                          ? (const char *)names.data + symbol.entry.st_name
                          : "";
        if (GELF_ST_TYPE(symbol.entry.st_info) == STT_SECTION && symbol.section)
            symbol.name = symbol.section->name;
        g_array_append_val(symbols, symbol);
    }
    return symbols;
}

static bool read_relocation(Elf_Data *data, int index, GElf_Rela *entry)
{
    if (data->d_type == ELF_T_RELA)
        return gelf_getrela(data, index, entry);
    GElf_Rel rel;
    if (!gelf_getrel(data, index, &rel))
        return false;
    *entry = (GElf_Rela){rel.r_offset, rel.r_info, 0};
    return true;
}

GArray *elf_read_relocations(const ElfFile *file, size_t index)
{
    GArray *relocations = g_array_new(FALSE, FALSE, sizeof(ElfRelocation));
    Elf_Data *data = get_section_data(file, index);
    GElf_Rela entry;
    for (int i = 0; data && read_relocation(data, i, &entry); i++) {
        const ElfRelocation relocation = {entry.r_offset, (uint64_t)entry.r_addend,
                                          (uint32_t)GELF_R_TYPE(entry.r_info),
                                          (uint32_t)GELF_R_SYM(entry.r_info)};
        g_array_append_val(relocations, relocation);
    }
    return relocations;
}
