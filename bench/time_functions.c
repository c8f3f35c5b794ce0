/* Times Spark expressions, as Weir runs them, beside DuckDB's own, over one table in memory.
 *     time-functions ROWS [WORD]     with WORD, only the expressions that hold it
 * Writes a line for each pair: the expression, and the two CPU times in seconds, between tabs. */
#include "engine/duck.h"
#include "sql/analyse.h"
#include "sql/parse.h"
#include "sql/print_duckdb.h"

#include <math.h>
#include <time.h>

enum { RUNS = 3 };

static const char columns[] =
    "id BIGINT, i INT, d DOUBLE, m DECIMAL(12,2), q DECIMAL(6,2), name STRING, email STRING, digits STRING, "
    "stamp STRING, doc STRING, day DATE, t TIMESTAMP, u TIMESTAMP";
static const char rows_sql[] =
    "CREATE TABLE events AS SELECT id, CAST(CASE WHEN r %% 20 > 0 THEN r %% 100000 END AS INTEGER) AS i, r "
    "%% 99999989 / 997 AS d, "
    "CAST(r %% 10000000 * 0.01 AS DECIMAL(12,2)) AS m, CAST(1 + r %% 99991 * 0.01 AS DECIMAL(6,2)) AS q, "
    "'User ' || r %% 999983 || ' ' AS name, 'Person.' || r %% 9999991 || '@example' || r %% 97 || '.com' AS "
    "email, "
    "CAST(r %% 99999989 AS VARCHAR) AS digits, strftime(t, '%%Y-%%m-%%d %%H:%%M:%%S') AS stamp, "
    "'{\"id\":' || id || ',\"kind\":\"k' || r %% 50 || '\",\"geo\":{\"city\":\"c' || r %% 999 || '\"}}' AS "
    "doc, "
    "CAST(t AS DATE) AS day, t, t + to_seconds(r %% 9999991) AS u "
    "FROM (SELECT id, r, make_timestamp(1500000000000000 + r %% 299999977 * 1000000) AS t "
    "FROM (SELECT range AS id, CAST(hash(range) >> 2 AS BIGINT) AS r FROM range(%" G_GUINT64_FORMAT ")))";

typedef struct {
    const char *spark, *native;
    const char *check; /* DuckDB's SQL for the right value, where `native` gives only a near one */
} Pair;

static const Pair pairs[] = {
    {"count(i)", "count(i)"},
    {"sum(m)", "sum(m)"},
    {"avg(m)", "avg(m)", "((sum(m) * 2000000)::HUGEINT // count(m) + 1) // 2 * 0.000001"},
    {"max(email)", "max(email)"},
    {"max_by(name, id)", "arg_max(name, id)"},
    {"count_if(i > 500)", "count_if(i > 500)"},
    {"coalesce(i, 0)", "coalesce(i, 0)"},
    {"CASE WHEN i > 500 THEN name ELSE 'none' END", "CASE WHEN i > 500 THEN name ELSE 'none' END"},
    {"CAST(digits AS INT)", "CAST(digits AS INTEGER)"},
    {"CAST(digits AS DOUBLE)", "CAST(digits AS DOUBLE)"},
    {"CAST(d AS STRING)", "CAST(d AS VARCHAR)",
     "CASE WHEN d BETWEEN 1e-3 AND 1e6 THEN CAST(d AS VARCHAR) ELSE weir_double_text(d) END"},
    {"CAST(d AS DECIMAL(12,2))", "CAST(d AS DECIMAL(12,2))"},
    {"round(d, 2)", "round(d, 2)"},
    {"m / q", "m / q",
     "CAST((m * 2000000000::DECIMAL(20,0) * 100)::HUGEINT // (q * 100)::HUGEINT + 1 AS HUGEINT) // 2 * "
     "0.000000001"},
    {"d / (id + 1)", "d / (id + 1)"},
    {"abs(i - 500)", "abs(i - 500)"},
    {"floor(d)", "CAST(floor(d) AS BIGINT)"},
    {"year(day)", "year(day)"},
    {"month(t)", "month(t)"},
    {"hour(t)", "hour(t)"},
    {"dayofweek(day)", "dayofweek(day) + 1"},
    {"date_trunc('month', t)", "date_trunc('month', t)"},
    {"datediff(u, t)", "date_diff('day', t, u)"},
    {"date_add(day, 7)", "day + 7"},
    {"date_format(t, 'yyyy-MM-dd HH:mm')", "strftime(t, '%Y-%m-%d %H:%M')"},
    {"to_timestamp(stamp, 'yyyy-MM-dd HH:mm:ss')", "strptime(stamp, '%Y-%m-%d %H:%M:%S')"},
    {"to_timestamp(stamp)", "CAST(stamp AS TIMESTAMP)"},
    {"to_date(stamp)", "CAST(stamp AS DATE)"},
    {"from_unixtime(id)", "strftime(make_timestamp(id * 1000000), '%Y-%m-%d %H:%M:%S')"},
    {"concat(name, '-', email)", "name || '-' || email"},
    {"lower(email)", "lower(email)"},
    {"trim(name)", "trim(name)"},
    {"substring(email, 3, 14)", "substring(email, 3, 14)"},
    {"split(email, '@')[1]", "string_split(email, '@')[2]"},
    {"regexp_replace(email, '[0-9]+', '#')", "regexp_replace(email, '[0-9]+', '#', 'g')"},
    {"regexp_extract(email, '@([a-z]+)', 1)", "regexp_extract(email, '@([a-z]+)', 1)"},
    {"get_json_object(doc, '$.geo.city')", "json_extract_string(doc, '$.geo.city')"},
    {"from_json(doc, 'id BIGINT, kind STRING')",
     "json_transform(doc, '{\"id\":\"BIGINT\",\"kind\":\"VARCHAR\"}')"},
    {"sha2(email, 256)", "sha256(email)"},
    {"md5(email)", "md5(email)"},
};

