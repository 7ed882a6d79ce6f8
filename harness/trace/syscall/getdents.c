/* The order of directory entries. The tracer reads the whole directory once and returns its entries
 * sorted. The descriptor's offset is the index of the next entry, so rewinding works. */
#include "trace/tracee.h"
#include "util/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stddef.h>
#include <string.h>
#include <sys/vfs.h>

constexpr size_t READ_SIZE = 32 * 1024;

static int get_dot_entry_rank(const char *name)
{
    return strcmp(name, ".") == 0 ? 0 : strcmp(name, "..") == 0 ? 1 : 2;
}

static int compare_entries(const void *left, const void *right, void *user_data)
{
    const char *a = (*(struct dirent64 *const *)left)->d_name;
    const char *b = (*(struct dirent64 *const *)right)->d_name;
    const FileOrder order = *(const FileOrder *)user_data;
    if (get_dot_entry_rank(a) != get_dot_entry_rank(b))
        return get_dot_entry_rank(a) - get_dot_entry_rank(b);
    const uint64_t a_hash = random_mix(g_str_hash(a), 0);
    const uint64_t b_hash = random_mix(g_str_hash(b), 0);
    if (order == ORDER_SHUFFLED && a_hash != b_hash)
        return a_hash < b_hash ? -1 : 1;
    return order == ORDER_DESCENDING ? strcmp(b, a) : strcmp(a, b);
}

static GPtrArray *read_sorted_entries(int fd, FileOrder order)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *buffer = g_malloc(READ_SIZE);
    ssize_t size = lseek(fd, 0, SEEK_SET);
    while (size >= 0 && (size = getdents64(fd, buffer, READ_SIZE)) > 0) {
        for (ssize_t offset = 0; offset < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(buffer + offset);
            /* The kernel leaves stale bytes after the name; the build gets zeros. */
            void *copy = g_malloc0(MAX(entry->d_reclen, sizeof *entry));
            memcpy(copy, entry, offsetof(struct dirent64, d_name) + strlen(entry->d_name));
            g_ptr_array_add(entries, copy);
            offset += entry->d_reclen;
        }
    }
    g_ptr_array_sort_with_data(entries, compare_entries, &order);
    return size == 0 ? g_steal_pointer(&entries) : nullptr;
}

/* A duplicate of the process's `fd`, with a shared offset; -1 on failure, and for procfs and
 * sysfs. */
static int duplicate_directory_fd(const Process *process, int fd)
{
    g_auto(Fd) duplicate_fd = tracee_duplicate_fd(process, fd);
    struct statfs file_system;
    const bool is_on_disk = duplicate_fd >= 0 && fstatfs(duplicate_fd, &file_system) == 0 &&
                            file_system.f_type != PROC_SUPER_MAGIC &&
                            file_system.f_type != SYSFS_MAGIC;
    return is_on_disk ? g_steal_fd(&duplicate_fd) : -1;
}

static void rewrite_inode_numbers(Tracer *tracer, int fd, const GPtrArray *entries)
{
    for (guint i = 0; i < entries->len; i++) {
        struct dirent64 *entry = entries->pdata[i];
        g_autofree char *path = g_strdup_printf("/proc/self/fd/%d/%s", fd, entry->d_name);
        struct stat status;
        if (fstatat(fd, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        file_identity_rewrite_stat(tracer, path, false, &status);
        entry->d_ino = status.st_ino;
    }
}

/* The legacy getdents has records of the same size, with the type after the name. */
static void convert_to_old_layout(guint8 *record, size_t size)
{
    constexpr size_t TYPE_OFFSET = offsetof(struct dirent64, d_type);
    const guint8 type = record[TYPE_OFFSET];
    memmove(record + TYPE_OFFSET, record + TYPE_OFFSET + 1, size - TYPE_OFFSET - 1);
    record[size - 1] = type;
}

static size_t return_entries(Thread *thread, const GPtrArray *entries, size_t start_index)
{
    g_autoptr(GByteArray) records = g_byte_array_new();
    const size_t capacity = (uint32_t)thread->arguments[2];
    size_t end_index = start_index;
    for (; end_index < entries->len; end_index++) {
        struct dirent64 *entry = entries->pdata[end_index];
        if (records->len + (size_t)entry->d_reclen > capacity)
            break;
        entry->d_off = (off64_t)end_index + 1;
        g_byte_array_append(records, (const guint8 *)entry, entry->d_reclen);
        if (thread->number == SCMP_SYS(getdents))
            convert_to_old_layout(records->data + records->len - entry->d_reclen, entry->d_reclen);
    }
    if (end_index == start_index && start_index < entries->len)
        thread->result = -EINVAL;
    else if (tracee_write(thread, thread->arguments[1], records->data, records->len))
        thread->result = records->len;
    else
        thread->result = -EFAULT;
    return thread->result < 0 ? start_index : end_index;
}

static SyscallAction enter_getdents(Tracer *tracer, Thread *thread)
{
    Process *process = thread->process;
    void *const key = GINT_TO_POINTER((int)thread->arguments[0]);
    g_auto(Fd) fd = duplicate_directory_fd(process, (int)thread->arguments[0]);
    const off_t start_index = fd >= 0 ? lseek(fd, 0, SEEK_CUR) : -1;
    if (start_index < 0)
        return SYSCALL_CONTINUE;
    if (!process->directory_entries)
        process->directory_entries =
            g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_ptr_array_unref);
    GPtrArray *entries =
        start_index > 0 ? g_hash_table_lookup(process->directory_entries, key) : nullptr;
    if (!entries) {
        entries = read_sorted_entries(fd, tracer->controls.file_order);
        if (!entries)
            return SYSCALL_CONTINUE;
        struct stat status;
        if ((tracer->controls.renumbers_inodes || tracer->controls.stat_offsets.inode_mask) &&
            fstat(fd, &status) == 0 && timespec_to_ns(status.st_ctim) >= tracer->options.start_ns)
            rewrite_inode_numbers(tracer, fd, entries);
        g_hash_table_insert(process->directory_entries, key, entries);
    }
    lseek(fd, (off_t)return_entries(thread, entries, (size_t)start_index), SEEK_SET);
    return SYSCALL_EMULATED;
}

const Hook getdents_hooks[] = {
    {SCMP_SYS(getdents64), .enter = enter_getdents},
    {SCMP_SYS(getdents), .enter = enter_getdents},
    {},
};
