#include "pipeline/builder.h"

#include "base/error.h"
#include "pipeline/file_source.h"
#include "pipeline/lookup.h"
#include "sql/build.h"
#include "tests/unit/runner.h"
#include "tests/unit/user_files.h"

#define MV "CREATE OR REFRESH MATERIALIZED VIEW "
#define ST "CREATE OR REFRESH STREAMING TABLE "
#define VIEW "CREATE TEMPORARY VIEW "
#define FILES "read_files('in', format => 'json', schema => 'id INT, name STRING')"

/* The catalog holds main.default.events and shop.sales.orders, each (id INT, name STRING). */
static bool find_table(void *context G_GNUC_UNUSED, const char *name, const Rel *leaf G_GNUC_UNUSED,
                       const Type **schema, void **binding, GError **error)
{
    if (g_str_equal(name, "main.default.events") || g_str_equal(name, "shop.sales.orders"))
        *schema = parse_schema(tree_new(scratch.arena), "id INT, name STRING", (Position){0}, error);
    *binding = &scratch;
    return true;
}

static GPtrArray *table_names(void *context G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    GPtrArray *names = g_ptr_array_new();
    g_ptr_array_add(names, "main.default.events");
    g_ptr_array_add(names, "shop.sales.orders");
    return names;
}

static Surroundings surroundings(void)
{
    return (Surroundings){find_table, table_names, NULL, scratch.access};
}

static cJSON *keep(cJSON *json)
{
    return arena_own(scratch.arena, json, (GDestroyNotify)cJSON_Delete);
}

static const char *printed(const cJSON *json)
{
    return arena_own(scratch.arena, json_print(json), g_free);
}

/* JSON with ' for ". */
static cJSON *spec_of(const char *text)
{
    return keep(json_parse(g_strdelimit(arena_strdup(scratch.arena, text), "'", '"'), NULL));
}

typedef struct {
    cJSON *flows;
    int error_count;
    const char *errors; /* a line break after each; paths start from data/files */
} Built;

static Built build_spec(const char *spec)
{
    cJSON *errors = keep(cJSON_CreateArray()), *message = NULL;
    cJSON *graph =
        keep(builder_build(spec_of(spec), &(BuildHooks){surroundings()}, keep(cJSON_CreateObject()), errors));
    g_autoptr(GString) text = g_string_new(NULL);
    cJSON_ArrayForEach (message, errors)
        g_string_append_printf(text, "%s\n", message->valuestring);
    g_string_replace(text, arena_printf(scratch.arena, "%s/", scratch_path(".")), "", 0);
    ck_assert(!graph == (text->len > 0));
    return (Built){json_get(graph, "flows"), cJSON_GetArraySize(errors),
                   arena_strdup(scratch.arena, text->str)};
}

static Built build(const char *sql)
{
    scratch_write("p/a.sql", sql);
    return build_spec("{'root_path':'p'}");
}

static cJSON *last_flow(Built built)
{
    ck_assert_str_eq(built.errors, "");
    return built.flows->child->prev;
}

static const char *flow_names(Built built)
{
    ck_assert_str_eq(built.errors, "");
    g_autoptr(GString) names = g_string_new(NULL);
    const cJSON *flow = NULL;
    cJSON_ArrayForEach (flow, built.flows)
        g_string_append_printf(names, "%s%s", names->len ? " " : "", json_string(flow, "name"));
    return arena_strdup(scratch.arena, names->str);
}

static const Flow *load(const cJSON *json)
{
    g_autoptr(GError) error = NULL;
    Surroundings around = surroundings();
    const Flow *flow =
        flow_load(tree_new(scratch.arena), keep(json_parse(printed(json), NULL)), &around, &error);
    assert_no_error(error);
    return flow;
}

static void check_one_error(Built built, const char *input, const char *expected)
{
    ck_assert_msg(built.error_count == 1 && strstr(built.errors, expected), "%s: expected %s, got %s", input,
                  expected, built.errors);
}

