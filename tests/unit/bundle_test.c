/* The builder on specs and on threads. CI also runs this under ThreadSanitizer. */
#include <pthread.h>

#include "base/crew.h"
#include "pipeline/build_report.h"
#include "pipeline/builder.h"
#include "pipeline/spec/read.h"
#include "plan/plan.h"
#include "sql/build.h"
#include "tests/unit/runner.h"
#include "tests/unit/user_files.h"

#define SPEC "version: 1\ndatasets:\n"
#define VIEW SPEC "  - name: v\n    type: materialized_view\n"
#define ONE "    query: SELECT 1 AS a\n"
#define EVENTS "    source: {table: events}\n"

/* Not safe for threads, as the real catalog is not. It holds main.default.events. */
static bool find_table(void *context G_GNUC_UNUSED, const char *name, const Rel *leaf G_GNUC_UNUSED,
                       const Type **schema, void **binding G_GNUC_UNUSED, GError **error)
{
    if (g_str_equal(name, "main.default.events"))
        *schema =
            parse_schema(tree_new(scratch.arena), "id INT, name STRING, at TIMESTAMP", (Position){0}, error);
    return true;
}

static GPtrArray *table_names(void *context G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    GPtrArray *names = g_ptr_array_new();
    g_ptr_array_add(names, arena_strdup(scratch.arena, "main.default.events"));
    return names;
}

static cJSON *keep(cJSON *json)
{
    return arena_own(scratch.arena, json, (GDestroyNotify)cJSON_Delete);
}

static const char *printed(const cJSON *json)
{
    return json ? arena_own(scratch.arena, json_print(json), g_free) : "";
}

static bool plan(void *context G_GNUC_UNUSED, Tree *tree, const Flow *flow, cJSON *json,
                 GError **error G_GNUC_UNUSED)
{
    if (!flow->streaming)
        json_add_int(json, "stages", list_length(plan_flow(tree, flow)->stages));
    return true;
}

typedef struct {
    cJSON *graph, *report, *specs;
    int error_count;
    const char *errors; /* a line break after each; paths start from the bundle's dataflows */
} Built;

static Built build_bundle(void)
{
    cJSON *reply = keep(cJSON_CreateObject());
    cJSON *errors = keep(cJSON_CreateArray()), *message = NULL;
    const cJSON *spec =
        keep(json_parse("{\"root_path\": \"p\", \"configuration\": {\"who\": \"it's\"}}", NULL));
    BuildHooks hooks = {{.find_table = find_table, .table_names = table_names, .access = scratch.access},
                        .review = plan,
                        .print_specs = true};
    cJSON *graph = keep(builder_build(spec, &hooks, reply, errors));
    Built built = {graph, json_get(reply, "build"), json_get(reply, "specs")};
    g_autoptr(GString) text = g_string_new(NULL);
    cJSON_ArrayForEach (message, errors)
        g_string_append_printf(text, "%s\n", message->valuestring);
    g_string_replace(text, arena_printf(scratch.arena, "%s/", scratch_path("p/dataflows")), "", 0);
    built.error_count = cJSON_GetArraySize(errors);
    built.errors = arena_strdup(scratch.arena, text->str);
    return built;
}

static Built build(const char *yaml)
{
    scratch_write("p/dataflows/a.yaml", yaml);
    return build_bundle();
}

static const cJSON *last_flow(Built built)
{
    ck_assert_str_eq(built.errors, "");
    return json_get(built.graph, "flows")->child->prev;
}

/* The document as JSON, or else the first complaint. */
static const char *read_as(const char *path, const char *text)
{
    Problems problems = {scratch.arena, path};
    const Value *value = read_document(text, &problems);
    return value ? printed(keep(value_to_json(value))) : problems.messages->pdata[0];
}

