/* The table function weir_files(id), through which DuckDB pulls the rows of a registered scan. */
#include "engine/file_scan.h"

#include "base/error.h"
#include "engine/files/piece_reader.h"
#include "engine/files/slot.h"

#include <stdatomic.h>

/* Only for DuckDB's choice of a join's order. */
enum { TYPICAL_RECORD_BYTES = 100 };

typedef struct {
    int64_t id;
    PieceQueue queue;         /* as each run starts */
    const GPtrArray *columns; /* Field */
    int64_t bytes;
    atomic_int_fast64_t records;
    GError *failure; /* the first; under the lock */
} Scan;

/* One thread's part in one run of a scan. */
typedef struct {
    PieceReader *reader;
    /* Every column is decoded into this, since a value that does not fit rejects its row. */
    duckdb_data_chunk whole;
    idx_t *wanted, wanted_count; /* of its columns, those that DuckDB asks for */
} Share;

static GMutex lock;
static GList *scans;
static int64_t last_id;

static Scan *find_scan(int64_t id)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    for (GList *link = scans; link; link = link->next)
        if (((Scan *)link->data)->id == id)
            return link->data;
    return NULL;
}

static void remove_scan(void *data)
{
    Scan *scan = data;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    scans = g_list_remove(scans, scan);
    g_clear_error(&scan->failure);
}

static void bind_scan(duckdb_bind_info info)
{
    Scan *scan = find_scan(duck_bound_number(info));
    if (!scan) {
        duckdb_bind_set_error(info, "the scan of files has ended");
        return;
    }
    FOR_EACH (Field, field, scan->columns) {
        duckdb_logical_type type = slot_duckdb_type(field->type);
        duckdb_bind_add_result_column(info, field->name, type);
        duckdb_destroy_logical_type(&type);
    }
    duckdb_bind_set_cardinality(info, scan->bytes / TYPICAL_RECORD_BYTES + 1, false);
    duckdb_bind_set_bind_data(info, scan, NULL);
}

static void start_run(duckdb_init_info info)
{
    const Scan *scan = duckdb_init_get_bind_data(info);
    duckdb_init_set_init_data(info, g_memdup2(&scan->queue, sizeof scan->queue), g_free);
    duckdb_init_set_max_threads(info, MAX(scan->queue.pieces->len, 1));
}

static void free_share(void *data)
{
    Share *share = data;
    g_clear_pointer(&share->reader, piece_reader_free);
    duckdb_destroy_data_chunk(&share->whole);
    g_free(share->wanted);
    g_free(share);
}

static void start_share(duckdb_init_info info)
{
    const Scan *scan = duckdb_init_get_bind_data(info);
    Share *share = g_new0(Share, 1);
    share->wanted_count = duckdb_init_get_column_count(info);
    share->wanted = g_new(idx_t, share->wanted_count);
    for (idx_t i = 0; i < share->wanted_count; i++)
        share->wanted[i] = duckdb_init_get_column_index(info, i);
    g_autofree duckdb_logical_type *types = g_new(duckdb_logical_type, scan->columns->len);
    FOR_EACH (Field, field, scan->columns)
        types[field_index] = slot_duckdb_type(field->type);
    share->whole = duckdb_create_data_chunk(types, scan->columns->len);
    for (guint i = 0; i < scan->columns->len; i++)
        duckdb_destroy_logical_type(&types[i]);
    duckdb_init_set_init_data(info, share, free_share);
}

static bool wants_metadata(const Scan *scan, const Share *share)
{
    for (idx_t i = 0; i < share->wanted_count; i++)
        if (share->wanted[i] == scan->columns->len - 1)
            return file_source_has_metadata(scan->queue.source);
    return false;
}

static void fill_chunk(duckdb_function_info info, duckdb_data_chunk chunk)
{
    Scan *scan = duckdb_function_get_bind_data(info);
    Share *share = duckdb_function_get_local_init_data(info);
    if (!share->reader)
        share->reader = piece_reader_new(duckdb_function_get_init_data(info), wants_metadata(scan, share));
    g_autoptr(GError) error = NULL;
    if (piece_reader_fill(share->reader, share->whole, &error)) {
        for (idx_t i = 0; i < share->wanted_count; i++)
            if (share->wanted[i] < scan->columns->len)
                duckdb_vector_reference_vector(duckdb_data_chunk_get_vector(chunk, i),
                                               duckdb_data_chunk_get_vector(share->whole, share->wanted[i]));
        duckdb_data_chunk_set_size(chunk, duckdb_data_chunk_get_size(share->whole));
        scan->records += (int64_t)duckdb_data_chunk_get_size(chunk);
        return;
    }
    duckdb_function_set_error(info, error->message);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    if (!scan->failure)
        scan->failure = g_steal_pointer(&error);
}

bool file_scan_register(Duck *duck, GError **error)
{
    return duck_register_scan(duck, &(DuckScan){"weir_files", bind_scan, start_run, fill_chunk, start_share},
                              error);
}

void file_scan_print(Tree *tree, const FileSource *source, const GPtrArray *files, Rejects *rejects,
                     GString *out)
{
    Scan *scan = ARENA_NEW(tree->arena, Scan);
    *scan = (Scan){.queue = {source, pieces_cut(tree->arena, source, files), rejects},
                   .columns = file_source_columns(tree->arena, source)->fields};
    FOR_EACH (SourceFile, file, files)
        scan->bytes += MAX(file->end - file->start, 0);
    arena_own(tree->arena, scan, remove_scan);

    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    scan->id = ++last_id;
    scans = g_list_prepend(scans, scan);
    g_string_append_printf(out, "SELECT * FROM weir_files(%" G_GINT64_FORMAT ")", scan->id);
}

int64_t file_scan_records_read(const FileSource *source)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    for (GList *link = g_list_last(scans); link; link = link->prev)
        if (((Scan *)link->data)->queue.source == source)
            return ((Scan *)link->data)->records;
    return 0;
}

bool file_scan_explain(Tree *tree G_GNUC_UNUSED, Duck *duck G_GNUC_UNUSED, const FileSource *source,
                       const GPtrArray *files G_GNUC_UNUSED, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    for (GList *link = scans; link; link = link->next) {
        Scan *scan = link->data;
        if (scan->queue.source != source || !scan->failure)
            continue;
        g_clear_error(error);
        g_propagate_error(error, g_steal_pointer(&scan->failure));
        return true;
    }
    return false;
}
