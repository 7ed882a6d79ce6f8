#include "store/run_directory.h"

#include "util/error.h"
#include "util/file.h"
#include "util/json.h"
#include "util/text.h"
#include "util/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#define STAGING_DIRECTORY "unfinished"
#define JOURNAL_PATH STAGING_DIRECTORY "/journal"
#define CELL_KEY_PREFIX "cell\t"

struct RunDirectory {
    char *path;
    bool is_created; /* by run_directory_open; removed again if it stays empty */
    int lock_fd;
    int journal_fd;
    off_t journal_size;
    json_t *plan;
    json_t *entries;
    GMutex mutex;
};

static bool has_entry(const char *path, const char *name)
{
    g_autofree char *entry_path = g_build_filename(path, name, nullptr);
    struct stat status;
    return lstat(entry_path, &status) == 0;
}

bool run_directory_is_finished(const char *path)
{
    return has_entry(path, RUN_RECORD);
}

static bool remove_staging_directory(const char *path, GError **error)
{
    g_autofree char *staging_path = g_build_filename(path, STAGING_DIRECTORY, nullptr);
    return tree_remove(staging_path, error);
}

bool run_directory_remove_stale_journal(const char *path, GError **error)
{
    return !has_entry(path, JOURNAL_PATH) || remove_staging_directory(path, error);
}

char *run_directory_create_unique(const char *parent, const char *experiment, GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *timestamp = g_date_time_format(now, "%Y%m%d-%H%M%S");
    if (!directory_create(parent, error))
        return nullptr;
    for (unsigned attempt = 1;; attempt++) {
        g_autofree char *path =
            attempt == 1 ? g_strdup_printf("%s/%s-%s", parent, experiment, timestamp)
                         : g_strdup_printf("%s/%s-%s-%u", parent, experiment, timestamp, attempt);
        if (mkdir(path, 0777) == 0)
            return g_steal_pointer(&path);
        if (errno != EEXIST) {
            fail_errno(error, "cannot make the directory %s", path);
            return nullptr;
        }
    }
}

char *run_directory_find_unfinished(const char *parent, const char *experiment)
{
    g_autofree char *pattern = g_strconcat(experiment, "-[0-9]*", nullptr);
    g_autoptr(GPtrArray) names = directory_list(parent, nullptr);
    for (guint i = names ? names->len : 0; i-- > 0;) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(parent, name, nullptr);
        if (fnmatch(pattern, name, 0) == 0 && has_entry(path, JOURNAL_PATH) &&
            !run_directory_is_finished(path))
            return g_steal_pointer(&path);
    }
    return nullptr;
}

static bool check_no_conflicts(const char *path, bool should_resume, GError **error)
{
    static const char *const reserved_names[] = {REPORT_MARKDOWN_FILE, REPORT_HTML_FILE, RUN_LOGS,
                                                 RUN_OUTPUTS};
    g_autofree char *quoted = text_quote_argv((const char *const[]){path, nullptr});
    if (run_directory_is_finished(path))
        return fail(error, "%s already holds a run; choose another directory with --out", path);
    if (has_entry(path, JOURNAL_PATH))
        return should_resume ||
               fail(error,
                    "%s holds an unfinished run; finish it with --resume --out %s, or "
                    "choose another directory",
                    path, quoted);
    for (size_t i = 0; i < G_N_ELEMENTS(reserved_names); i++)
        if (has_entry(path, reserved_names[i]))
            return fail(error, "%s/%s already exists; choose another directory with --out", path,
                        reserved_names[i]);
    g_autofree char *staging_path = g_build_filename(path, STAGING_DIRECTORY, nullptr);
    return rmdir(staging_path) == 0 || errno == ENOENT ||
           fail(error, "%s already exists; choose another directory with --out", staging_path);
}

