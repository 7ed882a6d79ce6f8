/* Reads imports and constants from the ELF executable of a kernel. */
#pragma once

#include "model/model.h"

typedef struct ElfImage ElfImage;

/* Returns nullptr if the file at `path` is unreadable or not ELF. */
ElfImage *elf_image_open(const char *path);
void elf_image_free(ElfImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfImage, elf_image_free)

/* Returns a sorted array of the imported vector math function names. The caller clears it. */
StringArray elf_image_list_vector_imports(const ElfImage *image);

/* Returns `size` bytes at the virtual `address`, or nullptr unless they lie in one read-only
 * section. The caller owns the result. */
GBytes *elf_image_read_constant(const ElfImage *image, uint64_t address, size_t size);
