#include "pipeline/walk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include "base/error.h"
#include "base/fs.h"
#include "pipeline/glob.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

/* A folder to read, and the parts of the pattern that are still to match; with none left, all does. */
typedef struct {
    const char *path;
    char **parts;
} Folder;

typedef struct {
    Arena *arena;
    const Walk *walk;
    GPtrArray *folders;  /* Folder, read in turn */
    GHashTable *visited; /* files and folders: links and patterns may lead to one several times */
} Walker;

static bool is_any_depth(const char *part)
{
    return part && g_str_equal(part, "**");
}

static bool is_absent(int cause)
{
    return cause == ENOENT || cause == ENOTDIR || cause == ELOOP;
}

static void add_folder(Walker *walker, const char *path, char **parts)
{
    if (!g_hash_table_add(walker->visited, arena_printf(walker->arena, "%p %s", *parts, path)))
        return;
    Folder *folder = ARENA_NEW(walker->arena, Folder);
    *folder = (Folder){path, parts};
    g_ptr_array_add(walker->folders, folder);
}

static bool is_wanted(const Walker *walker, const char *name, const struct stat *status, char **parts)
{
    const GPtrArray *patterns = walker->walk->name_patterns;
    return S_ISDIR(status->st_mode) ||
           (S_ISREG(status->st_mode) && !*parts && (!patterns || glob_matches_any(patterns, name)));
}

static bool take(Walker *walker, char *path, const struct stat *status, char **parts, GError **error)
{
    if (!g_utf8_validate(path, -1, NULL)) {
        g_autofree char *shown = g_utf8_make_valid(path, -1);
        return fail(error, WEIR_ERROR_DATA, "the name of %s is not valid UTF-8: rename it", shown);
    }
    if (!access_check_file(walker->walk->access, path, status, error))
        return false;
    if (S_ISDIR(status->st_mode))
        add_folder(walker, path, parts);
    else if (g_hash_table_add(walker->visited, path))
        walker->walk->visit(walker->walk->context, path, status);
    return true;
}

/* Before a pattern's last part only a folder would count. A broken link is taken for one if it has no ending.
 */
static void pass_over(const Walker *walker, const Folder *folder, const char *name, char **parts, Passed why)
{
    bool may_be_folder = why == PASSED_HIDDEN_FOLDER || (why == PASSED_BROKEN_LINK && !strchr(name, '.'));
    if (walker->walk->pass_over && (!*parts || may_be_folder))
        walker->walk->pass_over(walker->walk->context,
                                arena_own(walker->arena, g_build_filename(folder->path, name, NULL), g_free),
                                why);
}

static bool take_entry(Walker *walker, const Folder *folder, int folder_fd, const char *name, char **parts,
                       GError **error)
{
    struct stat status;
    bool found = fstatat(folder_fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
    bool is_link = found && S_ISLNK(status.st_mode);
    if (is_link)
        found = fstatat(folder_fd, name, &status, 0) == 0;
    if (!found && !is_absent(errno))
        return fail_errno(error, "cannot read %s/%s", folder->path, name);
    if (found ? !S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode) : is_link)
        pass_over(walker, folder, name, parts, found ? PASSED_SPECIAL_FILE : PASSED_BROKEN_LINK);
    if (!found || !is_wanted(walker, name, &status, parts))
        return true;

    char *path = arena_alloc(walker->arena, strlen(folder->path) + strlen(name) + 2);
    stpcpy(stpcpy(stpcpy(path, folder->path), folder->path[1] ? "/" : ""), name);
    if (is_link)
        path = arena_own(walker->arena, access_resolve(walker->walk->access, path, error), g_free);
    else if (!access_allows(walker->walk->access, path))
        return true; /* Weir's data folder may lie within the one that is read. */
    return path && take(walker, path, &status, parts, error);
}

static bool part_takes(const Walker *walker, const Folder *folder, int folder_fd, const char *name,
                       char **rest)
{
    const char *part = *folder->parts;
    if (g_str_equal(name, ".") || g_str_equal(name, ".."))
        return false;
    if (part && g_str_equal(part, name))
        return true;
    if (part && fnmatch(part, name, 0) != 0)
        return false;
    if (!walker->walk->is_hidden(name))
        return true;
    struct stat status;
    bool is_folder =
        walker->walk->pass_over && fstatat(folder_fd, name, &status, 0) == 0 && S_ISDIR(status.st_mode);
    pass_over(walker, folder, name, rest, is_folder ? PASSED_HIDDEN_FOLDER : PASSED_HIDDEN_FILE);
    return false;
}

static DIR *open_folder(const char *path)
{
    int fd = fs_open_resolved(path);
    DIR *entries = fd < 0 ? NULL : fdopendir(fd);
    if (!entries && fd >= 0)
        (void)close(fd);
    return entries;
}

static bool read_folder(Walker *walker, const Folder *folder, GError **error)
{
    const char *part = *folder->parts;
    if (is_any_depth(part))
        add_folder(walker, folder->path, folder->parts + 1);
    char **rest = part && !is_any_depth(part) ? folder->parts + 1 : folder->parts;

    g_autoptr(DIR) entries = open_folder(folder->path);
    if (!entries)
        return errno == ENOENT || fail_errno(error, "cannot read the folder %s", folder->path);
    if (walker->walk->entered)
        g_ptr_array_add(walker->walk->entered, (char *)folder->path);
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(entries);
        if (!entry)
            return !errno || fail_errno(error, "cannot read the folder %s", folder->path);
        if (part_takes(walker, folder, dirfd(entries), entry->d_name, rest) &&
            !take_entry(walker, folder, dirfd(entries), entry->d_name, rest, error))
            return false;
    }
}

static char **split_parts(Arena *arena, char *pattern)
{
    GPtrArray *parts = arena_list(arena);
    for (char *part; (part = strsep(&pattern, "/"));)
        if (*part && !g_str_equal(part, "."))
            g_ptr_array_add(parts, part);
    g_ptr_array_add(parts, NULL);
    return (char **)parts->pdata;
}

bool walk_files(Arena *arena, const char *path, const Walk *walk, GError **error)
{
    g_autofree char *absolute = access_absolute(walk->access, path);
    const char *pattern = NULL, *written_start = glob_split(arena, absolute, &pattern);
    char *start = arena_own(arena, access_resolve(walk->access, written_start, error), g_free);
    GPtrArray *patterns = start ? glob_expand(arena, pattern, error) : NULL;
    if (!patterns)
        return false;
    struct stat status;
    if (stat(start, &status) != 0)
        return is_absent(errno) || fail_errno(error, "cannot read %s", start);
    if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode))
        return fail(error, WEIR_ERROR_INVALID, "%s is neither a regular file nor a folder", path);

    g_autoptr(GHashTable) visited = g_hash_table_new(g_str_hash, g_str_equal);
    Walker walker = {arena, walk, arena_list(arena), visited};
    FOR_EACH (char, plain, patterns) {
        char **parts = split_parts(arena, plain);
        if (is_wanted(&walker, basename(written_start), &status, parts) &&
            !take(&walker, start, &status, parts, error))
            return false;
    }
    FOR_EACH (Folder, folder, walker.folders)
        if (!read_folder(&walker, folder, error))
            return false;
    return true;
}
