#include "experiment/e3/elf_image.h"

#include "format/format.h"
#include "format/object/elf.h"
#include "util/file.h"
#include "util/text.h"

struct ElfImage {
    GBytes *mapping;
    DecompressionLimit decompression_limit;
    Layout *layout;
};

void elf_image_free(ElfImage *image)
{
    g_clear_pointer(&image->layout, layout_free);
    g_clear_pointer(&image->mapping, g_bytes_unref);
    g_free(image);
}

ElfImage *elf_image_open(const char *path)
{
    g_autoptr(ElfImage) image = g_new0(ElfImage, 1);
    image->mapping = file_map(path, nullptr);
    if (!image->mapping)
        return nullptr;
    const Bytes bytes = bytes_wrap_gbytes(image->mapping);
    image->decompression_limit = decompression_limit_create(bytes.size, 0);
    if (format_detect(bytes, "") == &format_elf)
        image->layout = layout_open(&format_elf, bytes, &image->decompression_limit, nullptr);
    return image->layout ? g_steal_pointer(&image) : nullptr;
}

StringArray elf_image_list_vector_imports(const ElfImage *image)
{
    /* The vector function ABI's names, and those of the short vector math library. */
    static const char *const vector_name_patterns[] = {"_ZGV[a-z][NM][0-9x]*", "__svml_*", nullptr};
    const ElfFile *file = elf_get_file(image->layout);
    StringArray names = {};
    for (size_t i = 1; elf_get_section(file, i); i++) {
        if (elf_get_section(file, i)->header.sh_type != SHT_DYNSYM)
            continue;
        g_autoptr(GArray) symbols = elf_read_symbols(file, i);
        for (guint k = 0; k < symbols->len; k++) {
            const ElfSymbol *symbol = &g_array_index(symbols, ElfSymbol, k);
            if (!symbol->section && text_matches_any(symbol->name, vector_name_patterns))
                string_array_add_unique(&names, symbol->name);
        }
    }
    string_array_sort(&names);
    return names;
}

GBytes *elf_image_read_constant(const ElfImage *image, uint64_t address, size_t size)
{
    const ElfFile *file = elf_get_file(image->layout);
    const size_t file_size = g_bytes_get_size(image->mapping);
    for (size_t i = 1; elf_get_section(file, i); i++) {
        const GElf_Shdr *header = &elf_get_section(file, i)->header;
        const uint64_t section_offset = address - header->sh_addr;
        const uint64_t file_offset = header->sh_offset + section_offset;
        if (header->sh_type == SHT_PROGBITS &&
            (header->sh_flags & (SHF_ALLOC | SHF_WRITE)) == SHF_ALLOC &&
            section_offset < header->sh_size && size <= header->sh_size - section_offset &&
            file_offset < file_size && size <= file_size - file_offset)
            return g_bytes_new_from_bytes(image->mapping, file_offset, size);
    }
    return nullptr;
}
