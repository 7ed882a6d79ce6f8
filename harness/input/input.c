#include "input/input.h"

#include "util/error.h"
#include "util/text.h"

extern const Input input_build_path, input_clock, input_source_mtime, input_timezone, input_locale,
    input_umask, input_hostname, input_home, input_user, input_exec_path, input_environment,
    input_file_order, input_cpu_count, input_kernel, input_tmpdir, input_cpu_model,
    input_memory_size, input_machine_id, input_filesystem, input_git_state, input_shell,
    input_inode, input_heap, input_aslr, input_pid, input_random, input_threads;

const Input *const inputs[INPUT_COUNT] = {
    [INPUT_BUILD_PATH] = &input_build_path,
    [INPUT_CLOCK] = &input_clock,
    [INPUT_SOURCE_MTIME] = &input_source_mtime,
    [INPUT_TIMEZONE] = &input_timezone,
    [INPUT_LOCALE] = &input_locale,
    [INPUT_UMASK] = &input_umask,
    [INPUT_HOSTNAME] = &input_hostname,
    [INPUT_HOME] = &input_home,
    [INPUT_USER] = &input_user,
    [INPUT_EXEC_PATH] = &input_exec_path,
    [INPUT_ENVIRONMENT] = &input_environment,
    [INPUT_FILE_ORDER] = &input_file_order,
    [INPUT_CPU_COUNT] = &input_cpu_count,
    [INPUT_KERNEL] = &input_kernel,
    [INPUT_TMPDIR] = &input_tmpdir,
    [INPUT_CPU_MODEL] = &input_cpu_model,
    [INPUT_MEMORY_SIZE] = &input_memory_size,
    [INPUT_MACHINE_ID] = &input_machine_id,
    [INPUT_FILESYSTEM] = &input_filesystem,
    [INPUT_GIT_STATE] = &input_git_state,
    [INPUT_SHELL] = &input_shell,
    [INPUT_INODE] = &input_inode,
    [INPUT_HEAP] = &input_heap,
    [INPUT_ASLR] = &input_aslr,
    [INPUT_PID] = &input_pid,
    [INPUT_RANDOM] = &input_random,
    [INPUT_THREADS] = &input_threads,
};

bool input_find(const char *name, InputId *id, GError **error)
{
    g_autofree char *normalized_name = g_strdelimit(g_ascii_strdown(name, -1), "_", '-');
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (*id = 0; *id < INPUT_COUNT; (*id)++) {
        if (g_str_equal(normalized_name, inputs[*id]->name) ||
            g_strcmp0(name, inputs[*id]->alias) == 0)
            return true;
        g_ptr_array_add(names, (char *)inputs[*id]->name);
    }
    g_autofree char *name_list = text_join(names, ", ");
    g_autofree char *suggestion = text_suggest_name(normalized_name, names);
    return fail(error, "'%s' is not an input; there are: %s.%s", name, name_list, suggestion);
}

InputLevel input_get_round_level(InputId id, unsigned round)
{
    return inputs[id]->is_seeded ? (InputLevel)round
                                 : inputs[id]->round_levels[(round - 1) % ROUND_COUNT];
}
