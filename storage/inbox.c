#include "storage/inbox.h"

#include "base/arena.h"
#include "base/error.h"
#include "base/fs.h"

#include <fcntl.h>
#include <unistd.h>

#define PUSHED "pushed"

enum { SEGMENT_BYTES = 8 << 20, PRIVATE_FILE = 0600 };

char *inbox_folder(const Db *db, const char *pipeline_id, const char *table)
{
    return g_build_filename(db_folder(db), PUSHED, pipeline_id, table, NULL);
}

char *inbox_segment_path(const char *folder, int64_t segment)
{
    return g_strdup_printf("%s/%08" G_GINT64_FORMAT ".jsonl", folder, segment);
}

static bool write_at(int fd, const char *data, size_t length, int64_t *offset)
{
    while (length > 0) {
        ssize_t count = pwrite(fd, data, length, *offset);
        if (count < 0)
            return false;
        data += count;
        length -= count;
        *offset += count;
    }
    return true;
}

static bool write_pieces(int fd, const GPtrArray *pieces, int64_t *offset)
{
    FOR_EACH (GBytes, piece, pieces) {
        size_t length = 0;
        const char *data = g_bytes_get_data(piece, &length);
        if (!write_at(fd, data, length, offset) ||
            (length && data[length - 1] != '\n' && !write_at(fd, "\n", 1, offset)))
            return false;
    }
    return ftruncate(fd, *offset) == 0 && fdatasync(fd) == 0;
}

bool inbox_append(const char *folder, const GPtrArray *pieces, InboxEnd *end, GError **error)
{
    bool is_new = end->segment == 0 || end->bytes >= SEGMENT_BYTES;
    if (is_new)
        *end = (InboxEnd){end->segment + 1};
    g_autofree char *path = inbox_segment_path(folder, end->segment);
    /* What a failed push has left is made anew, since its name may be one that a sync has lost. */
    if (is_new && !(fs_make_folder(folder, error) && fs_remove_tree(path, error)))
        return false;
    int fd = open(path, O_WRONLY | O_CLOEXEC | (is_new ? O_CREAT : 0), PRIVATE_FILE);
    bool is_written =
        (fd >= 0 && write_pieces(fd, pieces, &end->bytes)) || fail_errno(error, "cannot write %s", path);
    if (fd >= 0)
        (void)close(fd);
    return is_written && (!is_new || fs_sync(folder, error));
}

InboxEnd inbox_end(Db *db, const char *pipeline_id, const char *table)
{
    g_autoptr(DbRows) rows =
        db_query(db, "SELECT segment, bytes FROM inboxes WHERE pipeline_id = ?1 AND table_name = ?2",
                 DB_TEXT(pipeline_id), DB_TEXT(table));
    return db_rows_next(rows) ? (InboxEnd){db_rows_int(rows, 0), db_rows_int(rows, 1)} : (InboxEnd){0};
}

bool inbox_set_end(Db *db, const char *pipeline_id, const char *table, InboxEnd end)
{
    return db_run(db, "INSERT OR REPLACE INTO inboxes SELECT id, ?2, ?3, ?4, ?5 FROM pipelines WHERE id = ?1",
                  DB_TEXT(pipeline_id), DB_TEXT(table), DB_INT(end.segment), DB_INT(end.bytes),
                  DB_TEXT(db_folder(db))) > 0;
}

void inbox_discard_all(Db *db, const char *pipeline_id)
{
    db_run(db, "INSERT OR IGNORE INTO trash VALUES ('" PUSHED "/' || ?1)", DB_TEXT(pipeline_id));
}

#define PUSHED_AT "instr(path, '/" PUSHED "/' || pipelines.id || '/')"
#define REHOME                                                                                               \
    " SET path = ?1 || substr(path, " PUSHED_AT ") FROM pipelines WHERE path GLOB '*.jsonl' AND " PUSHED_AT

bool inbox_follow_folder(Db *db, GError **error)
{
    DbValue home = DB_TEXT(db_folder(db));
    db_begin(db);
    if (db_run(db, "UPDATE inboxes SET home = ?1 WHERE home <> ?1", home)) {
        db_run(db, "UPDATE source_files" REHOME, home);
        db_run(db, "UPDATE past_source_files" REHOME, home);
    }
    return db_end(db, error);
}
