#include "exec/sources.h"

#include "util/error.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/order.h"
#include "util/tree.h"

#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>

constexpr mode_t DEFAULT_UMASK = 022;
constexpr size_t COPY_CHUNK_SIZE = 1 << 30;

static void source_free(void *data)
{
    Source *source = data;
    g_free(source->path);
    g_free(source->origin);
    g_free(source->text);
    g_free(source);
}

GPtrArray *sources_new()
{
    return g_ptr_array_new_with_free_func(source_free);
}

static void append_source(GPtrArray *sources, Source source)
{
    g_ptr_array_add(sources, g_memdup2(&source, sizeof source));
}

void sources_add(GPtrArray *sources, const char *path, const char *origin,
                 const struct stat *status)
{
    Source source = {.path = g_strdup(path), .status = *status};
    if (S_ISLNK(status->st_mode))
        source.text = g_file_read_link(origin, nullptr);
    if (S_ISREG(status->st_mode))
        source.origin = g_strdup(origin);
    append_source(sources, source);
}

void sources_add_directory(GPtrArray *sources, const char *path)
{
    append_source(sources, (Source){.path = g_strdup(path), .status.st_mode = S_IFDIR | 0755});
}

void sources_add_link(GPtrArray *sources, const char *path, const char *target)
{
    append_source(sources, (Source){g_strdup(path), nullptr, g_strdup(target),
                                    .status.st_mode = S_IFLNK | 0777});
}

void sources_add_text(GPtrArray *sources, const char *path, const char *text)
{
    append_source(sources, (Source){g_strdup(path), nullptr, g_strdup(text),
                                    .status.st_mode = S_IFREG | 0644});
}

void sources_add_tree(GPtrArray *sources, const char *subdirectory, const char *root,
                      const GPtrArray *entries)
{
    for (guint i = 0; i < entries->len; i++) {
        const TreeEntry *entry = entries->pdata[i];
        g_autofree char *path = g_build_filename(subdirectory, entry->path, nullptr);
        g_autofree char *origin = g_build_filename(root, entry->path, nullptr);
        sources_add(sources, path, origin, &entry->status);
    }
}

void sources_add_missing_directories(GPtrArray *sources)
{
    g_autoptr(GHashTable) known_directories =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    gsize count;
    g_autofree Source **original_sources = (Source **)g_ptr_array_steal(sources, &count);
    for (gsize i = 0; i < count; i++) {
        const char *path = original_sources[i]->path;
        for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
            char *directory = g_strndup(path, (size_t)(slash - path));
            if (g_hash_table_add(known_directories, directory) && !g_str_equal(directory, ".."))
                sources_add_directory(sources, directory);
        }
        if (S_ISDIR(original_sources[i]->status.st_mode))
            g_hash_table_add(known_directories, g_strdup(path));
        g_ptr_array_add(sources, original_sources[i]);
    }
}

/* With DEFAULT_UMASK, a copy keeps `mode`. With another `umask`, it gets the mode that a checkout
 * with that umask would have. */
static mode_t compute_copy_mode(mode_t mode, mode_t umask)
{
    if (umask == DEFAULT_UMASK)
        return mode & 07777;
    const mode_t owner = mode & S_IRWXU;
    return (mode & 07000) | ((owner | owner >> 3 | owner >> 6) & ~umask);
}

static bool is_unchanged(const struct stat *listed, const struct stat *current)
{
    return listed->st_ino == current->st_ino && listed->st_size == current->st_size &&
           listed->st_mtim.tv_sec == current->st_mtim.tv_sec &&
           listed->st_mtim.tv_nsec == current->st_mtim.tv_nsec;
}

