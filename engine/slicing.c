#include "engine/slicing.h"

#include "engine/run.h"
#include "engine/scan.h"
#include "plan/cost.h"

enum {
    /* Small enough for its hash table to stay near the CPU, and for later refreshes to skip most files. */
    TIME_SLICE_ROWS = 1500000,
    FILE_SLICE_ROWS = 2000000,
    /* Each slice of hashes reads the whole input, so they are as large as memory allows, and few: DuckDB
       spills. */
    HASH_SLICE_BYTES_PER_ROW = 100,
    MAX_HASH_SLICE_ROWS = 32000000,
    MAX_MERGE_SLICE_ROWS = 100000000,
    /* With fewer groups the read is most of the work, and a slice of hashes would save a stop none of it. */
    FEW_GROUPS = 100000,
    MAX_FULL_READS = 16,
};

typedef struct {
    int64_t end, rows;
} Stretch;

static GArray *no_slices(Arena *arena)
{
    return arena_own(arena, g_array_new(false, false, sizeof(Slice)), (GDestroyNotify)g_array_unref);
}

static void add_shares(GArray *slices, Range time, int64_t count)
{
    for (int64_t index = 0; index < count; index++) {
        Slice slice = {time, {index, count}};
        g_array_append_val(slices, slice);
    }
}

static int64_t slices_for(int64_t rows, int64_t slice_rows)
{
    return MAX((rows + slice_rows - 1) / slice_rows, 1);
}

static int64_t hash_slices_for(const FlowRun *run, int64_t rows)
{
    int64_t fitting =
        MIN(run->job->session->options->memory_bytes / HASH_SLICE_BYTES_PER_ROW, MAX_HASH_SLICE_ROWS);
    return MIN(slices_for(rows, flow_run_slice_rows(run, fitting)), MAX_FULL_READS);
}

static int by_time(const void *a, const void *b)
{
    int64_t first = ((const Stretch *)a)->end, second = ((const Stretch *)b)->end;
    return (first > second) - (first < second);
}

/* The ranges cover all times; rows without a time, if there are any, get slices of their own. */
static GArray *cut_by_time(const FlowRun *run, const GArray *stretches, int64_t timeless_rows,
                           int64_t slice_rows)
{
    GArray *slices = no_slices(run->job->arena);
    int64_t low = INT64_MIN, rows = 0;
    for (guint i = 0; i < stretches->len; i++) {
        const Stretch *stretch = &g_array_index(stretches, Stretch, i);
        bool is_last = i + 1 == stretches->len;
        rows += stretch->rows;
        if (rows < slice_rows && !is_last)
            continue;
        /* A range without bounds takes the NULLs too. */
        if (is_last && low == INT64_MIN)
            return NULL;
        add_shares(slices, (Range){low, is_last ? INT64_MAX : stretch->end, false},
                   hash_slices_for(run, rows / 2));
        low = stretch->end + 1;
        rows = 0;
    }
    if (timeless_rows && slices->len)
        add_shares(slices, (Range){1, 0, true}, hash_slices_for(run, timeless_rows));
    return slices->len ? slices : NULL;
}

static int64_t rows_scanned(FlowRun *run, const Stage *stage, const GArray *slices)
{
    int64_t rows = 0;
    for (guint i = 0; i < slices->len; i++)
        rows += scan_rows_after_pruning(run->job,
                                        slice_query(run->job->tree, stage, g_array_index(slices, Slice, i)));
    return rows;
}

