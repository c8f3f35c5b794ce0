#include "engine/index/search.h"

#include "engine/index/folder.h"
#include "engine/index/found_rows.h"
#include "engine/index/indexer.h"
#include "engine/index/key_hash.h"
#include "engine/index/sieve.h"
#include "engine/live_rows.h"
#include "engine/run.h"
#include "engine/scan.h"
#include "plan/lookup.h"
#include "plan/shape.h"
#include "sql/print_duckdb.h"

enum {
    MOST_KEYS = 1000000,
    /* Past these shares of the stored rows, a scan is the quicker. */
    LEAST_STORED_PER_KEY = 8,
    LEAST_STORED_PER_FOUND = 3,
    TRIFLING_ROWS = 4096,
};

/* The hashes of a lookup's keys, which several scans of a job want. */
typedef struct {
    const KeyLookup *lookup;
    GArray *hashes; /* uint32_t, distinct and in order */
} Wanted;

typedef struct {
    Job *job;
    Rel *plain; /* the leaf without its lookup */
    const Table *table;
    GPtrArray *values;       /* Expr: the BIGINTs that stand for the keys */
    GPtrArray *held, *place; /* Column: those that an index holds, and the two for where a row is stored */
    const char *kind;
    const GArray *hashes;
    GPtrArray *found;     /* FoundInFile */
    GPtrArray *unindexed; /* DataFile */
} Search;

static Rel *with_values(Tree *tree, Rel *rows, const GPtrArray *columns, const GPtrArray *values)
{
    GPtrArray *all = arena_concat(tree->arena, columns, NULL);
    GPtrArray *exprs = arena_concat(tree->arena, expr_columns(tree, all), values);
    FOR_EACH (Expr, value, values)
        g_ptr_array_add(all, column_new(tree, "value", value->type));
    return rel_project(tree, rows, all, exprs);
}

/* By bytes, since there may be a million. */
static void sort_distinct(GArray *hashes)
{
    uint32_t *from = (void *)hashes->data;
    g_autofree uint32_t *spare = g_new(uint32_t, hashes->len);
    uint32_t *to = spare;
    for (int shift = 0; shift < 32; shift += 8) {
        guint starts[257] = {0};
        for (guint i = 0; i < hashes->len; i++)
            starts[(from[i] >> shift & 255) + 1]++;
        for (int byte = 0; byte < 256; byte++)
            starts[byte + 1] += starts[byte];
        for (guint i = 0; i < hashes->len; i++)
            to[starts[from[i] >> shift & 255]++] = from[i];
        uint32_t *sorted = to;
        to = from;
        from = sorted;
    }
    guint kept = 0;
    for (guint i = 0; i < hashes->len; i++)
        if (!kept || from[i] != from[kept - 1])
            from[kept++] = from[i];
    g_array_set_size(hashes, kept);
}

/* NULL if there are more than `most`, or if they cannot be computed: the statement that reads the rows will
 * then say why, if it matters. */
static const GArray *wanted_hashes(Job *job, const KeyLookup *lookup, int64_t most)
{
    FOR_EACH (Wanted, known, job->wanted)
        if (known->lookup->wanted == lookup->wanted &&
            exprs_equal(known->lookup->wanted_keys, lookup->wanted_keys))
            return known->hashes->len <= most ? known->hashes : NULL;
    const Rel *values =
        with_values(job->tree, lookup->wanted, NULL, lookup_values(job->tree, lookup->wanted_keys));
    const char *sql =
        run_print(job, "FROM (", values, arena_printf(job->arena, ") LIMIT %d", (int)most + 1), NULL);
    g_autoptr(DuckRows) rows = sql ? duck_query(job->session->duck, sql, NULL) : NULL;
    GArray *hashes =
        arena_own(job->arena, g_array_new(false, false, sizeof(uint32_t)), (GDestroyNotify)g_array_unref);
    for (duckdb_data_chunk chunk; rows && (chunk = duck_rows_next_chunk(rows));) {
        guint before = hashes->len;
        g_array_set_size(hashes, before + duckdb_data_chunk_get_size(chunk));
        key_hash_rows(chunk, 0, &g_array_index(hashes, uint32_t, before));
    }
    if (!rows || hashes->len > most)
        return NULL;
    sort_distinct(hashes);
    Wanted *wanted = ARENA_NEW(job->arena, Wanted);
    *wanted = (Wanted){lookup, hashes};
    g_ptr_array_add(job->wanted, wanted);
    return hashes;
}

