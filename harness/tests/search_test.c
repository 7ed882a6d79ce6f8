/* The search for causes, on thousands of seeded projects whose builds are a function call. */
#include "build/runner.h"
#include "search/search.h"
#include "util/tree.h"

#include <string.h>

constexpr unsigned CHANCE_SEARCH_COUNT = 1000;
constexpr unsigned MAX_WRONG_COUNT = CHANCE_SEARCH_COUNT / 100;
constexpr unsigned SEARCH_COUNT = 200;
constexpr guint MAX_BUILDS_FOR_ONE_CAUSE = 16;

/* Whose targets and options a search has. */
typedef enum {
    CALLER_CHECK,
    CALLER_SENSITIVITY,
    CALLER_E1,
    CALLER_E1_EXPECTING, /* an earlier cell's cause is tried first */
} Caller;

/* A project whose artifacts follow its causes, and one of which also follows a coin toss. */
typedef struct {
    GRand *generator;
    double heads_probability;
    InputId causes[2];    /* INPUT_COUNT for none */
    bool is_interaction;  /* neither cause acts alone */
    double miss_rate;     /* how often a cause does nothing */
    const char *sides[2]; /* of the coin, if not "tails" and "heads" */
    bool is_noisy;        /* one more artifact differs in every build */
    Caller caller;
} Model;

/* What all simulations share, since they write the same few files. */
typedef struct {
    char *directory;
    GHashTable *texts; /* those that are in it */
    GHashTable *diffs;
} Store;

typedef struct {
    BuildRunner runner; /* first, since the oracle's context points to it; it only compares files */
    const Model *model;
    const Store *store;
    bool is_confirmed[INPUT_COUNT];
    bool has_difference;
    guint build_count;
} Simulation;

static void add_artifact(const Store *store, BuildRun *run, const char *name, const char *text)
{
    OutputFile *file = g_new(OutputFile, 1);
    *file = (OutputFile){(char *)g_intern_string(name), sha256_hash_bytes(text, strlen(text)),
                         .size = (int64_t)strlen(text), .mode = 0644};
    g_ptr_array_add(run->outputs.artifacts, file);
    if (!g_hash_table_add(store->texts, (char *)g_intern_string(text)))
        return;
    g_autofree char *path = output_file_get_store_path(file, run->store);
    g_assert_true(g_file_set_contents_full(path, text, -1, 0, 0600, nullptr));
}

static bool is_cause_active(const Model *model, size_t index, const InputAssignment *assignment)
{
    return model->causes[index] != INPUT_COUNT && assignment->levels[model->causes[index]] > 0 &&
           g_rand_double(model->generator) >= model->miss_rate;
}

static bool simulate_builds(Task *, void *context, const InputAssignment *assignments, size_t count,
                            GError **)
{
    const Model *model = ((const Simulation *)context)->model;
    const Store *store = ((const Simulation *)context)->store;
    const BuildRunner *runner = context;
    for (size_t i = 0; i < count; i++) {
        BuildRun *run = g_new(BuildRun, 1);
        *run = (BuildRun){assignments[i], .store = runner->store, .host = runner->host,
                          .outputs = {.artifacts = g_ptr_array_new_with_free_func(g_free),
                                      .intermediates = g_ptr_array_new()}};
        const bool first = is_cause_active(model, 0, &assignments[i]);
        const bool second = is_cause_active(model, 1, &assignments[i]);
        const bool is_heads = g_rand_double(model->generator) < model->heads_probability;
        add_artifact(store, run, "coin",
                     model->sides[0] ? model->sides[is_heads]
                     : is_heads      ? "heads"
                                     : "tails");
        run->values[INPUT_CPU_COUNT] =
            assignments[i].levels[INPUT_CPU_COUNT] ? (char *)"1 CPU" : (char *)"2 CPUs";
        add_artifact(store, run, "first",
                     first && (second || !model->is_interaction) ? "moved" : "still");
        add_artifact(store, run, "second", second && !model->is_interaction ? "moved" : "still");
        g_autofree char *noise =
            g_strdup_printf("number %u", model->is_noisy ? runner->runs->len : 0);
        add_artifact(store, run, "noise", noise);
        g_ptr_array_add(runner->runs, run);
    }
    return true;
}

