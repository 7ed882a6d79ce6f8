#include "exec/landlock.h"

#include "util/error.h"
#include "util/file.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

constexpr long ABI_WITH_REFER = 2;
constexpr long ABI_WITH_TRUNCATE = 3;
constexpr uint64_t ACCESS_TRUNCATE = 1 << 14; /* newer than Debian 12's headers */
constexpr uint64_t FILE_WRITES = LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE;
constexpr uint64_t DIRECTORY_WRITES =
    LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_CHAR |
    LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |
    LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_SYM |
    LANDLOCK_ACCESS_FS_REFER;

static long get_abi_version()
{
    return syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

bool landlock_is_available()
{
    return get_abi_version() >= ABI_WITH_REFER;
}

/* A path that does not exist gets no rule, and so stays denied. */
static void allow_access(int ruleset, const char *path, uint64_t access)
{
    g_auto(Fd) fd = open(path, O_PATH | O_CLOEXEC);
    const struct landlock_path_beneath_attr rule = {
        .allowed_access = g_file_test(path, G_FILE_TEST_IS_DIR) ? access : access & FILE_WRITES,
        .parent_fd = fd};
    syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

bool landlock_confine_writes(const char *directory, const GPtrArray *paths, GError **error)
{
    const uint64_t writes = (FILE_WRITES | DIRECTORY_WRITES) &
                            ~(get_abi_version() < ABI_WITH_TRUNCATE ? ACCESS_TRUNCATE : 0);
    const struct landlock_ruleset_attr attributes = {.handled_access_fs = writes};
    g_auto(Fd) ruleset =
        (int)syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0);
    if (ruleset < 0)
        return fail_errno(error, "cannot create a Landlock ruleset");
    allow_access(ruleset, "/dev", writes & FILE_WRITES);
    allow_access(ruleset, "/proc", writes & FILE_WRITES);
    allow_access(ruleset, "/dev/shm", writes);
    allow_access(ruleset, directory, writes);
    for (guint i = 0; i < paths->len; i++)
        allow_access(ruleset, paths->pdata[i], writes);
    return (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            syscall(SYS_landlock_restrict_self, ruleset, 0) == 0) ||
           fail_errno(error, "cannot apply the Landlock ruleset");
}