static bool resolve(void *schema, const Rel *leaf G_GNUC_UNUSED, Resolution *resolution,
                    GError **error G_GNUC_UNUSED)
{
    resolution->schema = schema;
    return true;
}

static bool print_leaf(void *context G_GNUC_UNUSED, const Rel *leaf G_GNUC_UNUSED, GString *out,
                       GError **error G_GNUC_UNUSED)
{
    g_string_append(out, "FROM events");
    return true;
}

static const char *translate(Tree *tree, const char *expression, GError **error)
{
    const Type *schema = parse_schema(tree, columns, (Position){0}, error);
    const char *query = arena_printf(tree->arena, "SELECT %s FROM events", expression);
    Rel *rel = parse_query(tree, source_new(tree->arena, "query", 1, query, NULL, NULL), error);
    rel = rel ? analyse_query(tree, rel, &(Resolver){resolve, (Type *)schema}, error) : NULL;
    g_autoptr(GString) sql = g_string_new(NULL);
    return rel && print_duckdb_query(tree, rel, &(LeafPrinter){print_leaf}, sql, error)
               ? arena_strdup(tree->arena, sql->str)
               : NULL;
}

/* Lowers `best` to the CPU time that it takes to compute and hash the query's column. */
static bool time_query(Duck *duck, const char *query, double *best, GError **error)
{
    g_autofree char *sql = g_strdup_printf("SELECT bit_xor(hash(v)) FROM (%s) AS results(v)", query);
    clock_t start = clock();
    bool ran = duck_run(duck, sql, error);
    *best = fmin(*best, (double)(clock() - start) / CLOCKS_PER_SEC);
    return ran;
}

static bool check_equal(Duck *duck, const Pair *pair, const char *ours, GError **error)
{
    g_autofree char *sql = g_strdup_printf("SELECT count(*) FROM (%s) AS ours(v) POSITIONAL JOIN (SELECT %s "
                                           "FROM events) AS theirs(w) WHERE v IS DISTINCT FROM w",
                                           ours, pair->check ?: pair->native);
    g_autoptr(DuckRows) rows = duck_query(duck, sql, error);
    int64_t differences = rows && duck_rows_next(rows) ? duck_rows_int(rows, 0) : 0;
    if (differences)
        g_set_error(error, G_FILE_ERROR, 0, "%s differs from DuckDB in %" G_GINT64_FORMAT " rows",
                    pair->spark, differences);
    return rows && !differences;
}

static bool time_pair(Duck *duck, const Pair *pair, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const char *ours = translate(tree_new(arena), pair->spark, error),
               *theirs = arena_printf(arena, "SELECT %s FROM events", pair->native);
    double our_time = INFINITY, their_time = INFINITY;
    if (!ours || !check_equal(duck, pair, ours, error))
        return false;
    for (int run = 0; run < RUNS; run++)
        if (!time_query(duck, ours, &our_time, error) || !time_query(duck, theirs, &their_time, error))
            return false;
    g_print("%s\t%f\t%f\n", pair->spark, our_time, their_time);
    return true;
}

static bool time_all(const char *row_count, const char *word, GError **error)
{
    guint64 count = 0;
    if (!g_ascii_string_to_unsigned(row_count, 10, 1, G_MAXINT64, &count, error))
        return false;
    g_autoptr(Duck) duck = duck_open(&(DuckOptions){.threads = 1}, error);
    g_autofree char *create = g_strdup_printf(rows_sql, count);
    if (!duck || !duck_run(duck, create, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (strstr(pairs[i].spark, word) && !time_pair(duck, &pairs[i], error))
            return false;
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (time_all(argc > 1 ? argv[1] : "", argc > 2 ? argv[2] : "", &error))
        return 0;
    g_printerr("time-functions: %s\n", error->message);
    return 1;
}
