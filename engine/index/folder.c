#include "engine/index/folder.h"

#include "base/fs.h"
#include "engine/index/format.h"

enum { UNREAD_SECONDS = 7 * 24 * 3600 };

/* A data file's name up to its extension. Its indexes' names begin alike. */
static char *stem_of(Arena *arena, const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *end = strstr(name, ".parquet") ?: strstr(name, ".index-") ?: name;
    return arena_printf(arena, "%.*s", (int)(end - name), name);
}

char *index_path(Arena *arena, const Table *table, const DataFile *file, const char *kind)
{
    return arena_printf(arena, "%s/" INDEX_FOLDER "/%s.index-%s", table->folder, stem_of(arena, file->path),
                        kind);
}

bool index_folder_sweep(Arena *arena, const Table *table, const GPtrArray *live, GError **error)
{
    const char *folder = arena_printf(arena, "%s/" INDEX_FOLDER, table->folder);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    g_autoptr(GHashTable) stems = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (DataFile, file, live)
        g_hash_table_add(stems, stem_of(arena, file->path));
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        const char *path = arena_printf(arena, "%s/%s", folder, name);
        struct stat status;
        bool is_wanted = g_hash_table_contains(stems, stem_of(arena, name)) && stat(path, &status) == 0 &&
                         status.st_atime > time(NULL) - UNREAD_SECONDS;
        if (!is_wanted && !fs_remove_tree(path, error))
            return false;
    }
    return true;
}
