/* One cell of E1: a program built twice, and its outputs compared. */
#pragma once

#include "experiment/e1/repeat.h"

/* A loop over all pairs, and the length of an array that a PairKind indexes. */
#define FOR_EACH_PAIR(pair)                                                                        \
    for (PairKind pair = PAIR_KIND_NONE + 1; (pair) < PAIR_KIND_END; (pair)++)
constexpr size_t PAIR_KIND_END = PAIR_KIND_CLOCK_FREE + 1;

bool pair_has_two_directories(PairKind pair);

/* A new cell of `pair`, without any difference or cause. */
Cell *pair_new_cell(const Row *row, PairKind pair, Verdict verdict);

/* The recipe of `pair` for `row`, modified by `change`, which may be nullptr. */
Recipe pair_get_recipe(PairKind pair, const Row *row, const json_t *change);

/* The assignment with which a diagnosis repeats a pair's first build: the five inputs in which a
 * pair's builds can differ are held, and the others are left as the protocol sets them. */
InputAssignment pair_get_first_assignment(const HostCapabilities *host);

/* That of a second build: seconds later, with other process IDs, addresses and randomness. Each
 * `round`, from 1, has other values. */
InputAssignment pair_get_second_assignment(const HostCapabilities *host, bool uses_other_directory,
                                           unsigned round);

/* The `input` of the cause of a cell that could not be diagnosed. */
#define UNKNOWN_CAUSE "unknown"

/* The first build of a pair, with the directories in which the second builds then run. Must be
 * zero-initialized. Pairs with the same flags and environment may share one sequentially. */
typedef struct {
    bool is_built;
    BuildDirectories
        directories; /* all builds share one scratch path, since some compilers embed it */
    char *other_directory;
    char *stores[2]; /* of the first build, and of the latest second build */
    BuildRun run;
} FirstBuild;

/* Also removes its directories. */
void first_build_clear(FirstBuild *first_build);

/* Builds `pair`, and returns its cell, which the caller owns. Runs the first build unless
 * `first_build` already has it. */
Cell *pair_measure(Task *task, const Row *row, PairKind pair, RepeatPolicy policy,
                   FirstBuild *first_build, GError **error);

/* Looks up the cells of this run whose builds equal those of `recipe` for `pair`. Returns
 * the configuration of one of them if all are identical; else nullptr. The caller frees it. */
char *pair_find_identical(const Row *row, const Recipe *recipe, PairKind pair);
