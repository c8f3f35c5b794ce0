#include "engine/stream_files.h"

#include "base/error.h"
#include "engine/file_portion.h"
#include "engine/file_probe.h"
#include "engine/inference/inference.h"
#include "engine/lull.h"
#include "engine/read_ahead.h"
#include "engine/source_loss.h"

enum {
    SLICE_FILES = 20000, /* the daemon records them all in one step */
    WAITING_LISTED = 10,
    /* A file that is written again within one tick of the kernel's clock keeps its times. */
    TICK_MS = 50,
};

typedef struct {
    const Chooser *chooser;
    Job *job;
    const FileSource *source;
    int source_number;
    GPtrArray *chosen; /* Portion, each with rows; the first `digested` have their digest */
    guint digested;
    int64_t bytes;
    ClockJump jump;
    GPtrArray *next; /* SourceFile: about what the next slice will read */
    int64_t next_bytes;
} Picker;

static void report_waiting(const Picker *picker, const char *path, const char *reason)
{
    cJSON *reply = picker->job->reply;
    cJSON *files = json_get(reply, "waiting_files") ?: cJSON_AddArrayToObject(reply, "waiting_files");
    if (cJSON_GetArraySize(files) == WAITING_LISTED)
        return;
    cJSON *file = json_append_object(files);
    json_add_string(file, "path", path);
    json_add_string(file, "reason", reason);
}

static void remember(const Picker *picker, const SourceFile *file, FileRecord record, bool is_settled)
{
    g_ptr_array_add(picker->chooser->run->next->newly_read,
                    file_record_store(picker->job->arena, picker->source_number, file, record, is_settled));
}

static void forget(const Picker *picker, const char *path)
{
    ReadFile *gone = ARENA_NEW(picker->job->arena, ReadFile);
    *gone = (ReadFile){picker->source_number, path};
    g_ptr_array_add(picker->chooser->run->next->newly_read, gone);
}

static bool is_full(const Picker *picker)
{
    const FileSource *source = picker->source;
    return store_rows_in_bytes(picker->bytes) >= picker->chooser->slice_rows ||
           picker->chosen->len >= MIN(source->max_files_per_slice ?: SLICE_FILES, SLICE_FILES) ||
           (source->max_bytes_per_slice && picker->bytes >= source->max_bytes_per_slice);
}

static void digest_portion(void *portion, void *source)
{
    file_portion_digest(source, portion);
}

static bool take_file_error(const Picker *picker, const SourceFile *file, GError *failure, GError **error)
{
    if (picker->source->ignore_missing_files && !g_file_test(file->path, G_FILE_TEST_EXISTS)) {
        g_error_free(failure);
        return true;
    }
    g_propagate_error(error, failure);
    return false;
}

/* Drops the portions that turn out to have nothing to read. */
static bool digest_chosen(Picker *picker, GError **error)
{
    GPtrArray *chosen = picker->chosen;
    int threads = MIN(picker->job->session->options->threads, (int)(chosen->len - picker->digested));
    GThreadPool *pool =
        threads > 1 ? g_thread_pool_new(digest_portion, (void *)picker->source, threads, false, NULL) : NULL;
    for (guint i = picker->digested; i < chosen->len; i++)
        if (pool)
            (void)g_thread_pool_push(pool, chosen->pdata[i], NULL);
        else
            file_portion_digest(picker->source, chosen->pdata[i]);
    if (pool)
        g_thread_pool_free(pool, false, true);

    bool is_done = true;
    for (guint i = picker->digested; i < chosen->len; i++) {
        Portion *portion = chosen->pdata[i];
        const SourceFile *file = portion->arrival->file;
        if (portion->waiting)
            report_waiting(picker, file->path, portion->waiting);
        if (portion->has_rows && !portion->error) {
            remember(picker, file, portion->record, !portion->waiting);
            chosen->pdata[picker->digested++] = portion;
            continue;
        }
        picker->bytes -= portion->range.end - (portion->is_packed ? 0 : portion->range.start);
        if (portion->error && !take_file_error(picker, file, portion->error, is_done ? error : NULL))
            is_done = false;
    }
    g_ptr_array_set_size(chosen, (int)picker->digested);
    return is_done;
}

static const char *lost_with(const Picker *picker, const Arrival *arrival)
{
    if (!arrival->displaced)
        return arrival->record.lost;
    FileRecord displaced = file_record_load(picker->job->arena, arrival->displaced);
    return file_record_has_rows(&displaced) ? arrival->displaced->path : arrival->record.lost ?: displaced.lost;
}