START_TEST(flows_follow_their_inputs)
{
    scratch_write("p/deep/b.SQL",
                  "\xEF\xBB\xBF" ST "Raw COMMENT 'as it came' AS\r\nSELECT * FROM STREAM " FILES ";\r\n");
    scratch_write("p/.old/c.sql", "not SQL");
    scratch_write("p/notes.md", "not SQL");
    Built built = build(MV "gold.top AS SELECT v.id FROM v JOIN shop.sales.orders o ON v.id = o.id;\n" VIEW
                           "v AS SELECT * FROM LIVE.RAW UNION ALL SELECT * FROM main.default.raw");
    ck_assert_str_eq(flow_names(built), "raw gold.top");
    const cJSON *raw = built.flows->child, *top = raw->next;
    ck_assert_str_eq(json_string(raw, "type"), "STREAMING_TABLE");
    ck_assert_str_eq(json_string(raw, "comment"), "as it came");
    ck_assert_str_eq(json_string(top, "type"), "MATERIALIZED_VIEW");
    ck_assert_str_eq(json_string(top, "table"), "main.gold.top");
    ck_assert_str_eq(printed(json_get(top, "inputs")), "[\"main.default.raw\",\"shop.sales.orders\"]");
    ck_assert(json_bool(raw, "always_runs") && !json_bool(top, "always_runs"));
}
END_TEST

START_TEST(a_volatile_function_makes_a_flow_run_always)
{
    ck_assert(json_bool(last_flow(build(MV "t AS SELECT (SELECT current_date()) AS d")), "always_runs"));
    ck_assert(
        json_bool(last_flow(build(MV "t (CONSTRAINT c EXPECT (current_date() IS NULL)) AS SELECT 1 AS a")),
                  "always_runs"));
}
END_TEST

START_TEST(libraries_and_settings_are_honoured)
{
    scratch_write("p/a.sql", MV "${name} AS SELECT * FROM orders");
    scratch_write("p/book.sql", "-- Databricks notebook source\n" MV
                                "b AS SELECT 1 AS x\n-- COMMAND ----------\n" MV "c AS SELECT * FROM b");
    scratch_write("q/x/d.sql", MV "d AS SELECT 1 AS x");
    scratch_write("p/unnamed.sql", "not SQL");
    Built built = build_spec(
        "{'root_path':'p','catalog':'Shop','target':'sales','libraries':[{'glob':{'include':'q/**'}},"
        "{'notebook':{'path':'p/book'}},{'file':{'path':'p/a.sql'}},{'glob':{'include':'p/a*'}}],"
        "'configuration':{'name':'a','weir.sliceRows':'1','spark.sql.shuffle.partitions':'8','spark.sql."
        "session."
        "timeZone':'UTC'}}");
    ck_assert_str_eq(flow_names(built), "a b c d");
    const Flow *flow = load(built.flows->child);
    ck_assert_str_eq(flow->table, "shop.sales.a");
    ck_assert_str_eq(printed(flow->configuration),
                     "{\"weir.sliceRows\":\"1\",\"spark.sql.session.timeZone\":\"UTC\"}");
}
END_TEST

