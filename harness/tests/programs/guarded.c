/* Stats each file through the C library, whose calls get trampolines, and through syscall(), whose
 * calls do not. Prints the number of files with matching results. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool matches_raw_syscall(int result, const struct stat *actual, int directory_fd,
                                const char *path, int flags)
{
    const int error = errno;
    struct stat expected;
    if (syscall(SYS_newfstatat, directory_fd, path, &expected, flags) < 0)
        return result < 0 && error == errno;
    return result == 0 && actual->st_ino == expected.st_ino &&
           actual->st_mode == expected.st_mode &&
           memcmp(&actual->st_atim, &expected.st_atim, 3 * sizeof expected.st_atim) == 0;
}

static bool has_matching_results(const char *path)
{
    struct stat actual;
    const int fd = open(path, O_RDONLY | O_NONBLOCK);
    const bool is_matching =
        matches_raw_syscall(stat(path, &actual), &actual, AT_FDCWD, path, 0) &&
        matches_raw_syscall(lstat(path, &actual), &actual, AT_FDCWD, path, AT_SYMLINK_NOFOLLOW) &&
        (fd < 0 ? access(path, R_OK) < 0
                : matches_raw_syscall(fstat(fd, &actual), &actual, fd, "", AT_EMPTY_PATH));
    close(fd);
    return is_matching;
}

int main(int argc, char **argv)
{
    /* The first call from each call site is stopped, and gets the trampoline. */
    has_matching_results(".");
    const char *volatile unreadable = (const char *)1;
    if (open(unreadable, O_RDONLY) >= 0 || errno != EFAULT)
        return 1;
    int match_count = 0;
    for (int i = 1; i < argc; i++)
        match_count += has_matching_results(argv[i]);
    printf("%d\n", match_count);
    return 0;
}
