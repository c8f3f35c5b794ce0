/* Statements, messages and limits. */
#include "base/error.h"
#include "sql/syntax.h"
#include "tests/unit/runner.h"
#include "tests/unit/sql_fixture.h"

static GPtrArray *parse_file(Arena *arena, const char *text, GError **error)
{
    g_autoptr(cJSON) parameters = json_parse("{\"dir\": \"/a/rather/long/path\", \"two\": \"a\\nb\"}", NULL);
    const Source *source = source_new(arena, "etl.sql", 10, text, parameters, error);
    return source ? parse_statements(tree_new(arena), source, error) : NULL;
}

START_TEST(a_statement_keeps_what_was_written)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    GPtrArray *statements = parse_file(
        arena,
        "-- note\nCREATE OR REFRESH MATERIALIZED VIEW s.v (id INT NOT NULL COMMENT 'key', tags "
        "ARRAY<STRING>,\n"
        "  CONSTRAINT positive EXPECT ( id > 0 ) ON VIOLATION DROP ROW)\n"
        "COMMENT 'from ${dir}' TBLPROPERTIES ('a' = 'b', c.d = true) REFRESH POLICY INCREMENTAL STRICT\n"
        "AS WITH x AS (SELECT * FROM t VERSION AS OF 3) SELECT * FROM x\n"
        "-- COMMAND ----------\n"
        "create streaming table e as select * from STREAM(LIVE.raw) join stream read_files('p', format => "
        "'csv');;",
        &error);
    assert_no_error(error);
    ck_assert_uint_eq(statements->len, 2);
    const Statement *view = statements->pdata[0], *table = statements->pdata[1];
    ck_assert_int_eq(position_line(view->position), 11);
    ck_assert(g_str_has_prefix(view->text, "CREATE") && g_str_has_suffix(view->text, "FROM x"));
    ck_assert_str_eq(view->comment, "from /a/rather/long/path");
    ck_assert_int_eq(view->refresh_policy, REFRESH_INCREMENTAL_STRICT);
    ck_assert(((ColumnDefinition *)view->columns->pdata[0])->not_null);
    ck_assert_str_eq(type_name(arena, ((ColumnDefinition *)view->columns->pdata[1])->type), "ARRAY<STRING>");
    ck_assert_str_eq(((Expectation *)view->expectations->pdata[0])->condition_text, "id > 0");
    ck_assert_int_eq(((Expectation *)view->expectations->pdata[0])->action, VIOLATION_DROP_ROW);
    ck_assert_str_eq(((Property *)view->properties->pdata[1])->key, "c.d");
    ck_assert_uint_eq(view->tables->len, 1);
    ck_assert_str_eq(((Rel *)view->tables->pdata[0])->version_as_of->text, "3");
    ck_assert_int_eq(table->kind, STATEMENT_STREAMING_TABLE);
    ck_assert_uint_eq(table->tables->len, 1);
    ck_assert(((Rel *)table->tables->pdata[0])->stream);
}
END_TEST

typedef struct {
    const char *text, *message;
} Mistake;

#define VIEW "CREATE MATERIALIZED VIEW v AS "
#define TABLE "CREATE STREAMING TABLE t "
#define CHANGES "APPLY CHANGES INTO t FROM STREAM(s) KEYS (k) "