START_TEST(bad_specs_are_refused)
{
    scratch_write("p/a.sql", MV "a AS SELECT 1 AS x");
    scratch_write("p/b.py", "");
    scratch_write("empty/a.sql", "-- nothing");
    scratch_write_bytes("wide/a.sql", "\xFF\xFE-\0-\0", 6);
    static const char *const cases[][2] = {
        {"{}", "has no SQL"},
        {"{'root_path':'nowhere'}", "no .sql file at nowhere"},
        {"{'root_path':'empty'}", "defines no streaming table"},
        {"{'root_path':'wide'}", "UTF-16"},
        {"{'root_path':'../..'}", "--allow-path"},
        {"{'libraries':[{'file':{'path':'p/b.py'}}]}", "p/b.py is not a .sql file"},
        {"{'libraries':[{'glob':{'include':'p/**'}}]}", "p/b.py is not a .sql file"},
        {"{'libraries':[{'file':{'path':'../token'}}]}", "data folder"},
        {"{'libraries':[{'jar':'x.jar'}]}", "x.jar"},
        {"{'root_path':'p','schema':'a','target':'b'}", "not both"},
        {"{'root_path':'p','catalog':'..'}", "cannot name a catalog"},
        {"{'root_path':'p','configuration':{'a':1}}", "must be a string"},
        {"{'root_path':'p','configuration':{'spark.sql.session.timeZone':'Europe/Paris '}}", "no time zone"},
        {"{'root_path':'p','configuration':{'spark.sql.ansi.enabled':'false'}}", "only true"},
        {"{'root_path':'p','configuration':{'spark.sql.legacy.sizeOfNull':'true'}}", "sizeOfNull"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check_one_error(build_spec(cases[i][0]), cases[i][0], cases[i][1]);
}
END_TEST

START_TEST(python_pipeline_code_beside_the_sql_is_refused)
{
    static const char *const code[] = {
        "import dlt",
        "\xEF\xBB\xBFimport os, dlt as d\r\n",
        "# \xFF\ntry:\n    from dlt import table\n",
        "from pyspark import pipelines as dp",
        "from pyspark import (\n    sql,\n    pipelines,\n)",
        "import pyspark.pipelines",
        "from pyspark.pipelines import table",
    };
    scratch_write("p/empty.py", "");
    scratch_write("p/deep/b.sql", MV "b AS SELECT 1 AS x");
    scratch_write("p/tool.py", "# import dlt\nimport dlt_helpers\nfrom pyspark import sql\npipelines = 1\n");
    ck_assert_str_eq(flow_names(build(MV "a AS SELECT 1 AS x")), "a b");
    for (size_t i = 0; i < G_N_ELEMENTS(code); i++) {
        scratch_write("p/deep/gold.py", code[i]);
        Built built = build_spec("{'root_path':'p'}");
        check_one_error(built, code[i], "p/deep/gold.py is Python pipeline code");
        assert_contains(built.errors, "p/**/*.sql");
    }
    ck_assert_str_eq(flow_names(build_spec("{'libraries':[{'glob':{'include':'p/**/*.sql'}}]}")), "a b");
}
END_TEST

START_TEST(spelling_and_layout_leave_the_definition_alone)
{
    static const char *const heads[] = {
        "CREATE OR REPLACE LIVE TABLE t USING DELTA PARTITIONED BY (ID)",
        MV "t CLUSTER BY (id, s.name)",
        MV "t CLUSTER BY AUTO",
    };
    const char *query = " AS SELECT id, struct(name) AS s FROM events";
    const cJSON *plain = last_flow(build(arena_printf(scratch.arena, MV "t%s", query)));
    for (size_t i = 0; i < G_N_ELEMENTS(heads); i++) {
        const cJSON *flow = last_flow(build(arena_printf(scratch.arena, "%s%s", heads[i], query)));
        ck_assert_str_eq(load(flow)->fingerprint, json_string(plain, "fingerprint"));
    }
}
END_TEST

#define READ(arguments) MV "t AS SELECT * FROM read_files(" arguments ")"
#define READ_CSV(options) READ("'in', format => 'csv', schema => 'a INT', " options)

START_TEST(bad_definitions_are_refused_with_a_caret)
{
    static const char *const cases[][2] = {
        {MV "t AS SELECT 1 AS a;\n" MV "Main.Default.T AS SELECT 2 AS a",
         "`t` is already defined at p/a.sql:1"},
        {MV "`a/b` AS SELECT 1 AS a", "cannot name a table"},
        {MV "t AS SELECT * FROM `..`.x", "cannot name a schema"},
        {VIEW "s.v AS SELECT 1 AS a", "no catalog or schema"},
        {MV "t AS SELECT * FROM t", "t -> t"},
        {MV "a AS SELECT * FROM b;" VIEW "b AS SELECT * FROM c;" MV "c AS SELECT * FROM a",
         "c -> a -> b -> c"},
        {MV "t AS\nSELECT * FROM evnets", "p/a.sql:2:15: unknown table `evnets`; did you mean events?"},
        {MV "t AS SELECT nope FROM events", "nope"},
        {MV "t PARTITIONED BY (id, day) AS SELECT * FROM events", "no column `day` to partition"},
        {MV "t (a, b) CLUSTER BY (id) AS SELECT * FROM events", "no column `id`"},
        {MV "t CLUSTER BY (id.part) AS SELECT * FROM events", "no field `part`"},
        {MV "t AS SELECT ${x}", "${x}"},
        {ST "t AS SELECT * FROM events", "reads no stream"},
        {MV "t AS SELECT * FROM STREAM(events)", "cannot read a stream"},
        {MV "m AS SELECT 1 AS a;" ST "t AS SELECT * FROM STREAM(m)", "is a materialized view"},
        {VIEW "v AS SELECT * FROM STREAM(events);" ST "t AS SELECT * FROM v", "read it as STREAM(v)"},
        {VIEW "v AS SELECT * FROM events;" ST "t AS SELECT * FROM STREAM(v)", "`v` reads no stream"},
        {VIEW "v (CONSTRAINT c EXPECT (id > 0)) AS SELECT * FROM events;" ST "t AS SELECT * FROM STREAM(v)",
         "`v` reads no stream"},
        {ST "t AS SELECT a.id FROM events a LEFT JOIN STREAM(events) b ON a.id = b.id",
         "left side of a LEFT"},
        {ST "t AS SELECT a.id FROM STREAM(events) a RIGHT JOIN events b ON a.id = b.id",
         "right side of a RIGHT"},
        {ST "t AS SELECT a.id FROM STREAM(events) a FULL JOIN events b ON a.id = b.id", "FULL JOIN"},
        {ST "t AS SELECT a.id FROM events a LEFT ANTI JOIN STREAM(events) b ON a.id = b.id", "SEMI or ANTI"},
        {ST "t AS SELECT a.id FROM STREAM(events) a JOIN STREAM(events) b ON a.id = b.id", "two streams"},
        {ST "t AS WITH s AS (SELECT * FROM STREAM(events)) SELECT a.id FROM s a, s b", "two streams"},
        {ST "t AS SELECT row_number() OVER (ORDER BY id) AS n FROM STREAM(events)", "window function"},
        {ST "t AS SELECT * FROM STREAM(events) LIMIT 5", "LIMIT"},
        {ST "t AS SELECT * FROM STREAM(events) EXCEPT SELECT * FROM events", "EXCEPT"},
        {ST "t AS SELECT * FROM STREAM(events) UNION ALL SELECT * FROM events", "batch query"},
        {ST "t AS SELECT * FROM events WHERE id IN (SELECT id FROM STREAM(events))", "subquery"},
        {MV "t AS SELECT * FROM events VERSION AS OF 1", "AS OF"},
        {MV "t AS SELECT id, name AS ID FROM events", "two columns are named `ID`"},
        {MV "t AS SELECT NULL AS a", "VOID"},
        {MV "t AS SELECT array(NULL) AS a", "VOID"},
        {MV "t AS SELECT INTERVAL 1 DAY AS a", "interval"},
        {MV "t (a) AS SELECT * FROM events", "names 1 columns, but the query gives 2"},
        {MV "t (id INT) AS SELECT * FROM events", "`name`, which the list lacks"},
        {ST "t (id INT); APPLY CHANGES INTO t FROM STREAM(events) KEYS (id) SEQUENCE BY id COLUMNS id STORED "
            "AS SCD TYPE 2",
         "SCD TYPE 2 adds"},
        {MV "t AS SELECT name.first FROM events", "a STRING has no field `first`"},
        {"SELECT * FROM events", "a query by itself defines nothing"},
        {MV "t (id INT, more INT) AS SELECT id FROM events", "no column `more`"},
        {MV "t (name INT) AS SELECT name FROM events", "STRING"},
        {MV "t (CONSTRAINT c EXPECT (name = '')) AS SELECT id FROM events", "name"},
        {READ_CSV("schemaHints => 'a BIGINT'"), "only without a schema"},
        {READ_CSV("schemaEvolutionMode => 'addNewColumns'"), "cannot change a given schema"},
        {READ_CSV("encoding => 'klingon'"), "must be an encoding"},
        {READ_CSV("`cloudFiles.cleanSource` => 'DELETE'"), "cleanSource is not supported"},
        {READ("'in', format => 'avro'"), "'avro' is not supported"},
        {READ("'s3://b/in', format => 'csv'"), "a path on this machine"},
        {READ("'../../token', format => 'csv'"), "data folder"},
        {READ("'in', format => 'json', schema => 'a INT', header => true"),
         "header is not supported for JSON"},
        {READ("'in', format => 'csv', schema => 'a ARRAY<INT>'"), "CSV cannot hold"},
        {READ("'in', format => 'json', schema => 'a MAP<INT, INT>'"), "must be STRING"},
        {READ_CSV("haeder => true"), "did you mean header?"},
        {READ_CSV("header => 'yes'"), "true or false"},
        {READ_CSV("sep => ';', delimiter => ','"), "given twice"},
        {READ_CSV("mode => 'LAX'"), "only PERMISSIVE, DROPMALFORMED, FAILFAST"},
        {READ_CSV("maxFilesPerTrigger => 1"), "only to STREAM"},
        {READ_CSV("sep => upper(';')"), "must be a string"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Built built = build(cases[i][0]);
        check_one_error(built, cases[i][0], cases[i][1]);
        ck_assert_msg(g_str_has_prefix(built.errors, "p/a.sql:") && g_str_has_suffix(built.errors, "^\n"),
                      "%s", built.errors);
    }
}
END_TEST

START_TEST(streams_may_be_aggregated_joined_and_united)
{
    static const char *const queries[] = {
        "SELECT name, count(*) AS n FROM STREAM(events) GROUP BY name",
        "SELECT DISTINCT * FROM STREAM(events)",
        "SELECT a.id FROM events a RIGHT JOIN STREAM(events) b ON a.id = b.id",
        "SELECT a.id FROM STREAM(events) a LEFT JOIN (SELECT * FROM events LIMIT 1) b ON a.id = b.id",
        "SELECT * FROM STREAM(events) UNION ALL SELECT * FROM STREAM shop.sales.orders",
        "SELECT * FROM STREAM(events) WHERE id IN (SELECT id FROM events)",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++)
        ck_assert(load(last_flow(build(arena_printf(scratch.arena, ST "t AS %s", queries[i]))))->streaming);
}
END_TEST

START_TEST(all_errors_come_at_once_and_none_follows_from_another)
{
    scratch_write("p/b.sql", MV "unparsed AS SELEKT 1");
    Built built =
        build(MV "after_bad AS SELECT x FROM bad;\n" MV "bad AS SELECT nope FROM events;\n" MV
                 "after_unparsed AS SELECT * FROM unparsed;\n" MV "lost AS SELECT * FROM nowhere;\n" VIEW
                 "v AS SELECT nada FROM events;\n" MV "after_view AS SELECT * FROM v;\n" MV
                 "ring AS SELECT * FROM ring;\n" MV "after_ring AS SELECT * FROM ring");
    ck_assert_msg(built.error_count == 5 &&
                      g_regex_match_simple("b.sql:1:.*a.sql:2:.*a.sql:4:.*a.sql:5:.*a.sql:7:", built.errors,
                                           G_REGEX_DOTALL, 0),
                  "%s", built.errors);
}
END_TEST

START_TEST(a_flow_loads_without_its_source_files)
{
    const cJSON *json =
        last_flow(build(VIEW "events (n, who) AS SELECT * FROM STREAM(main.default.events);\n\n" ST
                             "t (who STRING COMMENT 'c', N BIGINT NOT NULL, later DATE,\n"
                             "  CONSTRAINT small EXPECT (n < 9) ON VIOLATION DROP ROW)\n"
                             "TBLPROPERTIES ('k' = 'v') AS SELECT * FROM STREAM(events)"));
    ck_assert(fs_remove_tree(scratch_path("p"), NULL));
    const Flow *flow = load(json);
    ck_assert_str_eq(type_name(scratch.arena, flow->schema), "STRUCT<who: STRING, N: BIGINT, later: DATE>");
    ck_assert_str_eq(printed(keep(type_to_json(flow->schema))), printed(json_get(json, "schema")));
    ck_assert_str_eq(((Field *)flow->schema->fields->pdata[0])->comment, "c");
    ck_assert_str_eq(flow->fingerprint, json_string(json, "fingerprint"));
    ck_assert_int_eq(position_line(flow->position), 3);
    ck_assert_int_eq(flow->properties->len, 1);
    ck_assert_str_eq(
        printed(json_get(json, "expectations")),
        printed(spec_of("[{'name':'small','condition':'n < 9','action':'DROP_ROW'},"
                        "{'name':'N NOT NULL','condition':'N IS NOT NULL','action':'FAIL_UPDATE'}]")));
}
END_TEST

START_TEST(read_files_binds_its_options)
{
    const Rel *rel =
        load(last_flow(build(
                 ST "t AS SELECT * FROM STREAM read_files('../in/*', FORMAT => 'CSV', schema => 'a INT',"
                    " maxFilesPerTrigger => 3, maxBytesPerTrigger => '2g')")))
            ->query;
    while (rel->input)
        rel = rel->input;
    const FileSource *source = rel->binding;
    ck_assert_str_eq(source->path, scratch_path("in/*"));
    ck_assert_int_eq(source->max_files_per_slice, 3);
    ck_assert_int_eq(source->max_bytes_per_slice, INT64_C(2) << 30);
}
END_TEST

START_TEST(the_fingerprint_follows_what_decides_the_rows)
{
    const char *base = VIEW "v AS SELECT id FROM events WHERE name = 'a b';\n" MV
                            "t (id INT, CONSTRAINT c EXPECT (id > 0)) AS SELECT id FROM v";
    static const struct {
        const char *from, *to;
        bool changes;
    } edits[] = {
        {"SELECT ", "SELECT /* x */\n  -- y\n", false},
        {"id > 0", "id>0", false},
        {VIEW, "\n" VIEW "unused AS SELECT 1 AS a;\n" VIEW, false},
        {"0)) AS", "0)) COMMENT 'AS' TBLPROPERTIES (a = 'b') AS", false},
        {"id INT", "id INT COMMENT 'x'", false},
        {"'a b'", "'a  b'", true},
        {"FROM v", "FROM v WHERE id = 1", true},
        {"id INT", "id BIGINT", true},
        {"id INT", "id INT NOT NULL", true},
        {"id > 0", "id > 1", true},
        {"0))", "0) ON VIOLATION DROP ROW)", true},
    };
    const char *original = json_string(last_flow(build(base)), "fingerprint");
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(GString) sql = g_string_new(base);
        ck_assert(g_string_replace(sql, edits[i].from, edits[i].to, 0));
        bool changed = !g_str_equal(json_string(last_flow(build(sql->str)), "fingerprint"), original);
        ck_assert_msg(changed == edits[i].changes, "%s", sql->str);
    }
}
END_TEST

static const char *stamp(const char *spec)
{
    cJSON *reply = keep(cJSON_CreateObject());
    keep(builder_build(spec_of(spec), &(BuildHooks){surroundings()}, reply, keep(cJSON_CreateArray())));
    return json_string(reply, "stamp");
}

START_TEST(the_stamp_follows_the_spec_and_the_files)
{
    ck_assert_ptr_null(stamp("{'root_path':'p'}"));
    scratch_write("p/a.sql", MV "v AS SELECT 1 AS a");
    const char *first = stamp("{'root_path':'p'}");
    ck_assert_str_ne(stamp("{'root_path':'p','schema':'s'}"), first);
    scratch_write("p/a.sql", MV "v AS SELECT 2 AS a");
    ck_assert_str_ne(stamp("{'root_path':'p'}"), first);
    scratch_write("p/a.sql", MV "v AS SELECT 1 AS a");
    ck_assert_str_eq(stamp("{'root_path':'p'}"), first);
    scratch_write("p/b.sql", "");
    ck_assert_str_ne(stamp("{'root_path':'p'}"), first);
}
END_TEST

/* Datasets d<count> down to d1, each of which reads the next, and then d0. */
static Built build_chain(const char *kind, const char *query, int count)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    for (int i = count; i > 0; i--) {
        g_string_append_printf(sql, "%s d%d AS ", kind, i);
        g_string_append_printf(sql, query, i - 1, i - 1);
    }
    return build(g_string_append(sql, MV "d0 AS SELECT 1 AS a")->str);
}

START_TEST(graphs_may_be_deep_but_views_have_limits)
{
    ck_assert_str_eq(json_string(last_flow(build_chain(MV, "SELECT * FROM d%d;", 20000)), "name"), "d20000");
    check_one_error(build_chain(VIEW, "SELECT * FROM d%d;", 1000), "deep views", "64 deep");
    check_one_error(build_chain(VIEW, "SELECT * FROM d%d UNION ALL SELECT * FROM d%d;", 60), "doubling views",
                    "2000 times");
    assert_contains(build_chain(MV, "SELECT * FROM e%d;", 300).errors, "too many errors: 101 more");
}
END_TEST

static Rel *load_query(const char *text, const char *catalog, const char *schema, GError **error)
{
    Tree *tree = tree_new(scratch.arena);
    Surroundings around = surroundings();
    Defaults defaults;
    ck_assert(defaults_init(scratch.arena, catalog, schema, &defaults, NULL));
    const Rel *query = parse_query(tree, source_of_query(scratch.arena, text, NULL, NULL), NULL);
    ck_assert_ptr_nonnull(query);
    return lookup_query(lookup_new(tree, datasets_new(scratch.arena, defaults, NULL), &around, false), query,
                        error);
}

START_TEST(queries_only_read_tables)
{
    ck_assert_ptr_nonnull(load_query("SELECT * FROM orders VERSION AS OF 1;", "shop", "sales", NULL));
    static const char *const refused[] = {"SELECT * FROM " FILES, "SELECT * FROM STREAM(events)"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        g_autoptr(GError) error = NULL;
        ck_assert_ptr_null(load_query(refused[i], NULL, NULL, &error));
        assert_contains(error->message, "only a pipeline");
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("builder", &tests);
    tcase_add_checked_fixture(tests, scratch_set_up, scratch_tear_down);
    tcase_add_test(tests, flows_follow_their_inputs);
    tcase_add_test(tests, a_volatile_function_makes_a_flow_run_always);
    tcase_add_test(tests, libraries_and_settings_are_honoured);
    tcase_add_test(tests, bad_specs_are_refused);
    tcase_add_test(tests, python_pipeline_code_beside_the_sql_is_refused);
    tcase_add_test(tests, spelling_and_layout_leave_the_definition_alone);
    tcase_add_test(tests, bad_definitions_are_refused_with_a_caret);
    tcase_add_test(tests, streams_may_be_aggregated_joined_and_united);
    tcase_add_test(tests, all_errors_come_at_once_and_none_follows_from_another);
    tcase_add_test(tests, a_flow_loads_without_its_source_files);
    tcase_add_test(tests, read_files_binds_its_options);
    tcase_add_test(tests, the_fingerprint_follows_what_decides_the_rows);
    tcase_add_test(tests, the_stamp_follows_the_spec_and_the_files);
    tcase_add_test(tests, graphs_may_be_deep_but_views_have_limits);
    tcase_add_test(tests, queries_only_read_tables);
    return suite;
}