static bool copy_contents(const Source *source, int target_fd, GError **error)
{
    /* A file that was empty when listed is copied empty even if it has grown, as a log of this
     * command written by tee does. */
    if (source->status.st_size == 0)
        return true;
    g_auto(Fd) origin_fd = open(source->origin, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (origin_fd < 0)
        return fail_errno(error, "cannot read %s", source->origin);
    for (off_t offset = 0; offset < source->status.st_size;) {
        const ssize_t copied_size = sendfile(target_fd, origin_fd, &offset, COPY_CHUNK_SIZE);
        if (copied_size < 0)
            return fail_errno(error, "cannot copy %s", source->origin);
        if (copied_size == 0)
            break;
    }
    struct stat current;
    return (fstat(origin_fd, &current) == 0 && is_unchanged(&source->status, &current)) ||
           fail(error, "%s changed while rcec was running; start again", source->origin);
}

/* `stderr_status` identifies rcec's own log file, which grows during the run, and so is copied
 * empty. */
static bool create_entry(const Source *source, int root_fd, const struct stat *stderr_status,
                         GError **error)
{
    const mode_t mode = source->status.st_mode;
    bool is_created;
    if (S_ISDIR(mode)) {
        is_created = mkdirat(root_fd, source->path, 0700) == 0;
    } else if (S_ISLNK(mode)) {
        is_created = source->text && symlinkat(source->text, root_fd, source->path) == 0;
    } else if (S_ISREG(mode)) {
        g_auto(Fd) fd =
            openat(root_fd, source->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (fd >= 0 && source->origin)
            return (source->status.st_ino == stderr_status->st_ino &&
                    source->status.st_dev == stderr_status->st_dev) ||
                   copy_contents(source, fd, error);
        is_created = fd >= 0 && fd_write_all(fd, source->text, strlen(source->text));
    } else {
        is_created = mkfifoat(root_fd, source->path, 0600) == 0;
    }
    return is_created || fail_errno(error, "cannot copy %s into the work directory", source->path);
}

/* Creates the copy as a hard link, if an earlier source has the same inode. `path_by_inode` has the
 * first path of each inode so far. */
static bool create_hard_link(const Source *source, int root_fd, GHashTable *path_by_inode)
{
    if (!source->origin || source->status.st_nlink < 2)
        return false;
    g_autofree char *key = g_strdup_printf("%ju %ju", (uintmax_t)source->status.st_dev,
                                           (uintmax_t)source->status.st_ino);
    const char *first_path = g_hash_table_lookup(path_by_inode, key);
    if (!first_path)
        g_hash_table_insert(path_by_inode, g_steal_pointer(&key), source->path);
    return first_path && linkat(root_fd, first_path, root_fd, source->path, 0) == 0;
}

static int64_t get_mtime_ns(const Source *source)
{
    return timespec_to_ns(source->status.st_mtim);
}

static int compare_by_mtime(const void *left, const void *right)
{
    const int64_t a = get_mtime_ns(*(Source *const *)left);
    const int64_t b = get_mtime_ns(*(Source *const *)right);
    return THREE_WAY_COMPARE(a, b);
}

/* Maps each source to the number of seconds by which it must precede the newest to preserve the
 * mtime order. Equal whole-second mtimes come from an archive, and stay equal. Other equal mtimes
 * are coincidental, and are ordered by name, as a checkout writes them. */
static GHashTable *rank_by_mtime(const GPtrArray *sources)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)sources, nullptr, nullptr);
    g_ptr_array_sort(sorted, compare_by_mtime);
    GHashTable *ranks = g_hash_table_new(nullptr, nullptr);
    for (guint i = sorted->len, rank = 0; i-- > 1;) {
        const int64_t mtime_ns = get_mtime_ns(sorted->pdata[i]);
        rank += mtime_ns % NS_PER_SECOND != 0 || mtime_ns != get_mtime_ns(sorted->pdata[i - 1]);
        g_hash_table_insert(ranks, sorted->pdata[i - 1], GUINT_TO_POINTER(rank));
    }
    return ranks;
}

/* No file has the same tv_nsec in both orders, so a value that leaks into an output always causes a
 * difference. */
static long compute_mtime_nanoseconds(const GPtrArray *sources, guint index, MtimeOrder mtime_order)
{
    const Source *source = sources->pdata[index];
    const long slot_ns = NS_PER_SECOND / (2 * (long)sources->len + 2);
    const long last_slot = 2 * (long)sources->len;
    if (mtime_order == MTIME_ORDER_EQUAL || S_ISDIR(source->status.st_mode))
        return 0;
    if (source->is_newest)
        return slot_ns * (last_slot + (mtime_order == MTIME_ORDER_DESCENDING));
    return slot_ns * (mtime_order == MTIME_ORDER_ASCENDING ? index + 1 : last_slot - index);
}