static const Mistake file_mistakes[] = {
    {VIEW "\n\tSELECT 'é${dir}', '${two}' + ) FROM t",
     "etl.sql:11:31: expected an expression, found ')'\n\tSELECT 'é${dir}', '${two}' + ) FROM t\n\t          "
     "                   ^"},
    {VIEW "SELECT ${dir}", "etl.sql:10:38: expected an expression, found '/'"},
    {VIEW "SELECT '${two}', '${nothing}'", "etl.sql:10:49: ${nothing} is not set"},
    {VIEW "SELECT '\xFF'", "etl.sql:10:39: the text is not valid UTF-8"},
    {VIEW "SELECT 'open", "etl.sql:10:38: this quote is never closed"},
    {VIEW "SELECT 1 /* /* */", "this comment is never closed"},
    {VIEW "SELECT a FORM t", "did you mean FROM for 'FORM'?"},
    {VIEW "SELECT a, FROM t", "expected an expression, found 'FROM'"},
    {VIEW "SELECT CAST(a AS STRNG)", "expected a type, found 'STRNG'; did you mean STRING?"},
    {VIEW "SELECT 1 " VIEW "SELECT 2", "expected ';', found 'CREATE'"},
    {VIEW "SELECT * FROM t TABLESAMPLE (1 ROWS)", "TABLESAMPLE is not supported"},
    {"CREATE MATERIALISED VIEW v AS SELECT 1", "did you mean MATERIALIZED?"},
    {"CREATE MATERIALIZED VIEW v COMMENT 'a' COMMENT 'b' AS SELECT 1", "COMMENT is given twice"},
    {"CREATE STREAMING TABLE t (a INT, A INT) AS SELECT 1", "the column A is defined twice"},
    {"CREATE STREAMING TABLE t REFRESH POLICY FULL AS SELECT 1", "only a materialized view"},
    {"CREATE STREAMING TABEL t AS SELECT 1", "did you mean TABLE?"},
    {"CREATE TEMPORARY TABLE t AS SELECT 1", "write MATERIALIZED VIEW or STREAMING TABLE"},
    {"CREATE OR REPLACE TABLE t AS SELECT 1", "write MATERIALIZED VIEW or STREAMING TABLE"},
    {"CREATE PRIVATE VIEW t AS SELECT 1", "write TEMPORARY VIEW"},
    {"CREATE MATERIALIZED VIEW t", "expected AS"},
    {"CREATE MATERIALIZED VIEW t FLOW INSERT BY NAME SELECT 1", "only a streaming table"},
    {TABLE "(a INT MASK f)", "MASK is not supported"},
    {TABLE "WITH ROW FILTER f ON (a)", "WITH ROW FILTER is not supported"},
    {TABLE "LOCATION '/x'", "LOCATION is not supported"},
    {TABLE "FLOW REPLACE WHERE a > 1 BY NAME SELECT 1", "REPLACE WHERE is not supported"},
    {TABLE "FLOW REPLACE USING (a) SEQUENCE BY b BY NAME SELECT 1", "REPLACE USING is not supported"},
    {TABLE "(a INT GENERATED ALWAYS AS IDENTITY)", "must be a BIGINT"},
    {TABLE "(a BIGINT GENERATED ALWAYS AS IDENTITY (INCREMENT BY 0))", "cannot be 0"},
    {TABLE "(a INT DEFAULT 1 GENERATED ALWAYS AS (2))", "one DEFAULT or GENERATED"},
    {TABLE "(a INT, PRIMARY KEY (a) ENFORCED)", "ENFORCED is not supported"},
    {TABLE "(CONSTRAINT c CHECK (a > 0))", "CHECK is not supported; write EXPECT"},
    {"CREATE FLOW f AS INSERT INTO t SELECT 1", "expected BY NAME"},
    {CHANGES, "expected SEQUENCE BY"},
    {CHANGES "SEQUENCE BY a SEQUENCE BY b", "SEQUENCE BY is given twice"},
    {CHANGES "SEQUENCE BY a, b", "write STRUCT(a, b)"},
    {CHANGES "SEQUENCE BY a SYSTEM SEQUENCE BY b", "SYSTEM SEQUENCE BY is not supported"},
    {CHANGES "SEQUENCE BY a STORED AS BITEMPORAL", "BITEMPORAL is not supported"},
    {CHANGES "SEQUENCE BY a STORED AS SCD TYPE 3", "expected 1 or 2"},
    {"APPLY CHANGES INTO t FROM (SELECT 1) KEYS (a)", "cannot be a subquery"},
    {"SET a = 1\n" VIEW "SELECT 1", "etl.sql:10:1: expected SET key = value;"},
    {"SET a = 1;\nSET b = ${a}2;\n" VIEW "SELECT ${b} + )", "etl.sql:12:45: expected an expression"},
    {VIEW "SELECT ${a}; SET a = 1;", "${a} is not set"},
    {VIEW "SELECT :nothing", "the parameter :nothing has no value"},
    {VIEW "SELECT * FROM IDENTIFIER(:dir)", "which is no name"},
    {"USE CATALOG a.b", "too many parts"},
    {"-- MAGIC %python\n-- MAGIC import dlt", "etl.sql:11:1: a cell with a magic command is not run"},
    {VIEW "SELECT * FROM STREAM t WATERMARK a DELAY OF INTERVAL 1 MONTH", "days or shorter units"},
    {"CREATE LIVE TABLE t USING PARQUET AS SELECT 1", "expected DELTA"},
    {"CREATE LIVE TABLE t CLUSTER BY AUTO PARTITIONED BY (a) AS SELECT 1", "not both"},
    {"CREATE LIVE VIEW t CLUSTER BY (a) AS SELECT 1", "not stored"},
};