static void free_run(void *run)
{
    output_set_clear(&((BuildRun *)run)->outputs);
    g_free(run);
}

static SearchOptions get_options(Caller caller)
{
    if (caller == CALLER_CHECK)
        return (SearchOptions){
            .fills_idle_slots = true, .max_pinning = PINNING_FULL, .examines_noise = true};
    if (caller == CALLER_SENSITIVITY)
        return (SearchOptions){.max_pinning = PINNING_ORDERED, .examines_noise = true};
    return (SearchOptions){.is_expected[INPUT_ASLR] = caller == CALLER_E1_EXPECTING};
}

static bool run_search(Task *task, void *data, GError **error)
{
    Simulation *simulation = data;
    const Caller caller = simulation->model->caller;
    const bool is_e1 = caller == CALLER_E1 || caller == CALLER_E1_EXPECTING;
    const SearchOptions options = get_options(caller);
    InputAssignment targets[ROUND_COUNT] = {};
    for (InputId id = 0; id < INPUT_COUNT; id++)
        for (unsigned i = 0; i < ROUND_COUNT && (!is_e1 || inputs[id]->is_volatile); i++)
            targets[i].levels[id] = input_get_round_level(id, is_e1 ? 1 : i + 1);
    for (InputId id = 0; id < INPUT_COUNT && caller == CALLER_E1_EXPECTING; id++)
        targets[0].levels[id] *= options.is_expected[id];
    BuildOracle oracle = build_runner_get_oracle(task, &simulation->runner);
    oracle.build = simulate_builds;
    g_autoptr(CauseSearch) search = cause_search_new(oracle, &options);
    if (!simulate_builds(task, simulation, &options.reference, 1, error) ||
        !cause_search_run(search, targets, caller == CALLER_E1 ? 1 : ROUND_COUNT, error))
        return false;
    const SearchResult *result = cause_search_get_result(search);
    for (guint i = 0; i < result->causes->len; i++) {
        const Cause *cause = search_result_get_cause(result, i);
        simulation->is_confirmed[cause->input] |= cause->is_confirmed;
    }
    simulation->has_difference = result->causes->len > 0 || result->unexplained.a;
    simulation->build_count = oracle.runs->len;
    return true;
}

static Simulation simulate(const Model *model, const Store *store)
{
    static const HostCapabilities host = {.isolation = ISOLATION_FULL};
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(free_run);
    Simulation simulation = {
        .runner = {.host = &host, .store = store->directory, .runs = runs, .diffs = store->diffs},
        .model = model,
        .store = store};
    g_assert_true(scheduler_run(2, run_search, &simulation, nullptr));
    simulation.runner = (BuildRunner){};
    return simulation;
}

static unsigned count_confirmed(const Simulation *simulation, bool of_true_causes)
{
    const InputId *causes = simulation->model->causes;
    unsigned count = 0;
    for (InputId id = 0; id < INPUT_COUNT; id++)
        count +=
            simulation->is_confirmed[id] && (id == causes[0] || id == causes[1]) == of_true_causes;
    return count;
}