static bool fail_replaced(const Picker *picker, const Arrival *arrival, GError **error)
{
    const SourceFile *file = arrival->file;
    const char *former = arrival->displaced ? arrival->displaced->path : file->path;
    return fail(
        error, WEIR_ERROR_DATA,
        "%s has changed since %s read it%s. Put it back as it was and deliver new rows in a new file; or set "
        "allowOverwrites => true to read it again and keep its old rows too; or force a full refresh to "
        "keep only what the files hold now",
        file->path, picker->chooser->run->flow->name,
        g_str_equal(former, file->path) ? "" : arena_printf(picker->job->arena, " as %s", former));
}

static bool fail_cut(const Picker *picker, const Portion *portion, GError **error)
{
    return fail(
        error, WEIR_ERROR_DATA,
        "the last line of %s had no line break when %s read it, and has since gone on, so the table holds "
        "that line cut short. Run a full refresh, which puts that row right; or %s",
        portion->arrival->file->path, picker->chooser->run->flow->name,
        portion->record.knows_last_line
            ? "force an update, which keeps it, and goes on from the start of the line"
            : "move the file out of the source, and deliver the rest in a new one");
}

static void warn_of_cut(const Picker *picker, const SourceFile *file)
{
    Job *job = picker->job;
    if (!json_get(job->reply, "warning"))
        json_add_string(
            job->reply, "warning",
            arena_printf(
                job->arena,
                "a line of %s is read again whole; the row that it gave while it was cut short stays",
                file->path));
}

static bool is_replacement(const Picker *picker, const Arrival *arrival)
{
    if (arrival->known || !arrival->displaced)
        return false;
    FileRecord displaced = file_record_load(picker->job->arena, arrival->displaced);
    return file_record_has_rows(&displaced) && !displaced.is_outside;
}

/* Why none of a file that matches no record can be read yet, or NULL. */
static const char *why_unknown_waits(const Picker *picker, const Arrival *arrival)
{
    if (arrival->original)
        return arena_printf(picker->job->arena, "it is a copy of %s", arrival->original);
    if (!is_replacement(picker, arrival))
        return NULL;
    if (arrival->file->bytes == 0)
        return "it has been emptied since it was read";
    /* It may yet come out the same. */
    bool is_shorter = arrival->file->bytes < file_record_load(picker->job->arena, arrival->displaced).bytes;
    return is_shorter && !picker->source->allow_overwrites &&
                   file_probe_writer(arrival->file->path) == WRITER_PRESENT
               ? "it has been emptied since it was read, and is being written anew"
               : NULL;
}

static bool choose_portion(Picker *picker, Portion *portion, GError **error)
{
    const SourceFile *file = portion->arrival->file;
    bool comes_back = json_bool(picker->job->request, "continuous");
    Growth growth;
    GError *failure = NULL;
    if (!file_portion_choose(picker->source, portion, comes_back, &growth, &failure))
        return take_file_error(picker, file, failure, error);
    if (growth == GROWTH_CUTS_LINE && portion->record.knows_last_line &&
        json_bool(picker->job->request, "force")) {
        portion->repeats_last_line = true;
        warn_of_cut(picker, file);
        return choose_portion(picker, portion, error);
    }
    if (growth != GROWTH_FITS && !picker->source->allow_overwrites)
        return growth == GROWTH_CUTS_LINE ? fail_cut(picker, portion, error)
                                          : fail_replaced(picker, portion->arrival, error);
    if (growth != GROWTH_FITS) {
        portion->record =
            (FileRecord){.is_outside = portion->record.is_outside, .lost = portion->record.lost};
        return choose_portion(picker, portion, error);
    }
    if (portion->has_rows) {
        g_ptr_array_add(picker->chosen, portion);
        picker->bytes += portion->range.end - (portion->is_packed ? 0 : portion->range.start);
    } else if (portion->waiting) {
        report_waiting(picker, file->path, portion->waiting);
    } else {
        remember(picker, file, portion->record, true);
    }
    return true;
}

/* A log that keeps growing must still be part of the load that found it. */
static bool is_past_horizon(const Picker *picker, const Arrival *arrival)
{
    const Chooser *chooser = picker->chooser;
    if (chooser->sets_horizon || arrival->file->arrived_ns <= chooser->batch->horizon_ns)
        return false;
    int64_t birth_ns = arrival->known ? 0 : file_probe_birth_ns(arrival->file->path);
    return !birth_ns || birth_ns > chooser->batch->horizon_ns;
}

