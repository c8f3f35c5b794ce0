#include "engine/jobs.h"

#include "base/error.h"
#include "engine/file_record.h"
#include "storage/inbox.h"
#include "storage/past.h"

static bool refuse(const char *path, const char *trouble, GError **error)
{
    return fail(error, WEIR_ERROR_CONFLICT,
                "The restore would lose rows: %s was read after that version, and %s. Put that right, or "
                "force the restore.",
                path, trouble);
}

static bool check_file(Job *job, const ReadSince *read, const char *pushed, GError **error)
{
    const char *path = read->now.path;
    FileRecord now = file_record_load(job->arena, &read->now), then = {0};
    if (read->facts_then)
        then = file_record_load(job->arena, &(ReadFile){.facts = read->facts_then});
    if (now.lost && !then.lost)
        return refuse(now.lost, "a file of that name has been overwritten", error);
    if (!file_record_has_rows(&now) ||
        (now.digest.bytes == then.digest.bytes && now.digest.whole == then.digest.whole))
        return true;
    struct stat status;
    bool is_pushed = g_str_has_prefix(path, pushed);
    if (is_pushed ? lstat(path, &status) != 0 : !access_find_again(job->session->access, path, &status))
        return refuse(path, "is gone", error);
    if (now.is_outside && !read->facts_then)
        return refuse(path, "has been rotated out of the source", error);
    SourceFile file = listing_describe(path, &status);
    file.is_pushed = is_pushed;
    Likeness likeness;
    return file_record_compare(&now, &read->now, &file, &likeness, error) &&
           (likeness.is_same || refuse(path, "has changed since", error));
}

bool reread_job(Job *job, GError **error)
{
    Db *db = job->session->db;
    db_begin(db);
    const Table *table = table_load(job->arena, db, json_string(job->request, "of"));
    const GPtrArray *files =
        table ? past_files_read_since(job->arena, db, table, json_int(job->request, "version")) : NULL;
    if (!db_end(db, error))
        return false;
    g_autofree char *pushed = inbox_folder(db, "/", NULL);
    FOR_EACH (ReadSince, file, files)
        if (!check_file(job, file, pushed, error))
            return false;
    job_conclude(job, false, 1);
    return true;
}