START_TEST(files_are_read_as_editors_save_them)
{
    static const char *const cases[][3] = {
        {"a.yaml",
         "\xEF\xBB\xBF"
         "a: no\r\nb: 2024-01-31\r\nc: |\r\n  x\r\n  y\r\n",
         "{\"a\":\"no\",\"b\":\"2024-01-31\",\"c\":\"x\\ny\\n\"}"},
        {"a.yml", "---\n[1.10, 007, 12, True, ~, !!str 1, 1:30]\n---\n",
         "[\"1.10\",\"007\",12,true,null,\"1\",\"1:30\"]"},
        {"a.yaml", "a: &a {x: 1, y: 1}\nb: {<<: [*a, {x: 3, z: 3}], y: 2}",
         "\"b\":{\"y\":2,\"x\":1,\"z\":3}"},
        {"a.JSON", "\xEF\xBB\xBF{\r\n\t\"a\"\n: [\"\\ud83d\\ude00\\/\", -1.5, null]}",
         "{\"a\":[\"😀/\",-1.5,null]}"},
        {"a.yaml", "a: 1\nb:\n  c: 1\n  c: 2", "a.yaml:4: b.c: this key is given twice, first on line 3"},
        {"a.json", "{\"a\": 1,\n\"a\": 2}", "a.json:2: a: this key is given twice"},
        {"a.json", "{\"a\": 1,\n}", "a.json:1: JSON takes no comma before '}'"},
        {"a.json", "{\n// note\n}", "JSON has no comments"},
        {"a.json", "{\"a\": \"C:\\data\"}", "write \\\\ for a backslash"},
        {"a.json", "{} {}", "expected the end of the file"},
        {"a.yaml", "a:\n\tb: 1", "indent with spaces"},
        {"a.yaml", "a: 1\nb: caf\xE9", "a.yaml:2: the text is not valid UTF-8"},
        {"a.yaml", "a: &a [*a]", "*a names no anchor"},
        {"a.yaml", "a: !include b.yaml", "the tag !include is not supported"},
        {"a.yaml", "a: \"\\0\"", "cannot hold a NUL"},
        {"a.yaml", "# nothing\n", "the file is empty"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(read_as(cases[i][0], cases[i][1]), cases[i][2]);
}
END_TEST

START_TEST(depth_and_expansion_have_limits)
{
    g_autofree char *deep = g_strnfill(100000, '['), *large = g_strnfill(100000, 'x');
    assert_contains(read_as("a.yaml", deep), "more than 64 levels deep");
    assert_contains(read_as("a.json", deep), "more than 64 levels deep");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "a0: &a0 %s\n", large);
    for (int i = 1; i < 40; i++)
        g_string_append_printf(text, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    assert_contains(read_as("a.yaml", text->str), "with its aliases written out");

    g_string_printf(text, VIEW ONE "    comment: %s\nfor_each: [{}", large);
    for (int i = 0; i < 2000; i++)
        g_string_append(text, ", {}");
    assert_contains(build(g_string_append(text, "]")->str).errors, "take more than 128 MiB");
}
END_TEST

START_TEST(errors_name_the_line_and_the_key)
{
    static const char *const cases[][2] = {
        {VIEW ONE "    coment: x", "a.yaml:6: datasets[0].coment: unknown key; did you mean comment?"},
        {SPEC "  - {name: v, type: materialised_view, query: x}", "did you mean materialized_view?"},
        {VIEW ONE "    private: yes", "datasets[0].private: expected true or false, found 'yes'"},
        {VIEW ONE "    comment: 2024", "expected text, found the number 2024; put it in quotes"},
        {VIEW ONE EVENTS, "a.yaml:3: datasets[0]: give query or source, not both"},
        {VIEW, "a.yaml:3: datasets[0]: give either query or source"},
        {VIEW ONE "    where: a > 0", "datasets[0].where: this needs the key source beside it"},
        {SPEC "  - {type: view, query: x}", "datasets[0]: the key name is missing"},
        {"datasets: []", "a.yaml:1: expected a version"},
        {"version: 1", "declares no datasets and no flows"},
        {"version: 2", "no mapping in version_mappings/ leads from version 2"},
        {VIEW "    query: |\n      SELECT id,\n        nmae\n      FROM events",
         "a.yaml:7: datasets[0].query: there is no column"},
        {VIEW "    source: {table: evnts}",
         "a.yaml:5: datasets[0].source.table: unknown table `evnts`; did you"},
        {VIEW EVENTS "    select: [id, nmae AS n]", "a.yaml:6: datasets[0].select[1]: there is no column"},
        {VIEW ONE "    columns: [{name: a, type: INTT}]", "a.yaml:6: datasets[0].columns[0].type: "},
        {VIEW "    query: >\n      SELECT id -- the key\n      FROM events", "start the text with |"},
        {VIEW ONE "    comment: ${whom}", "datasets[0].comment: ${whom} is not set"},
        {VIEW ONE "    comment: ${each.nme}\nfor_each: [{name: x}]",
         "comment with for_each[0]: ${each.nme} is set"},
        /* SQL stays within its key. */
        {VIEW "    query: SELECT 1 AS a; CREATE VIEW w AS SELECT 1", "expected one query"},
        {VIEW ONE "    expectations: [{name: e, condition: 'a > 0) ON VIOLATION DROP ROW, CONSTRAINT f "
                  "EXPECT (true'}]",
         "condition: this closes a bracket that it did not open"},
        {VIEW EVENTS "    where: id > 0 /*", "this comment is never closed"},
        {VIEW EVENTS "    where: true GROUP BY ALL", "a.yaml:6: datasets[0].where: expected ')'"},
        {VIEW EVENTS "    select: ['* FROM events UNION SELECT *']", "a.yaml:6: datasets[0].select[0]: "},
        {VIEW ONE "    columns: [{name: a, type: 'INT, b INT'}]", "columns[0].type: expected the end"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Built built = build(cases[i][0]);
        ck_assert_msg(built.error_count == 1 && strstr(built.errors, cases[i][1]), "%s\ngave %s", cases[i][0],
                      built.errors);
    }
}
END_TEST

START_TEST(text_stays_text)
{
    const cJSON *flow =
        last_flow(build(VIEW "    comment: ${who} \\' TBLPROPERTIES (a = b) --\n"
                             "    query: SELECT :who AS a; -- done\n"
                             "    expectations: [{name: 'x` EXPECT', condition: a > '' -- why}]"));
    ck_assert_str_eq(json_string(flow, "comment"), "it's \\' TBLPROPERTIES (a = b) --");
    ck_assert_str_eq(json_string(json_get(flow, "expectations")->child, "name"), "x` EXPECT");
}
END_TEST

START_TEST(all_errors_come_at_once_and_none_follows_from_another)
{
    scratch_write("p/dataflows/b.json",
                  "{\"version\": 1, \"datasets\": [{\"name\": \"b\", \"type\": \"view\", "
                  "\"query\": \"SELECT * FROM v\"}, {\"name\": \"c\", \"type\": 1}]}");
    Built built = build(VIEW ONE "    colums: []\n  - {name: w, type: view, query: SELECT x FROM events}");
    ck_assert_msg(
        built.error_count == 3 &&
            g_pattern_match_simple("a.yaml:6: *\nb.json:1: datasets[1].type*\na.yaml:7: *", built.errors),
        "%s", built.errors);
}
END_TEST

START_TEST(templates_keep_the_types_of_whole_values)
{
    Built built = build("version: 1\ndefaults: {keys: [id], note: null}\n"
                        "for_each: [{n: 1}, {n: 2, keys: [id, name], note: '${who}'}]\ndatasets:\n"
                        "  - name: v${each.n}\n    type: materialized_view\n    comment: ${each.note}\n"
                        "    cluster_by: ${each.keys}\n    query: SELECT ${each.keys} FROM events\n");
    ck_assert_str_eq(built.errors, "");
    assert_contains(printed(built.specs->child),
                    "\"v1\",\"type\":\"materialized_view\",\"cluster_by\":[\"id\"],");
    assert_contains(printed(built.specs->child->next),
                    "\"comment\":\"it's\",\"cluster_by\":[\"id\",\"name\"],\"query\":\"SELECT id, name FROM");
}
END_TEST

START_TEST(version_mappings_are_chained)
{
    static const char old[] = "version: old\ntable: {title: v, from: events, owner: me}";
    scratch_write("p/version_mappings/a.yaml", "from: 0.9\nto: 1\nsteps:\n"
                                               "  - {default: datasets.*.type, value: materialized_view}\n"
                                               "  - {move: datasets.*.from, to: datasets.*.source.table}\n");
    scratch_write("p/version_mappings/b.yaml",
                  "from: old\nto: 0.9\nsteps:\n  - {rename: table.title, to: name}\n"
                  "  - {drop: table.owner}\n  - {move: table, to: datasets.0}\n");
    Built built = build(old);
    ck_assert_str_eq(json_string(last_flow(built), "name"), "v");
    ck_assert_str_eq(printed(json_get(built.specs->child, "spec")),
                     "{\"version\":1,\"datasets\":[{\"name\":\"v\",\"type\":\"materialized_view\","
                     "\"source\":{\"table\":\"events\"}}]}");
    assert_contains(build("version: old\ntable:\n  title: v\n  from: evnts").errors,
                    "a.yaml:4: datasets[0].source.table: unknown table");
    assert_contains(build("version: old\ntable: {title: v, name: w}").errors, "would put another value here");

    static const char *const unfit[][2] = {
        {"{from: old, to: 1, steps: []}", "version old is mapped already"},
        {"{from: x, to: y, steps: []}\n---\n{from: y, to: x, steps: []}", "back to itself"},
        {"{from: x, to: 1, steps: [{move: a.*.b, to: c}]}", "the same up to the last *"},
        {"{from: x, to: 1, steps: [{rename: a}]}", "needs the key to"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(unfit); i++) {
        scratch_write("p/version_mappings/c.yaml", unfit[i][0]);
        built = build(old);
        ck_assert_msg(built.error_count == 1 && strstr(built.errors, unfit[i][1]), "%s", built.errors);
    }
}
END_TEST

START_TEST(the_global_configuration_is_checked)
{
    ck_assert_int_eq(build_default_workers(8), 7);
    ck_assert_int_eq(build_default_workers(1), 1);
    ck_assert_int_eq(build_default_workers(0), 1);
    scratch_write("p/src/config/default/global.yaml",
                  "override_max_workers: 0\nspark_config: {spark.sql.ansi.enabled: false}\nworkers: 1");
    ck_assert_int_eq(build(VIEW ONE).error_count, 3);
    scratch_write("p/src/config/default/global.json", "{}");
    assert_contains(build_bundle().errors, "are both the global configuration");
}
END_TEST

/* Specs and SQL that read one another, of which every `flaw_step`th is wrong in one of four ways. */
static void write_graph(int count, int flaw_step)
{
    static const char *const flaws[] = {"missing", "(", "1 AS x FROM nowhere UNION SELECT 1", "${unset}"};
    for (int i = 0; i < count; i++) {
        const char *column = flaw_step && i % flaw_step == 1 ? flaws[i / flaw_step % 4] : "max(name) AS name";
        const char *input = i < count / 2 ? "events" : arena_printf(scratch.arena, "t%d", i / 2);
        const char *query = arena_printf(scratch.arena,
                                         "SELECT id, %s, max(from_utc_timestamp(at, 'Asia/Tokyo')) AS at "
                                         "FROM %s WHERE id > 1.5e0 GROUP BY id",
                                         column, input);
        const char *type = i % 5 ? "materialized_view" : "temporary_view";
        scratch_write(arena_printf(scratch.arena, i % 4 ? "p/dataflows/%d.yaml" : "p/%d.sql", i),
                      i % 4 ? arena_printf(scratch.arena, SPEC "  - name: t%d\n    type: %s\n    query: %s",
                                           i, type, query)
                            : arena_printf(scratch.arena, "CREATE MATERIALIZED VIEW t%d AS %s", i, query));
    }
}

static Built build_with(const char *global)
{
    scratch_write("p/src/config/default/global.yaml", global);
    return build_bundle();
}

START_TEST(one_worker_and_eight_agree)
{
    static const struct {
        int count, flaw_step;
    } graphs[] = {{200, 0}, {200, 7}, {1000, 2}};
    scratch_write("p/dataflows/streams.yaml",
                  "version: 1\nfor_each: [{n: 1}, {n: 2}, {n: 3}, {n: 4}]\ndatasets:\n"
                  "  - {name: 's${each.n}', type: streaming_table}\nflows:\n"
                  "  - {name: 'f${each.n}', target: 's${each.n}', source: {files: in, options: {format: csv, "
                  "schema: id INT}}}\n"
                  "  - {name: 'g${each.n}', target: 's${each.n}', once: true, query: SELECT 1 AS id}\n");
    write_graph(graphs[_i].count, graphs[_i].flaw_step);
    /* Eight come first, so that they race to set up whatever is made on first use. */
    Built eight = build_with("override_max_workers: 8"), one = build_with("override_max_workers: 1");
    Built mixed = build_with("override_max_workers: 8\npipeline_builder_disable_threading: true");
    ck_assert_int_eq(json_int(eight.report, "max_workers"), 8);
    ck_assert_int_eq(json_int(one.report, "max_workers"), 1);
    ck_assert_msg(graphs[_i].flaw_step ? one.error_count > 10 : one.graph != NULL, "%.999s", one.errors);
    ck_assert(!strstr(one.errors, "too many errors") == (graphs[_i].count < 1000));
    ck_assert(g_str_equal(one.errors, eight.errors) && g_str_equal(one.errors, mixed.errors));
    ck_assert(g_str_equal(printed(one.graph), printed(eight.graph)));
    ck_assert(g_str_equal(printed(one.graph), printed(mixed.graph)));
}
END_TEST

static void meet(void *barrier, guint number G_GNUC_UNUSED, Arena *arena G_GNUC_UNUSED)
{
    pthread_barrier_wait(barrier);
}

START_TEST(a_crew_works_side_by_side)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 4);
    g_autoptr(Crew) crew = crew_new(4);
    ck_assert_int_eq(crew_size(crew), 4);
    /* This ends only if four tasks run at once, twice. */
    crew_run(crew, 8, meet, &barrier);
    pthread_barrier_destroy(&barrier);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("bundle", &tests);
    tcase_add_checked_fixture(tests, scratch_set_up, scratch_tear_down);
    tcase_add_test(tests, files_are_read_as_editors_save_them);
    tcase_add_test(tests, depth_and_expansion_have_limits);
    tcase_add_test(tests, errors_name_the_line_and_the_key);
    tcase_add_test(tests, text_stays_text);
    tcase_add_test(tests, all_errors_come_at_once_and_none_follows_from_another);
    tcase_add_test(tests, templates_keep_the_types_of_whole_values);
    tcase_add_test(tests, version_mappings_are_chained);
    tcase_add_test(tests, the_global_configuration_is_checked);
    tcase_add_loop_test(tests, one_worker_and_eight_agree, 0, 3);
    tcase_add_test(tests, a_crew_works_side_by_side);
    return suite;
}
