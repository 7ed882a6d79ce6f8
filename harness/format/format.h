/* The file formats. To add one, add a source file that defines a Format, and a row of FORMATS. */
#pragma once

#include "format/layout.h"

/* In detection order. tar is first: it starts with a file name, which may equal any magic number.
 */
#define FORMATS(X)                                                                                 \
    X(format_tar)                                                                                  \
    X(format_elf)                                                                                  \
    X(format_ar)                                                                                   \
    X(format_cpio)                                                                                 \
    X(format_zip)                                                                                  \
    X(format_gzip)                                                                                 \
    X(format_xz)                                                                                   \
    X(format_zstd)                                                                                 \
    X(format_bzip2)                                                                                \
    X(format_wasm)                                                                                 \
    X(format_beam)                                                                                 \
    X(format_pyc)                                                                                  \
    X(format_checksums)

#define FORMAT_DECLARE(name) extern const Format name;
FORMATS(FORMAT_DECLARE)

/* Returns the format of `bytes`, or nullptr if it is unknown. `name` is the file or member name. */
const Format *format_detect(Bytes bytes, const char *name);