static void test_chance(const void *store)
{
    g_autoptr(GRand) generator = g_rand_new_with_seed(1);
#define NO_CAUSE .causes = { INPUT_COUNT, INPUT_COUNT }
    const Model models[] = {
        {generator, 0.5, NO_CAUSE},
        {generator, 0.15, NO_CAUSE},
        {generator, 0.5, NO_CAUSE, .is_noisy = true},
        {generator, 0.5, .causes = {INPUT_LOCALE, INPUT_COUNT}},
        /* Texts that resemble an input's signature, and texts that match one. */
        {generator, 0.5, NO_CAUSE, .sides = {"part 1", "part 2"}},
        {generator, 0.5, NO_CAUSE, .sides = {"port 5555", "port 5556"}},
        {generator, 0.5, NO_CAUSE, .sides = {"libxml 2.6.7", "libxml 2.9.1"}},
        {generator, 0.5, NO_CAUSE, .sides = {"at 0x555555554000", "at 0x7ffff7dd1000"}},
        {generator, 0.5, NO_CAUSE, .sides = {"tool /usr/bin/cc", "tool /opt/local/bin/cc"}},
    };
#undef NO_CAUSE
    for (Caller caller = CALLER_CHECK; caller <= CALLER_E1_EXPECTING; caller++) {
        for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
            Model model = models[i];
            model.caller = caller;
            unsigned wrong_count = 0;
            for (unsigned k = 0; k < CHANCE_SEARCH_COUNT; k++) {
                const Simulation simulation = simulate(&model, store);
                wrong_count += count_confirmed(&simulation, false) > 0;
            }
            g_test_message("caller %u, model %zu: a wrong cause in %u of %u", caller, i,
                           wrong_count, CHANCE_SEARCH_COUNT);
            g_assert_cmpuint(wrong_count, <=, MAX_WRONG_COUNT);
        }
    }
}

static void test_one_cause(const void *store)
{
    g_autoptr(GRand) generator = g_rand_new_with_seed(2);
    for (InputId id = 0; id < INPUT_COUNT; id++) {
        if (inputs[id]->denoising_level)
            continue;
        const Model model = {generator, .causes = {id, INPUT_COUNT}};
        const Simulation simulation = simulate(&model, store);
        g_assert_cmpuint(count_confirmed(&simulation, true), ==, 1);
        g_assert_cmpuint(count_confirmed(&simulation, false), ==, 0);
        g_assert_cmpuint(simulation.build_count, <=, MAX_BUILDS_FOR_ONE_CAUSE);
    }
}

static void test_intermittent_cause(const void *store)
{
    g_autoptr(GRand) generator = g_rand_new_with_seed(4);
    const Model model = {generator, .causes = {INPUT_ASLR, INPUT_COUNT}, .miss_rate = 0.5};
    unsigned seen_count = 0;
    unsigned confirmed_count = 0;
    for (unsigned i = 0; i < SEARCH_COUNT; i++) {
        const Simulation simulation = simulate(&model, store);
        g_assert_cmpuint(count_confirmed(&simulation, false), ==, 0);
        seen_count += simulation.has_difference;
        confirmed_count += count_confirmed(&simulation, true);
    }
    g_test_message("confirmed in %u of the %u searches that saw it", confirmed_count, seen_count);
    g_assert_cmpuint(confirmed_count, >, 2 * seen_count / 3);
}

/* Without the mediating inputs, beside which another cause may only be suspected. */
static void test_two_causes(const void *store)
{
    g_autoptr(GRand) generator = g_rand_new_with_seed(3);
    for (unsigned i = 0; i < SEARCH_COUNT; i++) {
        const InputId first = (InputId)g_rand_int_range(generator, 0, INPUT_HEAP);
        const InputId second =
            (first + (InputId)g_rand_int_range(generator, 1, INPUT_HEAP)) % INPUT_HEAP;
        /* A prerequisite is part of the other input's variation, and so no partner of it. */
        const bool is_prerequisite =
            MIN(first, second) == INPUT_CLOCK && MAX(first, second) == INPUT_SOURCE_MTIME;
        const Model model = {generator, .causes = {first, second},
                             .is_interaction = i % 2 && !is_prerequisite};
        const Simulation simulation = simulate(&model, store);
        g_assert_cmpuint(count_confirmed(&simulation, true), ==, 2);
        g_assert_cmpuint(count_confirmed(&simulation, false), ==, 0);
    }
}