/* A last line without a newline was truncated by a crash, and is ignored. */
static bool read_journal(RunDirectory *directory, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = file_map(path, error);
    if (!bytes)
        return false;
    size_t size;
    const char *const text = g_bytes_get_data(bytes, &size);
    size_t offset = 0;
    const char *line_end;
    for (unsigned line_number = 1;
         offset < size && (line_end = memchr(text + offset, '\n', size - offset)); line_number++) {
        g_autoptr(json_t) entry =
            json_loadb(text + offset, (size_t)(line_end - text) - offset, 0, nullptr);
        json_t *value = json_object_get(entry, line_number == 1 ? "plan" : "value");
        if (!json_is_object(value) || (line_number > 1 && !json_get_string(entry, "key")))
            return fail(error,
                        "%s:%u: the journal is damaged; delete that line to measure it again", path,
                        line_number);
        if (line_number == 1)
            directory->plan = json_incref(value);
        else
            json_object_set(directory->entries, json_get_string(entry, "key"), value);
        offset = (size_t)(line_end - text) + 1;
    }
    directory->journal_size = (off_t)offset;
    return true;
}

RunDirectory *run_directory_open(const char *path, bool should_resume, GError **error)
{
    g_autoptr(RunDirectory) directory = g_new(RunDirectory, 1);
    *directory =
        (RunDirectory){g_strdup(path), !has_entry(path, ""), -1, -1, .entries = json_object()};
    g_mutex_init(&directory->mutex);
    if (!directory_create(path, error))
        return nullptr;
    directory->lock_fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Other flock() errors are ignored: NFS, for example, cannot lock a directory. */
    if (flock(directory->lock_fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
        directory->is_created = false;
        fail(error, "another rcec is writing to %s; choose another directory with --out", path);
        return nullptr;
    }
    g_autofree char *staging_path = g_build_filename(path, STAGING_DIRECTORY, nullptr);
    g_autofree char *journal_path = g_build_filename(path, JOURNAL_PATH, nullptr);
    if (!check_no_conflicts(path, should_resume, error) || !directory_create(staging_path, error) ||
        (has_entry(path, JOURNAL_PATH) && !read_journal(directory, journal_path, error)))
        return nullptr;
    directory->journal_fd = open(journal_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (directory->journal_fd < 0 ||
        ftruncate(directory->journal_fd, directory->journal_size) < 0) {
        fail_errno(error, "cannot write %s", journal_path);
        return nullptr;
    }
    return g_steal_pointer(&directory);
}

void run_directory_free(RunDirectory *directory)
{
    if (directory->journal_fd >= 0 && !directory->plan)
        remove_staging_directory(directory->path, nullptr);
    if (directory->is_created)
        rmdir(directory->path);
    close(directory->journal_fd);
    close(directory->lock_fd);
    json_decref(directory->plan);
    json_decref(directory->entries);
    g_mutex_clear(&directory->mutex);
    g_free(directory->path);
    g_free(directory);
}

const json_t *run_directory_get_request(const RunDirectory *directory)
{
    return json_object_get(directory->plan, "request");
}

static bool append_journal_entry(RunDirectory *directory, const json_t *entry, GError **error)
{
    g_autofree char *text = json_format_line(entry);
    g_autofree char *line = g_strconcat(text, "\n", nullptr);
    if (fd_write_all(directory->journal_fd, line, strlen(line))) {
        directory->journal_size += (off_t)strlen(line);
        return true;
    }
    fail_errno(error, "cannot write %s/" JOURNAL_PATH, directory->path);
    /* Remove the partial line, so that the next entry is not appended to it. */
    if (ftruncate(directory->journal_fd, directory->journal_size) < 0)
        close(g_steal_fd(&directory->journal_fd));
    return false;
}

static char *describe_first_change(const json_t *old_record, const json_t *new_record)
{
    size_t i;
    const json_t *configuration;
    const json_t *old_configurations = json_object_get(old_record, "configurations");
    json_array_foreach (json_object_get(new_record, "configurations"), i, configuration) {
        const char *name = json_get_string(configuration, "name");
        const json_t *old_configuration = json_array_find(old_configurations, "name", name);
        if (old_configuration && !json_equal(configuration, old_configuration))
            return g_strdup_printf("the configuration %s or its tool", name);
    }
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)new_record, key, value)
        if (!json_equal(value, json_object_get(old_record, key)))
            return g_strdup_printf("its %s", key);
    return nullptr;
}

