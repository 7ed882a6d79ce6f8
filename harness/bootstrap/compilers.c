#include "bootstrap/compilers.h"

#include "check/stale_outputs.h"
#include "util/text.h"

#include <string.h>

static bool is_parent_command(const TraceEvent *program, const ParentCompiler *parent)
{
    bool is_match = g_strcmp0(program->name, parent->hash.hex) == 0;
    for (size_t i = 1; is_match && i < parent->command.count; i++) {
        const char *argument = parent->command.items[i];
        g_autoptr(GString) bytes = text_unescape(argument);
        is_match = !*argument || *argument == '-' ||
                   g_strv_contains((const char *const *)program->start.argv, bytes->str);
    }
    return is_match;
}

bool compilers_has_parent_run(const BuildRun *run, const ParentCompiler *parent)
{
    FOR_EACH_EVENT (program, &run->result.trace, TRACE_STARTED)
        if (is_parent_command(program, parent))
            return true;
    return false;
}

/* Whether `program` has an input of `kind` that is outside the previous stage's directory. */
static bool has_build_argument(const Chain *chain, const TraceEvent *program, TraceEventKind kind)
{
    for (guint i = 0; i < program->start.inputs->len; i++) {
        const TraceEvent *input = program->start.inputs->pdata[i];
        if (input->kind == kind && !text_path_is_within(input->path, chain->stage_directory))
            return true;
    }
    return false;
}

static bool has_input(const Chain *chain, const TraceEvent *program)
{
    return has_build_argument(chain, program, TRACE_INPUT_FILE) ||
           has_build_argument(chain, program, TRACE_INPUT_DIRECTORY) || program->start.has_pipe;
}

bool compilers_has_previous_compiled(const Chain *chain, const BuildRun *run,
                                     const BuildRun *previous, bool requires_exec)
{
    g_autoptr(GHashTable) hashes = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < previous->outputs.artifacts->len; i++)
        g_hash_table_add(hashes, ((OutputFile *)previous->outputs.artifacts->pdata[i])->hash.hex);
    const guint program_count = trace_get_events(&run->result.trace, TRACE_STARTED)->len;
    g_autofree bool *is_under_executable = g_new0(bool, program_count + 1);
    g_autofree bool *is_under_reader = g_new0(bool, program_count + 1);
    FOR_EACH_EVENT (program, &run->result.trace, TRACE_STARTED) {
        const uint32_t number = program->process;
        is_under_executable[number] =
            is_under_executable[program->start.parent] ||
            (program->name && g_hash_table_contains(hashes, program->name));
        is_under_reader[number] =
            is_under_reader[program->start.parent] || program->start.mentions_directory;
        /* A directory argument is not sufficient, since a program that copies the stage has one
         * too. */
        if ((is_under_executable[number] && has_input(chain, program)) ||
            (is_under_reader[number] && !requires_exec &&
             has_build_argument(chain, program, TRACE_INPUT_FILE)))
            return true;
    }
    return false;
}

/* Independent compilers share an assembler and a linker, so the inputs of those have almost no
 * weight. */
static int64_t get_input_weight(const char *path, int64_t size)
{
    static const char *const linker_input_globs[] = {"*.a",   "*.so",  "*.so.*", "*.ld",
                                                     "*.lds", "*.map", nullptr};
    static const char *const assembler_input_globs[] = {"*.s", "*.S", "*.asm", nullptr};
    return stale_outputs_is_object_file(path) || text_matches_any(path, linker_input_globs) ? 0
           : text_matches_any(path, assembler_input_globs) ? MIN(size, 1)
                                                           : size;
}

/* One executed program in the process tree of stage 1. */
typedef struct {
    bool is_under_parent;
    bool has_child;
    bool child_reads_pipe;
    GHashTable *descendant_files; /* the input paths of its descendants; or nullptr */
} ProcessNode;

/* The total of all programs with the path of `program`. */
static int64_t get_weight(GHashTable *weights, const TraceEvent *program)
{
    return (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(weights, program->path));
}

static void add_to_set(void *path, void *, void *set)
{
    g_hash_table_add(set, path);
}

/* Iterates in reverse, since each program is listed after the one that started it. Adds to
 * `weights` the weight of the files that each program did not pass to a descendant, and to
 * `pipe_readers` the programs that read a pipe and have no descendant that does. */
