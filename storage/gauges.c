#include "storage/gauges.h"

/* Each query below gives a row's labels, and then a value for each metric of its list. Times are given in
 * milliseconds, and NULL leaves the series out. */
typedef struct {
    Metric metric;
    double scale;
} Reading;

#define GAUGE(name, help, ...)                                                                               \
    {                                                                                                        \
        {"weir_" name, METRIC_GAUGE, help, {__VA_ARGS__}}, 1                                                 \
    }
#define SECONDS(name, help, ...)                                                                             \
    {                                                                                                        \
        {"weir_" name "_seconds", METRIC_GAUGE, help, {__VA_ARGS__}}, 1e-3                                   \
    }
#define OF_PIPELINE "pipeline", "pipeline_id"
#define OF_TABLE "pipeline", "table"

static const Reading of_pipelines[] = {
    GAUGE("pipeline_running", "1 while the pipeline has an active update.", OF_PIPELINE),
    GAUGE("pipeline_failing",
          "1 if its last update to complete or fail did fail, or its continuous one has errors.",
          OF_PIPELINE),
    SECONDS("pipeline_last_success_timestamp", "When an update last completed.", OF_PIPELINE),
    SECONDS("pipeline_last_duration", "How long the last update that completed took.", OF_PIPELINE),
    SECONDS("pipeline_next_update_timestamp", "When its interval next comes round.", OF_PIPELINE),
    {{0}},
};
static const char pipelines_sql[] =
    "SELECT p.name, p.id, active.id IS NOT NULL,"
    " active.errors IS NOT NULL OR (NOT ifnull(active.state = 'RUNNING' AND active.request ->> 'continuous', "
    "0)"
    "  AND (SELECT state FROM updates WHERE pipeline_id = p.id AND state IN ('COMPLETED', 'FAILED')"
    "   AND NOT request ->> 'validate_only' ORDER BY number DESC LIMIT 1) IS 'FAILED'),"
    " good.ended_ms, good.ended_ms - good.created_ms, due_ms FROM pipelines p"
    " LEFT JOIN updates active ON active.pipeline_id = p.id AND active.ended_ms IS NULL"
    " LEFT JOIN updates good ON good.id = (SELECT id FROM updates WHERE pipeline_id = p.id"
    "  AND state = 'COMPLETED' AND NOT request ->> 'validate_only' ORDER BY number DESC LIMIT 1)"
    " LEFT JOIN schedules ON schedules.pipeline_id = p.id";

#define ACTIVE_TABLES " FROM tables t JOIN pipelines p ON p.id = t.pipeline_id AND t.hold <> 'inactive'"

static const Reading of_tables[] = {
    GAUGE("table_version", "The table's Delta version.", OF_TABLE),
    SECONDS("table_last_commit_timestamp", "When its rows last changed.", OF_TABLE),
    SECONDS("table_last_refresh_timestamp", "When the last job began that refreshed it or found it current.",
            OF_TABLE),
    {{0}},
};
static const char tables_sql[] =
    "SELECT p.name, t.name, t.version, (SELECT time_ms FROM commits WHERE table_id = t.id"
    "  AND kind <> 'reorganise' ORDER BY version DESC LIMIT 1),"
    " (SELECT start_ms FROM attempts WHERE table_name = t.name AND flow IS NOT NULL AND state = 'COMPLETED'"
    "  ORDER BY id DESC LIMIT 1), t.id" ACTIVE_TABLES " WHERE t.version >= 0";
enum { TABLE_VERSION_COLUMN = 2, TABLE_ID_COLUMN = 5 };

static const Reading of_sizes[] = {
    GAUGE("table_rows", "The table's rows.", OF_TABLE),
    GAUGE("table_bytes", "The size of its data files.", OF_TABLE),
    GAUGE("table_files", "How many those are.", OF_TABLE),
};

static const Reading of_backlogs[] = {
    GAUGE("table_backlog_commits", "Commits to the tables that it reads which it has yet to take in.",
          OF_TABLE),
    SECONDS("table_backlog", "The age of the oldest of those commits, or 0.", OF_TABLE),
    {{0}},
};
static const char backlogs_sql[] =
    "SELECT p.name, t.name, count(m.version), ifnull(max(?1 - min(m.time_ms), 0), 0)" ACTIVE_TABLES
    " CROSS JOIN generations g ON g.table_id = t.id AND g.state = 'live'"
    " CROSS JOIN checkpoints c ON c.generation_id = g.id CROSS JOIN pins ON pins.checkpoint_id = c.id"
    " LEFT JOIN commits m ON m.table_id = pins.input_id AND m.version > pins.version AND m.kind <> "
    "'reorganise'"
    " GROUP BY t.id";