static bool take_rows(Picker *picker, Arrival *arrival, FileRecord record, GError **error)
{
    Batch *batch = picker->chooser->batch;
    const SourceFile *file = arrival->file;
    if (is_past_horizon(picker, arrival))
        return true;
    if (picker->chooser->sets_horizon)
        batch->horizon_ns = MAX(batch->horizon_ns, file->arrived_ns);
    if (is_full(picker) && picker->digested < picker->chosen->len && !digest_chosen(picker, error))
        return false;
    if (is_full(picker)) {
        batch_leave(batch, store_rows_in_bytes(MAX(file->bytes - record.digest.bytes, 1)));
        if (picker->next_bytes < picker->bytes && record.digest.bytes == 0) {
            g_ptr_array_add(picker->next, (void *)file);
            picker->next_bytes += file->bytes;
        }
        return true;
    }
    Portion *portion = ARENA_NEW(picker->job->arena, Portion);
    *portion = (Portion){arrival, &picker->jump, .record = record};
    return choose_portion(picker, portion, error);
}

static bool take_arrival(Picker *picker, Arrival *arrival, GError **error)
{
    const SourceFile *file = arrival->file;
    FileRecord record = arrival->record;
    record.is_outside = arrival->is_outside;
    record.lost = lost_with(picker, arrival);
    if (!arrival->known) {
        const char *waiting = why_unknown_waits(picker, arrival);
        if (waiting)
            report_waiting(picker, file->path, waiting);
        /* An empty file may be one that is about to be written. */
        if (waiting || file->bytes == 0)
            return true;
        if (is_replacement(picker, arrival) && !picker->source->allow_overwrites)
            return fail_replaced(picker, arrival, error);
        return take_rows(picker, arrival, record, error);
    }
    /* A move is recorded even if the file's new rows are left for later: its old path may be taken now. */
    bool has_moved = !g_str_equal(arrival->known->path, file->path);
    bool has_rows = arrival->likeness.has_more && !record.is_ignored;
    if (has_moved)
        forget(picker, arrival->known->path);
    if (has_moved || (!has_rows && record.stamp != listing_stamp(file)))
        remember(picker, file, record, !has_rows);
    return !has_rows || take_rows(picker, arrival, record, error);
}

/* A stream that had to wait for its columns has no checkpoint, but began all the same. INT64_MAX otherwise.
 */
static bool find_first_wait(const FlowRun *run, int64_t *since_ns, GError **error)
{
    Db *db = run->job->session->db;
    db_begin(db);
    int64_t since_ms = db_int(db,
                              "SELECT ifnull(min(start_ms), 0) FROM attempts WHERE update_id IS NOT NULL"
                              " AND table_name = ?1 AND warning LIKE '" WAITING_WARNING "%'",
                              DB_TEXT(json_string(json_get(run->job->request, "flow"), "table")));
    *since_ns = since_ms && !run->live ? since_ms * 1000 * 1000 : INT64_MAX;
    return db_end(db, error);
}

/* includeExistingFiles => false. A full refresh starts where the stream did, unless it is forced. */
static bool skip_existing(Picker *picker, const GPtrArray *listed, GPtrArray *arrivals, GError **error)
{
    FlowRun *run = picker->chooser->run;
    Job *job = picker->job;
    bool keeps_start = run->live && !json_bool(job->request, "force");
    GHashTable *read = flow_run_files_read(run, keeps_start ? run->live : NULL, picker->source_number, error);
    Tracking tracking;
    int64_t began_ns = 0;
    if (!read || !find_first_wait(run, &began_ns, error))
        return false;
    GHashTableIter records;
    g_hash_table_iter_init(&records, read);
    for (ReadFile *stored; g_hash_table_iter_next(&records, NULL, (void **)&stored);)
        stored->stamp = 0;
    if (!tracking_match(job->arena, job->session->access, listed, read, &tracking, error))
        return false;
    FOR_EACH (Arrival, found, tracking.arrivals) {
        Portion portion = {found, &picker->jump, .record.is_ignored = found->record.is_ignored};
        bool skips_as_before = keeps_start || found->file->is_pushed || found->file->arrived_ns > began_ns;
        int64_t skipped = found->record.digest.from;
        if (found->is_outside || found->file->bytes == 0)
            continue;
        if (skips_as_before
                ? skipped && !file_digest_skip(found->file, skipped, &portion.record.digest, error)
                : !file_portion_skip(picker->source, &portion, error))
            return false;
        *found = (Arrival){found->file, .record = portion.record};
        if (portion.record.digest.bytes > 0)
            remember(picker, found->file, portion.record,
                     portion.record.is_ignored || portion.record.digest.bytes == found->file->bytes);
        if (skips_as_before && !portion.record.is_ignored && skipped < found->file->bytes)
            g_ptr_array_add(arrivals, found);
    }
    return true;
}