/* Leaves `slices` NULL if time does not cut the stage. */
static bool choose_by_time(FlowRun *run, const Stage *stage, int64_t rows, GArray **slices, GError **error)
{
    int64_t slice_rows = flow_run_slice_rows(run, TIME_SLICE_ROWS);
    const Rel *histogram = rows > slice_rows ? slice_time_histogram(run->job->tree, stage) : NULL;
    g_autoptr(DuckRows) counts = histogram ? run_rows(run->job, histogram, error) : NULL;
    if (!counts)
        return !histogram;
    g_autoptr(GArray) stretches = g_array_new(false, false, sizeof(Stretch));
    int64_t timeless_rows = 0;
    while (duck_rows_next(counts)) {
        Stretch stretch = {duck_rows_int(counts, 0), duck_rows_int(counts, 1)};
        if (duck_rows_is_null(counts, 0))
            timeless_rows = stretch.rows;
        else
            g_array_append_val(stretches, stretch);
    }
    g_array_sort(stretches, by_time);
    /* If the files are not in time order, each slice reads them all: then there must be few. */
    do {
        *slices = cut_by_time(run, stretches, timeless_rows, slice_rows);
        slice_rows *= 2;
    } while (*slices && rows_scanned(run, stage, *slices) > rows * MAX_FULL_READS);
    return true;
}

static bool count_shares(FlowRun *run, const Stage *stage, int64_t rows, int64_t *count, GError **error)
{
    if (stage->kind == STAGE_ROWS) {
        *count =
            slices_for((int64_t)cost_estimate(stage->query).rows, flow_run_slice_rows(run, FILE_SLICE_ROWS));
        return true;
    }
    *count = hash_slices_for(run, rows);
    if (stage->kind != STAGE_MERGE || *count <= 2)
        return true;
    /* A merge holds its groups in memory, not its rows, so one more read may spare many. */
    const int64_t *groups = run_numbers(run->job, slice_group_estimate(run->job->tree, stage), error);
    if (groups)
        *count = *groups < FEW_GROUPS && rows > MAX_MERGE_SLICE_ROWS
                     ? hash_slices_for(run, *groups)
                     : MAX(hash_slices_for(run, *groups),
                           MIN(slices_for(rows, flow_run_slice_rows(run, MAX_MERGE_SLICE_ROWS)), *count));
    return groups != NULL;
}

GArray *slicing_choose(FlowRun *run, const Stage *stage, GError **error)
{
    int64_t rows = cost_rows_read(run->job->tree, stage->query);
    GArray *slices = NULL;
    int64_t count = 1;
    if (slice_is_possible(run->job->tree, stage) &&
        !(choose_by_time(run, stage, rows, &slices, error) &&
          (slices || count_shares(run, stage, rows, &count, error))))
        return NULL;
    if (slices)
        return slices;
    slices = no_slices(run->job->arena);
    add_shares(slices, SLICE_WHOLE.time, count);
    return slices;
}

GArray *slicing_split(Arena *arena, const GArray *slices, int times)
{
    GArray *smaller = no_slices(arena);
    for (guint i = 0; i < slices->len; i++)
        for (int64_t piece = 0; piece < INT64_C(1) << times; piece++) {
            Slice slice = g_array_index(slices, Slice, i);
            slice.share = (Share){(slice.share.index << times) + piece, slice.share.count << times};
            g_array_append_val(smaller, slice);
        }
    return smaller;
}

cJSON *slicing_to_json(const GArray *slices, guint first)
{
    cJSON *json = cJSON_CreateArray();
    for (guint i = first; i < slices->len; i++) {
        const Slice *slice = &g_array_index(slices, Slice, i);
        cJSON *item = json_append_object(json);
        json_add_wide_int(item, "low", slice->time.low);
        json_add_wide_int(item, "high", slice->time.high);
        cJSON_AddBoolToObject(item, "nulls", slice->time.with_nulls);
        json_add_int(item, "index", slice->share.index);
        json_add_int(item, "count", slice->share.count);
    }
    return json;
}

GArray *slicing_from_json(Arena *arena, const cJSON *json)
{
    GArray *slices = no_slices(arena);
    const cJSON *item;
    cJSON_ArrayForEach (item, json) {
        Slice slice = {{json_wide_int(item, "low"), json_wide_int(item, "high"), json_bool(item, "nulls")},
                       {json_int(item, "index"), json_int(item, "count")}};
        g_array_append_val(slices, slice);
    }
    return slices;
}
