/* The WebAssembly-specific data of a layout. */
#pragma once

#include "format/layout.h"

typedef struct {
    uint64_t offset; /* in the code section; first, since it is the sort key */
    uint64_t index;
    Bytes name; /* empty unless the name section gives one */
} WasmFunction;

typedef struct {
    uint64_t address;
    Bytes bytes;
} WasmSegment;

/* Returns a new array of WasmSegment: the data segments that have a constant address. */
GArray *wasm_read_segments(const Layout *layout);

/* Returns a new array of WasmFunction: the functions of the code section, in order. */
GArray *wasm_read_functions(const Layout *layout);
