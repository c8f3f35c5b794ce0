#include "engine/inbox_files.h"

#include "storage/inbox.h"

bool inbox_files_find(void *job, Arena *arena, const char *pipeline_id, const char *table, FileSource *source,
                      GError **error)
{
    Db *db = ((Job *)job)->session->db;
    db_begin(db);
    InboxEnd end = inbox_end(db, pipeline_id, table);
    if (!db_end(db, error))
        return false;
    g_autofree char *folder = inbox_folder(db, pipeline_id, table);
    GPtrArray *paths = arena_list(arena);
    for (int64_t segment = 1; segment <= end.segment; segment++)
        g_ptr_array_add(paths, arena_own(arena, inbox_segment_path(folder, segment), g_free));
    source->pushed = paths;
    source->pushed_bytes = end.bytes;
    return true;
}