/* The mtime of each copy, by its index in `sources`. The caller frees the array. */
static struct timespec *compute_mtimes(const GPtrArray *sources, CheckoutOptions checkout)
{
    g_autoptr(GHashTable) ranks = checkout.keeps_mtime_order ? rank_by_mtime(sources) : nullptr;
    struct timespec *mtimes = g_new(struct timespec, sources->len);
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        const int rank = ranks ? GPOINTER_TO_INT(g_hash_table_lookup(ranks, source)) : 0;
        const bool is_kept = checkout.max_kept_mtime != 0 && source->status.st_nlink > 0 &&
                             source->status.st_mtime <= checkout.max_kept_mtime;
        mtimes[i] =
            is_kept
                ? source->status.st_mtim
                : (struct timespec){checkout.mtime - rank,
                                    compute_mtime_nanoseconds(sources, i, checkout.mtime_order)};
    }
    return mtimes;
}

static bool set_metadata(int root_fd, const char *path, mode_t mode, mode_t umask,
                         struct timespec mtime, GError **error)
{
    const struct timespec times[] = {{.tv_sec = mtime.tv_sec}, mtime};
    return ((S_ISLNK(mode) || fchmodat(root_fd, path, compute_copy_mode(mode, umask), 0) == 0) &&
            utimensat(root_fd, path, times, AT_SYMLINK_NOFOLLOW) == 0) ||
           fail_errno(error, "cannot set the mode and time of the copy of %s", path);
}

bool sources_copy(const GPtrArray *sources, const char *directory, CheckoutOptions checkout,
                  GError **error)
{
    if (!directory_create(directory, error))
        return false;
    g_auto(Fd) root_fd = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (root_fd < 0)
        return fail_errno(error, "cannot open %s", directory);
    struct stat stderr_status = {};
    fstat(STDERR_FILENO, &stderr_status);
    g_autoptr(GHashTable) path_by_inode =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (guint i = 0; i < sources->len; i++)
        if (!interrupt_check(error) ||
            !((checkout.keeps_hard_links &&
               create_hard_link(sources->pdata[i], root_fd, path_by_inode)) ||
              create_entry(sources->pdata[i], root_fd, &stderr_status, error)))
            return false;
    g_autofree struct timespec *mtimes = compute_mtimes(sources, checkout);
    /* In reverse order, so that a directory gets its mtime, and possibly a read-only mode, after
     * its contents. */
    for (guint i = sources->len; i-- > 0;) {
        const Source *source = sources->pdata[i];
        if (!set_metadata(root_fd, source->path, source->status.st_mode, checkout.umask, mtimes[i],
                          error))
            return false;
    }
    return set_metadata(root_fd, ".", S_IFDIR | 0755, checkout.umask,
                        (struct timespec){.tv_sec = checkout.mtime}, error);
}

GHashTable *sources_find_written(const GPtrArray *sources, CheckoutOptions checkout,
                                 const char *prefix, const GPtrArray *entries)
{
    g_autoptr(GHashTable) mtime_by_path =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autofree struct timespec *mtimes = compute_mtimes(sources, checkout);
    g_autofree char *root = g_strconcat("/", prefix, nullptr);
    for (guint i = 0; i < sources->len; i++)
        g_hash_table_insert(mtime_by_path,
                            g_canonicalize_filename(((Source *)sources->pdata[i])->path, root),
                            &mtimes[i]);
    GHashTable *written_entries = g_hash_table_new(nullptr, nullptr);
    for (guint i = 0; i < entries->len; i++) {
        TreeEntry *entry = entries->pdata[i];
        g_autofree char *key = g_strconcat("/", entry->path, nullptr);
        const struct timespec *mtime = g_hash_table_lookup(mtime_by_path, key);
        /* The file system of the copy may store no fractions of a second. */
        if (S_ISREG(entry->status.st_mode) && (!mtime || mtime->tv_sec != entry->status.st_mtime ||
                                               (entry->status.st_mtim.tv_nsec != 0 &&
                                                entry->status.st_mtim.tv_nsec != mtime->tv_nsec)))
            g_hash_table_add(written_entries, entry);
    }
    return written_entries;
}