/* A sentinel value that two inputs had would prove the wrong one. */
static void test_sentinels_are_distinct()
{
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (InputId id = 0; id < INPUT_COUNT; id++) {
        for (InputLevel level = 1; level < LEVEL_COUNT; level++) {
            const char *markers = inputs[id]->sentinel_values[level];
            g_auto(GStrv) texts = g_strsplit(markers ? markers : "", "|", -1);
            for (char **text = texts; *text; text++) {
                const char *owner = g_hash_table_lookup(owners, *text);
                g_assert_cmpstr(owner ? owner : inputs[id]->name, ==, inputs[id]->name);
                g_hash_table_insert(owners, g_strdup(*text), (char *)inputs[id]->name);
            }
        }
    }
}

static void test_signatures_match_kinds_and_values()
{
    static const struct {
        InputId input;
        RootKind kind;
        const char *a;
        const char *b;
        bool is_match;
    } cases[] = {
        {INPUT_UMASK, KIND_MODE, "", "", true},
        {INPUT_UMASK, KIND_UNKNOWN, "x\nmode 1", "x\nmode 2", false},
        {INPUT_ASLR, KIND_ADDRESS, "1", "2", true},
        {INPUT_ASLR, KIND_UNKNOWN, "x\naddress 1", "x\naddress 2", false},
        {INPUT_EXEC_PATH, KIND_PATH, "/opt/cc", "/usr/bin/cc", true},
        {INPUT_EXEC_PATH, KIND_PATH, "/opt/cc", "/srv/cc", false},
        {INPUT_EXEC_PATH, KIND_UNKNOWN, "/opt/cc", "/usr/bin/cc", false},
        {INPUT_KERNEL, KIND_UNKNOWN, "Linux 6.1.0", "Linux 2.6.61", true},
        {INPUT_KERNEL, KIND_UNKNOWN, "Linux 5.1.0", "Linux 2.6.61", false},
        {INPUT_KERNEL, KIND_UNKNOWN, "Linux 6.1.0", "libxml 2.6.61", false},
        {INPUT_CPU_COUNT, KIND_UNKNOWN, "-j6 all", "-j1 all", true},
        {INPUT_CPU_COUNT, KIND_UNKNOWN, "06", "01", true},
        {INPUT_CPU_COUNT, KIND_UNKNOWN, "-j6 all", "-j1 all!", false},
        {INPUT_CPU_COUNT, KIND_UNKNOWN, "-j16", "-j11", false},
        {INPUT_LOCALE, KIND_ORDER, "a", "b", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(RootArray) roots = {};
        ARRAY_APPEND(&roots,
                     MODEL_NEW(Root, .kind = cases[i].kind, .a = cases[i].a, .b = cases[i].b));
        g_test_message("case %zu", i);
        g_assert_cmpint(
            root_matcher_match_any(&inputs[cases[i].input]->signature, roots, "6 held", "1 varied"),
            ==, cases[i].is_match);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_autofree char *directory = g_dir_make_tmp("rcec-search-XXXXXX", nullptr);
    g_autoptr(GHashTable) texts = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GHashTable) diffs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)model_unref);
    const Store *store = &(Store){directory, texts, diffs};
    g_test_add_data_func("/search/one cause is found, whichever it is", store, test_one_cause);
    g_test_add_data_func("/search/two causes are found, apart or together", store, test_two_causes);
    g_test_add_data_func("/search/a cause that acts half the time is mostly confirmed", store,
                         test_intermittent_cause);
    g_test_add_data_func("/search/chance is attributed to an input in at most 1% of searches",
                         store, test_chance);
    g_test_add_func("/search/no two inputs share a sentinel value", test_sentinels_are_distinct);
    g_test_add_func("/search/a signature matches the kind and the values of a root",
                    test_signatures_match_kinds_and_values);
    const int status = g_test_run();
    tree_remove(directory, nullptr);
    return status;
}