static const Reading of_flows[] = {
    {{"weir_flow_progress_ratio",
      METRIC_GAUGE,
      "The part of a running flow's work that is committed.",
      {"pipeline", "table", "flow"}},
     1e-6},
    {{0}},
};
static const char flows_sql[] =
    "SELECT p.name, f.table_name, f.name, f.millionths_done FROM updates u INDEXED BY active_updates"
    " CROSS JOIN update_flows f ON f.update_id = u.id CROSS JOIN pipelines p ON p.id = u.pipeline_id"
    " WHERE u.ended_ms IS NULL AND f.state = 'RUNNING'";

typedef struct {
    int64_t table_id, version;
    int64_t values[G_N_ELEMENTS(of_sizes)];
} Size;

struct Gauges {
    GHashTable *sizes; /* by table id */
};

static GHashTable *new_sizes(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
}

Gauges *gauges_new(void)
{
    return g_memdup2(&(Gauges){new_sizes()}, sizeof(Gauges));
}

void gauges_free(Gauges *gauges)
{
    if (gauges)
        g_hash_table_unref(gauges->sizes);
    g_free(gauges);
}

static void take_row(const DbRows *rows, const Reading *readings, Tally *tally)
{
    const char *labels[METRIC_LABELS_MAX] = {0};
    int column = 0;
    for (; column < METRIC_LABELS_MAX && readings->metric.labels[column]; column++)
        labels[column] = db_rows_text(rows, column);
    for (const Reading *reading = readings; reading->metric.name; reading++, column++)
        if (!db_rows_is_null(rows, column))
            tally_add_to(tally, &reading->metric, (double)db_rows_int(rows, column) * reading->scale, labels);
}

/* Takes `rows`. */
static void take_rows(DbRows *rows, const Reading *readings, Tally *tally)
{
    while (db_rows_next(rows))
        take_row(rows, readings, tally);
    db_rows_free(rows);
}

static Size measure(Db *db, int64_t table_id, int64_t version)
{
    g_autoptr(DbRows) rows =
        db_query(db,
                 "SELECT sum(rows - deleted_rows), sum(bytes), count(*) FROM files"
                 " WHERE table_id = ?1 AND removed IS NULL AND added IS NOT NULL AND part = 0",
                 DB_INT(table_id));
    Size size = {table_id, db_rows_next(rows) ? version : -1};
    for (size_t i = 0; size.version >= 0 && i < G_N_ELEMENTS(of_sizes); i++)
        size.values[i] = db_rows_int(rows, (int)i);
    return size;
}

static void read_tables(Gauges *gauges, Db *db, Tally *tally)
{
    g_autoptr(GHashTable) earlier = gauges->sizes;
    gauges->sizes = new_sizes();
    g_autoptr(DbRows) rows = db_query(db, tables_sql);
    while (db_rows_next(rows)) {
        take_row(rows, of_tables, tally);
        int64_t id = db_rows_int(rows, TABLE_ID_COLUMN), version = db_rows_int(rows, TABLE_VERSION_COLUMN);
        const Size *known = g_hash_table_lookup(earlier, &id);
        Size *size = g_new(Size, 1);
        *size = known && known->version == version ? *known : measure(db, id, version);
        g_hash_table_insert(gauges->sizes, &size->table_id, size);
        for (size_t i = 0; i < G_N_ELEMENTS(of_sizes); i++)
            tally_add(tally, &of_sizes[i].metric, size->values[i], db_rows_text(rows, 0),
                      db_rows_text(rows, 1));
    }
}

void gauges_read(Gauges *gauges, Db *db, int64_t now_ms, Tally *tally)
{
    take_rows(db_query(db, pipelines_sql), of_pipelines, tally);
    read_tables(gauges, db, tally);
    take_rows(db_query(db, backlogs_sql, DB_INT(now_ms)), of_backlogs, tally);
    take_rows(db_query(db, flows_sql), of_flows, tally);
}