typedef struct {
    Tree *tree;
    const GPtrArray *from, *to;
} Renaming;

static Expr *rename_column(Expr *expr, void *context)
{
    const Renaming *renaming = context;
    return expr->kind == EXPR_COLUMN
               ? expr_column(renaming->tree,
                             renaming->to->pdata[column_position(renaming->from, expr->column)])
               : NULL;
}

static bool print_schema(void *tree, const Rel *leaf, GString *out, G_GNUC_UNUSED GError **error)
{
    FOR_EACH (Column, column, leaf->columns)
        g_string_append_printf(out, "%s,", type_name(((Tree *)tree)->arena, column->type));
    return true;
}

/* A digest of what the indexes hold: their query, with columns numbered alike in every job. */
static const char *describe_kind(const Search *search, const GPtrArray *stored)
{
    Tree tree = *search->job->tree;
    tree.last_column_id = 0;
    Renaming renaming = {&tree, stored, columns_like(&tree, stored)};
    const GPtrArray *exprs = arena_concat(tree.arena, expr_columns(&tree, search->held), search->values);
    GPtrArray *renamed = arena_list(tree.arena);
    FOR_EACH (Expr, expr, exprs)
        g_ptr_array_add(renamed, expr_rewrite(&tree, expr, rename_column, &renaming));
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%d %s %u ", INDEX_FORMAT, duckdb_library_version(), search->held->len);
    (void)print_duckdb_query(
        &tree, with_values(&tree, rel_table(&tree, (GPtrArray *)renaming.to, NULL), NULL, renamed),
        &(LeafPrinter){print_schema, &tree}, text, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    return arena_printf(tree.arena, "%.24s", digest);
}

/* False if an index cannot hold the columns that are needed. */
static bool choose_columns(Search *search)
{
    Tree *tree = search->job->tree;
    const Scan *scan = search->plain->binding;
    const GPtrArray *columns = search->plain->columns;
    const GPtrArray *placed =
        scan->mode == SCAN_PLACED ? columns : rel_scan_placed(tree, columns, scan->input)->columns;
    const GPtrArray *stored = list_slice(tree, placed, 0, placed->len - 2);
    search->place = list_slice(tree, placed, stored->len, placed->len);
    search->held = arena_list(tree->arena);
    FOR_EACH (Column, column, stored) {
        if (scan->unused && column_position(scan->unused, column) >= 0)
            continue;
        if (!index_value_bytes(column->type))
            return false;
        g_ptr_array_add(search->held, column);
    }
    search->kind = describe_kind(search, stored);
    return true;
}

static const char *data_path(const Search *search, const DataFile *file)
{
    return arena_printf(search->job->arena, "%s/%s", search->table->folder, file->path);
}

/* Returns how many rows it found, or -1 on failure. */
static int64_t search_file(Search *search, const DataFile *file, const Index *index, guint position,
                           GError **error)
{
    Job *job = search->job;
    const roaring_bitmap_t *deleted = live_rows_deleted(job, search->table, file, error);
    if (!deleted)
        return -1;
    roaring_bitmap_t *rows = roaring_bitmap_create();
    index_find(index, search->hashes, rows);
    index_release(index);
    roaring_bitmap_andnot_inplace(rows, deleted);
    FoundInFile *found = ARENA_NEW(job->arena, FoundInFile);
    *found = (FoundInFile){index, position, .count = roaring_bitmap_get_cardinality(rows)};
    if (found->count) {
        found->rows = arena_alloc(job->arena, found->count * sizeof *found->rows);
        roaring_bitmap_to_uint32_array(rows, found->rows);
        g_ptr_array_add(search->found, found);
    }
    roaring_bitmap_free(rows);
    return (int64_t)found->count;
}

/* Leaves `found` NULL if the keys turn out to be those of too many rows. */
static bool search_files(Search *search, const GPtrArray *files, const GArray *positions, GError **error)
{
    Arena *arena = search->job->arena;
    search->found = arena_list(arena);
    search->unindexed = arena_list(arena);
    int64_t searched = 0, found = 0;
    FOR_EACH (DataFile, file, files) {
        const Index *index =
            index_map(arena, index_path(arena, search->table, file, search->kind), data_path(search, file));
        if (!index) {
            g_ptr_array_add(search->unindexed, file);
            continue;
        }
        int64_t more = search_file(search, file, index, g_array_index(positions, guint, file_index), error);
        if (more < 0)
            return false;
        searched += file->rows;
        found += more;
        if (found > MAX(searched / LEAST_STORED_PER_FOUND, (int64_t)search->hashes->len + TRIFLING_ROWS)) {
            search->found = NULL;
            break;
        }
    }
    return true;
}

static Rel *scan_only(const Search *search, GPtrArray *files)
{
    Scan *scan;
    Rel *leaf = rel_rescan(search->job->tree, search->plain, &scan);
    scan->only = files;
    return leaf;
}

static void order_index(const Search *search, const DataFile *file)
{
    Job *job = search->job;
    const Rel *rows =
        with_values(job->tree, scan_whole_file(job, search->plain, file), search->held, search->values);
    const char *sql = job->session->indexer ? run_print(job, "", rows, "", NULL) : NULL;
    if (sql)
        indexer_order(job->session->indexer, index_path(job->arena, search->table, file, search->kind),
                      data_path(search, file), file, sql, search->held);
}

/* For one key DuckDB has a filter of its own. */
static Rel *sifted(const Search *search, Rel *rows)
{
    return search->values->len > 1 ? sieve_apply(search->job, rows, search->values, search->hashes) : rows;
}

static Rel *found_rows(const Search *search)
{
    Tree *tree = search->job->tree;
    Rel *found = found_rows_scan(search->job, search->held, search->found, search->place);
    GPtrArray *values = arena_list(tree->arena);
    FOR_EACH (Column, column, search->plain->columns)
        g_ptr_array_add(values, column_position(found->columns, column) < 0
                                    ? expr_literal(tree, column->type, NULL)
                                    : expr_column(tree, column));
    return rel_project(tree, found, search->plain->columns, values);
}

Rel *search_rows(Job *job, const Rel *leaf, GError **error)
{
    const KeyLookup *lookup = ((const Scan *)leaf->binding)->lookup;
    Scan *scan;
    Search search = {job, rel_rescan(job->tree, leaf, &scan), store_of(input_of(leaf))->table};
    scan->lookup = NULL;
    g_autoptr(GArray) positions = g_array_new(false, false, sizeof(guint));
    const GPtrArray *files = scan_choose_files(job, leaf, positions);
    int64_t rows = files_live_rows(files);
    if (job->spark || rows < job->least_indexed_rows || scan->mode == SCAN_INSERTED ||
        scan->mode == SCAN_DELETED || leaf->stream ||
        !(search.hashes =
              wanted_hashes(job, lookup, CLAMP(rows / LEAST_STORED_PER_KEY, TRIFLING_ROWS, MOST_KEYS))))
        return search.plain;

    search.values = lookup_values(job->tree, lookup->keys);
    if (choose_columns(&search) && !search_files(&search, files, positions, error))
        return NULL;
    if (!search.found)
        return sifted(&search, search.plain);
    FOR_EACH (DataFile, file, search.unindexed)
        order_index(&search, file);
    Rel *scanned = search.unindexed->len ? sifted(&search, scan_only(&search, search.unindexed)) : NULL;
    return scanned && search.found->len == 0 ? scanned : rel_append(job->tree, found_rows(&search), scanned);
}
