#include "engine/file_check.h"

#include "base/error.h"

enum {
    /* What a job reads, in about a millisecond, of files that show no sign of damage. */
    SPARE_BYTES = 4 << 20,
    /* The same once it has failed, most likely for another reason. */
    SPARE_BYTES_AFTER_FAILURE = 1 << 30,
    REMEMBERED = 1 << 14,
};

struct FileChecks {
    int64_t read_bytes;
    GHashTable *scanned; /* DataFile to Table */
};

/* The seals that this process has found true. One that loses its place is only verified again. */
static Seal sound[REMEMBERED];

static Seal *place_of(const Seal *seal)
{
    return &sound[(uint64_t)seal->checksum % REMEMBERED];
}

static char *path_of(const Table *table, const DataFile *file)
{
    return g_strconcat(table->folder, "/", file->path, NULL);
}

bool file_check_seal(const Table *table, const GPtrArray *files, GError **error)
{
    FOR_EACH (DataFile, file, files) {
        g_autofree char *path = path_of(table, file);
        if (!seal_take(path, &file->seal, error))
            return false;
        *place_of(&file->seal) = file->seal;
    }
    return true;
}

static bool report(const Table *table, const char *path, const GError *problem, GError **error)
{
    return error_code(problem) == WEIR_ERROR_DAMAGED
               ? table_fail_damaged(table, path, problem->message, error)
               : fail(error, error_code(problem), "%s %s", path, problem->message);
}

/* With `read_bytes`, a file that shows no sign of damage is read only while that stays within SPARE_BYTES. */
static bool check(const Table *table, const DataFile *file, int64_t *read_bytes, GError **error)
{
    g_autofree char *path = path_of(table, file);
    g_autoptr(GError) problem = NULL;
    Seal now;
    if (!seal_glance(path, file->bytes, &now, &problem))
        return report(table, path, problem, error);
    now.checksum = file->seal.checksum;
    Seal *place = place_of(&now);
    if (read_bytes) {
        bool is_untouched = now.modified_ns == file->seal.modified_ns;
        if (memcmp(place, &now, sizeof now) == 0 || (is_untouched && *read_bytes + file->bytes > SPARE_BYTES))
            return true;
        *read_bytes += file->bytes;
    }
    bool is_sound = seal_verify(path, now.checksum, &problem);
    *place = is_sound ? now : (Seal){0};
    return is_sound || report(table, path, problem, error);
}

bool file_check_scanned(Job *job, const Table *table, const GPtrArray *files, GError **error)
{
    if (!job->checks) {
        job->checks = ARENA_NEW(job->arena, FileChecks);
        job->checks->scanned =
            arena_own(job->arena, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
    }
    FOR_EACH (DataFile, file, files)
        if (file->seal.modified_ns && g_hash_table_insert(job->checks->scanned, file, (Table *)table) &&
            !check(table, file, &job->checks->read_bytes, error))
            return false;
    return true;
}

bool file_check_copied(const Table *table, const GPtrArray *files, GError **error)
{
    FOR_EACH (DataFile, file, files)
        if (!check(table, file, NULL, error))
            return false;
    return true;
}

bool file_check_explain(const Job *job, GError **error)
{
    if (!job->checks || error_code(*error) == WEIR_ERROR_OUT_OF_MEMORY)
        return false;
    int64_t read_bytes = 0;
    GHashTableIter scanned;
    g_hash_table_iter_init(&scanned, job->checks->scanned);
    const Table *table;
    for (const DataFile *file; g_hash_table_iter_next(&scanned, (void **)&file, (void **)&table);) {
        g_autoptr(GError) damage = NULL;
        read_bytes += file->bytes;
        if ((read_bytes > SPARE_BYTES_AFTER_FAILURE && !strstr((*error)->message, file->path)) ||
            check(table, file, NULL, &damage) || error_code(damage) != WEIR_ERROR_DAMAGED)
            continue;
        g_clear_error(error);
        g_propagate_error(error, g_steal_pointer(&damage));
        return true;
    }
    return false;
}