bool run_directory_start_journal(RunDirectory *directory, const json_t *request,
                                 const RunRecord *record, GError **error)
{
    static const char *const result_keys[] = {"cells", "machines", "times"};
    g_autoptr(json_t) planned = model_encode(record);
    for (size_t i = 0; i < G_N_ELEMENTS(result_keys); i++)
        json_object_del(planned, result_keys[i]);
    if (directory->plan) {
        g_autofree char *change =
            describe_first_change(json_object_get(directory->plan, "record"), planned);
        return !change ||
               fail(error,
                    "cannot resume: %s changed since the run began; undo that, or start a new run",
                    change);
    }
    g_autoptr(json_t) entry =
        json_pack("{s:{s:O, s:O}}", "plan", "request", request, "record", planned);
    if (!append_journal_entry(directory, entry, error))
        return false;
    directory->plan = json_incref(json_object_get(entry, "plan"));
    return true;
}

/* Steals `value`. */
static bool store_entry(RunDirectory *directory, const char *key, json_t *value, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&directory->mutex);
    g_autoptr(json_t) entry = json_pack("{s:s, s:o}", "key", key, "value", value);
    return append_journal_entry(directory, entry, error) &&
           json_object_set(directory->entries, key, value) == 0;
}

/* The journal has no table of file lists, so a fingerprint's "folders" contain the lists. */
static json_t *rename_file_lists(json_t *cell, const char *old_key, const char *new_key)
{
    json_t *fingerprint = json_object_get(cell, "fingerprint");
    json_t *file_lists = json_object_get(fingerprint, old_key);
    if (file_lists) {
        json_object_set(fingerprint, new_key, file_lists);
        json_object_del(fingerprint, old_key);
    }
    return cell;
}

static Cell *decode_cell(const RunDirectory *directory, const char *key)
{
    g_autoptr(json_t) json = json_deep_copy(json_object_get(directory->entries, key));
    return MODEL_DECODE(Cell, rename_file_lists(json, "folders", "files"));
}

/* A tab sorts before every character of a name, so the keys sort as the names do. */
static char *format_cell_key(const char *configuration, const char *program, const char *column)
{
    return g_strconcat(CELL_KEY_PREFIX, configuration, "\t", program, "\t", column, nullptr);
}

bool run_directory_store_cell(RunDirectory *directory, const Cell *cell, const char *column,
                              GError **error)
{
    g_autofree char *key = format_cell_key(cell->configuration, cell->program, column);
    return store_entry(directory, key, rename_file_lists(model_encode(cell), "files", "folders"),
                       error);
}

Cell *run_directory_get_cell(RunDirectory *directory, const char *configuration,
                             const char *program, const char *column)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&directory->mutex);
    g_autofree char *key = format_cell_key(configuration, program, column);
    return decode_cell(directory, key);
}

CellArray run_directory_list_cells(RunDirectory *directory)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&directory->mutex);
    g_autoptr(GPtrArray) keys = json_get_sorted_keys(directory->entries);
    CellArray cells = {};
    for (guint i = 0; i < keys->len; i++)
        if (g_str_has_prefix(keys->pdata[i], CELL_KEY_PREFIX))
            ARRAY_APPEND(&cells, decode_cell(directory, keys->pdata[i]));
    return cells;
}

bool run_directory_store_builds_key(RunDirectory *directory, const char *key,
                                    const char *configuration, GError **error)
{
    return store_entry(directory, key, json_pack("{s:s}", "configuration", configuration), error);
}

char *run_directory_find_builds_key(RunDirectory *directory, const char *key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&directory->mutex);
    return g_strdup(json_get_string(json_object_get(directory->entries, key), "configuration"));
}

bool run_directory_write_file(RunDirectory *directory, const char *name, const void *data,
                              size_t size, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&directory->mutex);
    g_autofree char *temporary_path =
        g_build_filename(directory->path, STAGING_DIRECTORY, "draft", nullptr);
    g_autofree char *path = g_build_filename(directory->path, name, nullptr);
    return directory_create_parent(path, error) && file_write(temporary_path, data, size, error) &&
           (rename(temporary_path, path) == 0 || fail_errno(error, "cannot write %s", path));
}

bool run_directory_finish(RunDirectory *directory, const char *text, GError **error)
{
    if (!run_directory_write_file(directory, RUN_RECORD, text, strlen(text), error))
        return false;
    close(g_steal_fd(&directory->journal_fd));
    return remove_staging_directory(directory->path, error);
}