static void compute_weights(const GPtrArray *programs, ProcessNode *nodes, GHashTable *weights,
                            GHashTable *pipe_readers)
{
    for (size_t i = programs->len; i > 0; i--) {
        const TraceEvent *program = programs->pdata[i - 1];
        ProcessNode *launcher = &nodes[program->start.parent];
        g_autoptr(GHashTable) subtree_files = nodes[i].descendant_files
                                                  ? nodes[i].descendant_files
                                                  : g_hash_table_new(g_str_hash, g_str_equal);
        int64_t weight = get_weight(weights, program);
        for (guint k = 0; k < program->start.inputs->len; k++) {
            const TraceEvent *input = program->start.inputs->pdata[k];
            if (input->kind == TRACE_INPUT_FILE && g_hash_table_add(subtree_files, input->path))
                weight += get_input_weight(input->path, input->size);
        }
        const bool reads_pipe = program->start.reads_pipe;
        if (nodes[i].is_under_parent)
            g_hash_table_insert(weights, program->path, GSIZE_TO_POINTER(weight));
        if (nodes[i].is_under_parent && reads_pipe && !nodes[i].child_reads_pipe)
            g_hash_table_add(pipe_readers, program->path);
        if (!launcher->is_under_parent)
            continue;
        launcher->has_child = true;
        launcher->child_reads_pipe |= reads_pipe || nodes[i].child_reads_pipe;
        if (launcher->descendant_files)
            g_hash_table_foreach(subtree_files, add_to_set, launcher->descendant_files);
        else
            launcher->descendant_files = g_steal_pointer(&subtree_files);
    }
}

static void add_program(FileDigestArray *programs, const char *path, int64_t size)
{
    g_autofree char *escaped_path = text_escape_string(path);
    FileDigest *program = ARRAY_FIND(*programs, path, escaped_path);
    if (program)
        program->size = size;
    else
        ARRAY_APPEND(programs, MODEL_NEW(FileDigest, .path = escaped_path, .size = size));
}

void compilers_identify_parent(Chain *chain)
{
    const BuildTrace *trace = &chain_get_run(chain, 1)->result.trace;
    const GPtrArray *programs = trace_get_events(trace, TRACE_STARTED);
    g_autofree ProcessNode *nodes = g_new0(ProcessNode, programs->len + 1);
    bool has_parent_input = false;
    FOR_EACH_EVENT (program, trace, TRACE_STARTED) {
        ProcessNode *node = &nodes[program->process];
        node->is_under_parent = nodes[program->start.parent].is_under_parent ||
                                is_parent_command(program, chain->parent);
        has_parent_input |= node->is_under_parent && has_input(chain, program);
    }
    g_autoptr(GHashTable) weights = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) pipe_readers = g_hash_table_new(g_str_hash, g_str_equal);
    compute_weights(programs, nodes, weights, pipe_readers);
    int64_t max_weight = 0;
    FOR_EACH_EVENT (program, trace, TRACE_STARTED)
        max_weight = MAX(max_weight, get_weight(weights, program));
    /* If the trace does not show which program consumed the source, any leaf process may have. */
    const bool is_known = max_weight > 0 || g_hash_table_size(pipe_readers) > 0;
    FOR_EACH_EVENT (program, trace, TRACE_STARTED) {
        const ProcessNode *node = &nodes[program->process];
        const bool is_main_consumer =
            max_weight > 0 && 2 * get_weight(weights, program) >= max_weight;
        if (has_parent_input && node->is_under_parent &&
            (is_known ? is_main_consumer || g_hash_table_contains(pipe_readers, program->path)
                      : !node->has_child))
            add_program(&chain->compilers, program->path, program->size);
    }
}

/* `a` and `b` have equal sizes. A program inside the build's directories no longer exists, so it is
 * assumed to be a copy. */
static bool may_be_copies(const Chain *chain, const char *a, const char *b)
{
    if (g_str_equal(a, b) || text_path_is_within(a, chain->root) ||
        text_path_is_within(b, chain->root))
        return true;
    g_autoptr(GString) a_path = text_unescape(a);
    g_autoptr(GString) b_path = text_unescape(b);
    Sha256 hash;
    return !sha256_hash_file(a_path->str, &hash, nullptr) ||
           sha256_verify_file(b_path->str, hash.hex);
}

const char *compilers_find_shared(const Chain *chain, FileDigestArray programs)
{
    FOR_EACH (compiler, chain->compilers)
        FOR_EACH (program, programs)
            if (compiler->size == program->size &&
                may_be_copies(chain, compiler->path, program->path))
                return compiler->path;
    return nullptr;
}

const char *compilers_find_executed(const Chain *chain, const BuildRun *run)
{
    g_auto(FileDigestArray) executed = {};
    struct stat status;
    FOR_EACH_EVENT (event, &run->result.trace, TRACE_EXECUTED)
        if (!text_path_is_within(event->path, chain->root) && stat(event->path, &status) == 0)
            add_program(&executed, event->path, status.st_size);
    return compilers_find_shared(chain, executed);
}