START_TEST(a_mistake_in_a_file_is_pointed_out)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(parse_file(arena, file_mistakes[_i].text, &error));
    assert_contains(error->message, file_mistakes[_i].message);
}
END_TEST

static const struct {
    const char *words;
    StatementKind kind;
} spellings[] = {
    {"LIVE TABLE", STATEMENT_MATERIALIZED_VIEW},
    {"OR REPLACE MATERIALIZED VIEW", STATEMENT_MATERIALIZED_VIEW},
    {"OR REFRESH STREAMING LIVE TABLE", STATEMENT_STREAMING_TABLE},
    {"INCREMENTAL LIVE TABLE", STATEMENT_STREAMING_TABLE},
    {"PRIVATE STREAMING TABLE", STATEMENT_STREAMING_TABLE},
    {"TEMPORARY LIVE TABLE", STATEMENT_MATERIALIZED_VIEW},
    {"OR REPLACE VIEW", STATEMENT_VIEW},
    {"LIVE VIEW", STATEMENT_TEMPORARY_VIEW},
    {"TEMPORARY LIVE VIEW", STATEMENT_TEMPORARY_VIEW},
    {"STREAMING LIVE VIEW", STATEMENT_TEMPORARY_VIEW},
    {"temporary streaming live view", STATEMENT_TEMPORARY_VIEW},
    {"OR REPLACE TEMP VIEW", STATEMENT_TEMPORARY_VIEW},
};

START_TEST(other_spellings_mean_the_same)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    GPtrArray *statements =
        parse_file(arena, arena_printf(arena, "CREATE %s t AS SELECT 1", spellings[_i].words), &error);
    assert_no_error(error);
    ck_assert_int_eq(((Statement *)statements->pdata[0])->kind, spellings[_i].kind);
}
END_TEST

static const Mistake query_mistakes[] = {
    {"SELECT FROM_AVRO(region, 'a') FROM sales", "the function FROM_AVRO is not supported\n"},
    {"SELECT st_srid(id) FROM sales", "the function st_srid is not supported\n"},
    {"SELECT hll_sketch_agg(id) FROM sales",
     "is not supported; use approx_count_distinct(x) or count(DISTINCT x)"},
    {"SELECT count(*) FROM sales GROUP BY window(day, '1 month')", "weeks or shorter units"},
    {"SELECT window(day, '1 hour'), window(day, '2 hours') FROM sales", "must be the same"},
    {"SELECT _metadata.file_path FROM sales", "the column _metadata is not supported"},
    {"SELECT s._metadata.* FROM sales s", "the column _metadata is not supported"},
    {"SHOW TABLES", "SHOW is not supported: only queries are"},
    {"describe sales", "describe is not supported: only queries are"},
    {"SELECT id,\n  regoin FROM sales",
     "query.sql:2:3: there is no column regoin; did you mean region?\n  regoin FROM sales\n  ^"},
    {"SELECT s.qyt FROM sales s", "did you mean s.qty?"},
    {"SELECT date_formt(day, 'y') FROM sales",
     "query.sql:1:8: the function date_formt is unknown or not supported; did you mean date_format?"},
    {"SELECT weir_hash(1)", "unknown or not supported"},
    {"SELECT year(id) FROM sales", "year cannot take (INT); it takes (date)"},
    {"SELECT date_format(day, 'YYYY') FROM sales", "query.sql:1:25: the pattern 'YYYY' holds YYYY"},
    {"SELECT region, qty FROM sales GROUP BY 1", "query.sql:1:16: qty must be in GROUP BY"},
    {"SELECT rand() AS r, r + 1", "random value"},
    {"WITH r AS (SELECT rand()) SELECT 1 FROM r, r", "only once"},
    {"SELECT id FROM sales QUALIFY id = 1", "QUALIFY needs a window function"},
};

START_TEST(a_mistake_in_a_query_is_pointed_out)
{
    g_autoptr(SqlFixture) fixture = sql_fixture_new();
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(sql_analyse(fixture, query_mistakes[_i].text, &error));
    assert_contains(error->message, query_mistakes[_i].message);
}
END_TEST

