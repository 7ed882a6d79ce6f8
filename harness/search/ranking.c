#include "search/ranking.h"

#include <math.h>
#include <string.h>

constexpr int HINT_WEIGHT = 12;
constexpr int ROOT_WEIGHT = 200;
constexpr int SENTINEL_WEIGHT = 10000;

static RootArray list_roots(const CauseSearch *search, const GPtrArray *a, const GPtrArray *b)
{
    return search->oracle.list_roots(search->oracle.context, a, b);
}

static bool matches_hint(RootArray roots, InputId id, const BuildRun *a, const BuildRun *b)
{
    return root_matcher_match_any(&inputs[id]->hint, roots, a->values[id], b->values[id]);
}

static bool matches_signature(RootArray roots, InputId id, const BuildRun *a, const BuildRun *b)
{
    return root_matcher_match_any(&inputs[id]->signature, roots, a->values[id], b->values[id]);
}

/* Whether the roots have a sentinel value or the signature of the input. */
static bool indicates_input(RootArray roots, InputId id, const BuildRun *a, const BuildRun *b)
{
    const InputLevel level = b->assignment.levels[id];
    for (char **text = level < LEVEL_COUNT ? b->host->sentinel_values[id][level] : nullptr;
         text && *text; text++)
        FOR_EACH (root, roots)
            if (strstr(root->a, *text) || strstr(root->b, *text))
                return true;
    return matches_signature(roots, id, a, b);
}

static void insert_candidate(CandidateRanking *ranking, InputId id, double weight,
                             const InputAssignment *target)
{
    size_t index = ranking->count++;
    for (; index > 0 && assignment_is_input_repeatable(target, id) &&
           (ranking->weights[index - 1] < weight ||
            !assignment_is_input_repeatable(target, ranking->order[index - 1]));
         index--) {
        ranking->order[index] = ranking->order[index - 1];
        ranking->weights[index] = ranking->weights[index - 1];
    }
    ranking->order[index] = id;
    ranking->weights[index] = weight;
}

/* Moves each prerequisite to just before the input that needs it, if it stands later. */
static void order_prerequisites(CandidateRanking *ranking, const InputAssignment *target)
{
    for (size_t i = 0; i < ranking->count; i++) {
        const InputId prerequisite = assignment_get_prerequisite(target, ranking->order[i]);
        size_t index = i + 1;
        while (index < ranking->count && ranking->order[index] != prerequisite)
            index++;
        if (index == ranking->count)
            continue;
        const double weight = ranking->weights[index];
        ranking->sentinel_count += i < ranking->sentinel_count && index >= ranking->sentinel_count;
        for (; index > i; index--) {
            ranking->order[index] = ranking->order[index - 1];
            ranking->weights[index] = ranking->weights[index - 1];
        }
        ranking->order[i] = prerequisite;
        ranking->weights[i++] = weight;
    }
}

CandidateRanking ranking_compute(const CauseSearch *search, const InputAssignment *base,
                                 const InputAssignment *target)
{
    const BuildRun *a = search_get_run(search, base);
    const BuildRun *b = search_get_run(search, target);
    g_auto(RootArray) roots = list_roots(search, a->outputs.artifacts, b->outputs.artifacts);
    g_auto(RootArray) intermediate_roots =
        list_roots(search, a->outputs.intermediates, b->outputs.intermediates);
    g_auto(FeatureDelta) delta = search_compare_words(search, base, target);
    /* If the target's builds share no new feature, an input that does not repeat changed them. */
    const bool is_unrepeated = delta.gained->len == 0;

    InputId differing[INPUT_COUNT];
    const size_t count = list_differing_inputs(base, target, differing);
    CandidateRanking ranking = {};
    for (size_t i = 0; i < count; i++) {
        const InputId id = differing[i];
        const bool repeats = assignment_is_input_repeatable(target, id);
        const bool has_sentinel = repeats && feature_delta_has_sentinel(&delta, id);
        double weight = 1 + inputs[id]->extra_weight;
        weight += matches_hint(roots, id, a, b) ? HINT_WEIGHT : 0;
        weight += matches_hint(intermediate_roots, id, a, b) ? HINT_WEIGHT / 4.0 : 0;
        weight += is_unrepeated && !repeats ? ROOT_WEIGHT : 0;
        weight += search->options.is_expected[id] ? ROOT_WEIGHT : 0;
        weight += indicates_input(roots, id, a, b) ? ROOT_WEIGHT : 0;
        weight += indicates_input(intermediate_roots, id, a, b) ? HINT_WEIGHT : 0;
        insert_candidate(&ranking, id, has_sentinel ? SENTINEL_WEIGHT : weight, target);
        ranking.sentinel_count += has_sentinel;
    }
    order_prerequisites(&ranking, target);
    return ranking;
}

bool ranking_has_signature(const CauseSearch *search, const Cause *cause, InputId id)
{
    const BuildRun *a = search_get_run(search, &cause->held);
    const BuildRun *b = search_get_run(search, &cause->varied);
    g_auto(RootArray) roots = list_roots(search, a->outputs.artifacts, b->outputs.artifacts);
    return matches_signature(roots, id, a, b);
}

bool ranking_has_sentinel(const CandidateRanking *ranking, size_t index)
{
    return ranking->weights[index] >= SENTINEL_WEIGHT;
}

double ranking_get_inverse_prior(const CandidateRanking *ranking, size_t index)
{
    double total = 0;
    for (size_t i = 0; i < ranking->count; i++)
        total += ranking->weights[i];
    return total / ranking->weights[index];
}

size_t ranking_find_midpoint(const CandidateRanking *ranking, size_t low, size_t high)
{
    double balance = 0; /* the weight before the index, less the weight from it on */
    for (size_t i = low; i < high; i++)
        balance -= ranking->weights[i];
    size_t best_index = low + 1;
    double min_imbalance = INFINITY;
    for (size_t index = low + 1; index < high && low >= ranking->sentinel_count; index++) {
        balance += 2 * ranking->weights[index - 1];
        if (fabs(balance) < min_imbalance) {
            min_imbalance = fabs(balance);
            best_index = index;
        }
    }
    return best_index;
}