static GPtrArray *find_arrivals(Picker *picker, GError **error)
{
    const Chooser *chooser = picker->chooser;
    Job *job = picker->job;
    Listing listing;
    if (!listing_scan(job->arena, picker->source, job->session->access, &listing, error))
        return NULL;
    lull_note_listing(chooser->run, picker->source, listing.files);
    FOR_EACH (char, path, listing.temporary)
        report_waiting(picker, path, "its name marks it as not yet in place");
    if (listing.files->len == 0 &&
        !source_loss_check_stream(chooser->run, picker->source, picker->source_number, error))
        return NULL;
    if (!chooser->from && !picker->source->include_existing_files) {
        GPtrArray *arrivals = arena_list(job->arena);
        return skip_existing(picker, listing.files, arrivals, error) ? arrivals : NULL;
    }
    GHashTable *read = flow_run_files_read(chooser->run, chooser->from, picker->source_number, error);
    if (read && g_hash_table_size(read) && !listing.files->len && !listing.folders->len)
        report_waiting(picker, picker->source->path, "it has been read from, and is no longer there");
    Tracking tracking;
    return read && tracking_match(job->arena, job->session->access, listing.files, read, &tracking, error)
               ? tracking.arrivals
               : NULL;
}

/* What stream_batch_verify needs of a file that is handed to the reader. */
typedef struct {
    SourceFile range; /* first, so that the reader's file is its Reading */
    Digest digest;
    bool is_fresh;
} Reading;

bool stream_files_choose(const Chooser *chooser, Input *input, int source_number, GError **error)
{
    Job *job = chooser->run->job;
    Picker picker = {chooser,
                     job,
                     store_of(input)->source,
                     source_number,
                     arena_list(job->arena),
                     .next = arena_list(job->arena)};
    int64_t fresh_since_ns = (g_get_real_time() - (int64_t)TICK_MS * 1000) * 1000;
    db_begin(job->session->db);
    picker.jump = clock_jumps_last(job->session->db);
    const GPtrArray *arrivals = db_end(job->session->db, error) ? find_arrivals(&picker, error) : NULL;
    if (!arrivals)
        return false;
    FOR_EACH (Arrival, arrival, arrivals)
        if (!take_arrival(&picker, arrival, error))
            return false;
    if (!digest_chosen(&picker, error))
        return false;
    if (job->session->options->heavy)
        read_ahead(picker.next);
    GPtrArray *ranges = arena_list(job->arena);
    FOR_EACH (Portion, portion, picker.chosen) {
        Reading *reading = ARENA_NEW(job->arena, Reading);
        *reading =
            (Reading){portion->range, portion->record.digest, portion->range.arrived_ns > fresh_since_ns};
        g_ptr_array_add(ranges, reading);
    }
    store_set_source_files(input, ranges);
    return inference_study(job, input, error);
}

static bool verify(const FileSource *source, const Reading *reading, GError **error)
{
    const SourceFile *file = &reading->range;
    if (!reading->is_fresh && file_probe_is_as_listed(file))
        return true;
    /* The reader fails on a file that is gone, unless it has been told to pass over it. */
    if (!source->ignore_missing_files && !g_file_test(file->path, G_FILE_TEST_EXISTS))
        return true;
    Likeness likeness;
    return file_digest_compare(file, &reading->digest, file->start > 0, &likeness, error) &&
           (likeness.is_same || fail(error, WEIR_ERROR_PASSING, "%s changed while it was read", file->path));
}

bool stream_batch_verify(const Job *job, GError **error)
{
    const GPtrArray *streams = stream_batch_inputs(job);
    FOR_EACH (Input, input, streams)
        FOR_EACH (Reading, reading, store_of(input)->source_files)
            if (!verify(store_of(input)->source, reading, error))
                return false;
    return true;
}