/* `before`, `count` times `open`, `middle`, `count` times `close`. In `open`, # is the turn and @ the next.
 */
static const struct {
    const char *before, *open, *middle, *close;
    int count;
    const char *rows, *message;
} long_queries[] = {
    {"SELECT ", "(", "1", ")", 100000, .message = "nested more than"},
    {"SELECT ", "NOT ", "true", "", 100000, .message = "nested more than"},
    {"SELECT ", "- ", "a", "", 100000, .message = "nested more than"},
    {"SELECT 1 FROM ", "(", "sales", ")", 100000, .message = "nested more than"},
    {"SELECT NULL::", "ARRAY<", "INT", ">", 100000, .message = "nested more than"},
    {"SELECT ", "1 + ", "1", "", 100000, .message = "deep"},
    {"SELECT 1 FROM sales WHERE 0 < ", "1+", "1", "", 300000, .message = "deep"},
    {"SELECT 1 FROM sales GROUP BY ", "1+", "id", "", 100000, .message = "deep"},
    {"SELECT transform(array(1), x -> ", "1+", "x)", "", 100000, .message = "deep"},
    {"SELECT 1 FROM sales PIVOT (max(", "1+", "id) FOR shop IN (1))", "", 100000, .message = "deep"},
    {"SELECT 1 FROM ", "sales, ", "sales", "", 100000, .message = "deep"},
    {"", "SELECT 1 EXCEPT ", "SELECT 1", "", 100000, .message = "deep"},
    {"SELECT ", "1, ", "1", "", 100000, .message = "at most"},
    {"SELECT 1", "", "", "         ", MAX_SOURCE_BYTES / 8, .message = "longer than"},
    {"WITH t0 AS (SELECT 1)", ", t@ AS (SELECT * FROM t# UNION ALL SELECT * FROM t#)", " SELECT * FROM t40",
     "", 40, .message = "written out"},
    {"WITH t0 AS (SELECT 1 AS a)", ", t@ AS (SELECT struct(a, a AS b) AS a FROM t#)", " SELECT * FROM t60",
     "", 60, .message = "fields"},
    {"SELECT 1 AS a0", ", a# + a# AS a@", "", "", 60, .message = "written out"},
    {"SELECT ", "CASE ", "1", " WHEN 1 THEN 1 WHEN 2 THEN 2 END", 60, .message = "written out"},
    {"SELECT ", "x -> ", "x", "", 100000, .message = "nested more than"},
    {"SELECT owner:a", ".b", " FROM shops", "", 100000, .message = "steps"},
    {"SELECT 1 FROM sales GROUP BY CUBE(id", ", id + #", ")", "", 12, .message = "4096 grouping sets"},
    {"SELECT 1 FROM sales GROUP BY ROLLUP(id", ", id + #", ")", "", 64, .message = "64 keys"},
    {"SELECT 1 FROM sales GROUP BY ROLLUP(id", ", id", ")", "", 100000, .message = "1000 keys"},
    {"SELECT 1 FROM sales GROUP BY ", "GROUPING SETS (", "id", ")", 100000, .message = "nested more than"},
    {"SELECT 1 FROM shops PIVOT (max(owner) FOR shop IN (-1", ", #", "))", "", 5000, .message = "at most"},
    {"SELECT 1 FROM shops", " UNPIVOT (a FOR b IN (a))", "", "", 100000, .message = "deep"},
    {"SELECT max(grouping) FROM (SELECT grouping_id() AS grouping FROM sales GROUP BY ROLLUP(id", ", id + #",
     "))", "", 63, "[[\"9223372036854775807\"]]"},
    {"SELECT 1 AS a, ", "exists(array(a), x -> ", "x = 1", ")", MAX_LAMBDAS, "[[\"1\",\"true\"]]"},
    {"SELECT ", "exists(array(1), x -> ", "x = 1", ")", MAX_LAMBDAS + 1, .message = "lambdas may be nested"},
    {"SELECT 1 AS a, ", "nullif(a + #, ", "0", ")", 50, "[[\"1\",\"1\"]]"},
    {"SELECT 1 AS a FROM sales WHERE id = 1 AND 1 = ", "id * 2 - (", "id", ")", 100, "[[\"1\"]]"},
    {"SELECT ", "abs(", "-1", ")", MAX_NESTING - 4, "[[\"1\"]]"},
    {"SELECT ", "ln(1 + ", "-1", ")", MAX_NESTING - 4, "[[null]]"},
    {"SELECT ", "1 + ", "0", "", MAX_DEPTH - 4, "[[\"396\"]]"},
    {"", "SELECT a + 1 AS a FROM (", "SELECT 0 AS a", ")", 60, "[[\"60\"]]"},
    {"WITH t0 AS (SELECT 0 AS a)", ", t@ AS (SELECT max(a) + 1 AS a FROM t#)", " SELECT * FROM t100", "", 100,
     "[[\"100\"]]"},
    {"SELECT count(*) FROM sales WHERE ", "id = -# OR ", "id = 1", "", 3000, "[[\"1\"]]"},
    {"SELECT count(*) FROM sales WHERE id IN (", "#, ", "0)", "", 20000, "[[\"8\"]]"},
    {"SELECT count(*) FROM (", "SELECT # UNION ALL ", "SELECT 0)", "", 1000, "[[\"1001\"]]"},
};

START_TEST(a_long_query_runs_or_meets_a_limit)
{
    g_autoptr(GString) query = g_string_new(long_queries[_i].before);
    for (int turn = 0; turn < long_queries[_i].count; turn++)
        for (const char *c = long_queries[_i].open; *c; c++)
            if (*c == '#' || *c == '@')
                g_string_append_printf(query, "%d", turn + (*c == '@'));
            else
                g_string_append_c(query, *c);
    g_string_append(query, long_queries[_i].middle);
    for (int turn = 0; turn < long_queries[_i].count; turn++)
        g_string_append(query, long_queries[_i].close);

    g_autoptr(SqlFixture) fixture = sql_fixture_new();
    g_autoptr(GError) error = NULL;
    Rel *rel = sql_analyse(fixture, query->str, &error);
    if (long_queries[_i].message) {
        ck_assert_ptr_null(rel);
        assert_contains(error->message, long_queries[_i].message);
        return;
    }
    const cJSON *rows = rel ? sql_rows(fixture, rel, &error) : NULL;
    assert_no_error(error);
    g_autofree char *text = json_print(rows);
    ck_assert_str_eq(text, long_queries[_i].rows);
}
END_TEST

/* Any text gives a tree or a message, and any tree gives SQL that DuckDB can plan. */
START_TEST(damaged_queries_do_no_harm)
{
    g_autoptr(SqlFixture) fixture = sql_fixture_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    g_autofree char *text = NULL;
    ck_assert(g_file_get_contents(_i ? "tests/spark/cases/queries.sql" : "tests/spark/cases/windows.sql",
                                  &text, NULL, NULL));
    g_auto(GStrv) queries = g_strsplit(g_strchomp(text), "\n", 0);
    g_auto(GStrv) all_words = g_strsplit_set(text, " \n", 0);
    for (int turn = 0; turn < 3000; turn++) {
        g_auto(GStrv) words = g_strsplit(queries[turn % g_strv_length(queries)], " ", 0);
        char **victim = &words[g_rand_int_range(random, 0, (int)g_strv_length(words))];
        g_free(*victim);
        *victim = g_strdup(all_words[g_rand_int_range(random, 0, (int)g_strv_length(all_words))]);
        g_autofree char *query = g_strjoinv(" ", words);
        g_autoptr(GError) error = NULL;
        Rel *rel = sql_analyse(fixture, query, &error);
        ck_assert_msg(!rel != !error, "%s", query);
        if (rel && !sql_rows(fixture, rel, &error))
            ck_assert_msg(error->code == WEIR_ERROR_DATA, "%s: %s", query, error->message);
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("sql_parse", &tests);
    tcase_add_test(tests, a_statement_keeps_what_was_written);
    tcase_add_loop_test(tests, a_mistake_in_a_file_is_pointed_out, 0, G_N_ELEMENTS(file_mistakes));
    tcase_add_loop_test(tests, other_spellings_mean_the_same, 0, G_N_ELEMENTS(spellings));
    tcase_add_loop_test(tests, a_mistake_in_a_query_is_pointed_out, 0, G_N_ELEMENTS(query_mistakes));
    tcase_add_loop_test(tests, a_long_query_runs_or_meets_a_limit, 0, G_N_ELEMENTS(long_queries));
    tcase_add_loop_test(tests, damaged_queries_do_no_harm, 0, 2);
    return suite;
}
