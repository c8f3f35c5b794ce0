/* Trees that the planner builds, and what Spark cannot be asked about. */
#include "sql/analyse.h"
#include "sql/build.h"
#include "tests/unit/runner.h"
#include "tests/unit/sql_fixture.h"

static SqlFixture *fixture;
static Tree *tree;

static void set_up(void)
{
    fixture = sql_fixture_new();
    tree = sql_fixture_tree(fixture);
}

static void tear_down(void)
{
    sql_fixture_free(fixture);
}

static Rel *query(const char *text)
{
    g_autoptr(GError) error = NULL;
    Rel *rel = sql_analyse(fixture, text, &error);
    assert_no_error(error);
    return rel;
}

/* The rows as JSON, without its quotes. */
static const char *rows_of(Rel *rel)
{
    g_autoptr(GError) error = NULL;
    const cJSON *rows = sql_rows(fixture, rel, &error);
    assert_no_error(error);
    g_autofree char *json = json_print(rows);
    g_autoptr(GString) text = g_string_new(json);
    g_string_replace(text, "\"", "", 0);
    return arena_strdup(tree->arena, text->str);
}

static Rel *aggregate(Rel *input, Expr *key, Expr *call)
{
    GPtrArray *keys = arena_list_of(tree->arena, key, NULL), *calls = arena_list_of(tree->arena, call, NULL);
    GPtrArray *columns = arena_list(tree->arena), *both = arena_concat(tree->arena, keys, calls);
    FOR_EACH (Expr, expr, both)
        g_ptr_array_add(columns, column_new(tree, "x", expr->type));
    return rel_aggregate(tree, input, columns, keys, calls);
}

#define ORDER_JSON                                                                                           \
    "'{\"Id\": 7, \"é k\": null, \"lines\": [{\"sku\": \"a\", \"price\": 1.5}, {\"price\": 2}], "           \
    "\"grid\": [[1, [2]], [], [3]], \"x\": 1, \"X\": 2, \"to\": {\"É k\": \"a\\\\u0062\", \"at\": [true]}}'"

static const char *const json_paths[][2] = {
    {"j:id, j:['Id'], j:['id'], j:id::int + 1", "[[7,7,null,8]]"},
    {"j:`é k` IS NULL, j:nothing.more, j:id.more, j:id[0], j:lines[2]", "[[true,null,null,null,null]]"},
    {"j:to.`é K`, j:to['at'], j:to.at[0], j:lines[1]", "[[ab,[true],true,{\\price\\:2}]]"},
    {"j:lines[*].sku, j:lines[*].price, j:to.at[*], j:grid[1][*]", "[[[\\a\\,null],[1.5,2],[true],[]]]"},
    {"j:grid[*], j:grid[*][0], j:grid[*][*]", "[[[[1,[2]],[],[3]],[1,null,3],[1,[2],3]]]"},
    {"j:['x'], j:['X'], j:to:at:[0]", "[[1,2,true]]"},
    {"'{\"a\": 1':a, '':a, NULL:a, '[5]':[0]", "[[null,null,null,5]]"},
};

START_TEST(json_paths_pick_values)
{
    const char *sql =
        arena_printf(tree->arena, "SELECT %s FROM (SELECT " ORDER_JSON " AS j)", json_paths[_i][0]);
    ck_assert_str_eq(rows_of(query(sql)), json_paths[_i][1]);
}
END_TEST

START_TEST(json_paths_are_named_and_checked)
{
    const Rel *rel = query("SELECT owner:a.b[0], owner:['c d']::int FROM shops");
    ck_assert_str_eq(((Column *)rel->columns->pdata[0])->name, "b");
    ck_assert_str_eq(((Column *)rel->columns->pdata[1])->name, "c d");
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(sql_rows(fixture, query("SELECT " ORDER_JSON ":x"), &error));
    ck_assert_ptr_nonnull(strstr(error->message, "more than one field that fits 'x'"));
    ck_assert_ptr_null(sql_analyse(fixture, "SELECT shop:a FROM shops", NULL));
    ck_assert_ptr_null(sql_analyse(fixture, "SELECT owner:a[*].b[*] FROM shops", NULL));
}
END_TEST

/* Spark's sums wrap here, and it gives a meaningless value. */
START_TEST(overflows_fail)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(
        sql_rows(fixture, query("SELECT from_json('{\"t\":1700000000000000}', 't TIMESTAMP')"), &error));
    assert_contains(error->message, "too many for a TIMESTAMP");
    g_clear_error(&error);
    ck_assert_ptr_null(
        sql_rows(fixture, query("SELECT substring(X'00FF41', -2147483647, -2147483647)"), &error));
    assert_contains(error->message, "overflow an INT");
}
END_TEST

START_TEST(unusual_nodes_print)
{
    Rel *ids = query("SELECT id FROM sales"), *none = rel_values(tree, ids->columns, arena_list(tree->arena));
    Expr *count = expr_template(tree, "count(*)", NULL), *id = expr_column(tree, ids->columns->pdata[0]);
    ck_assert_str_eq(rows_of(aggregate(none, NULL, count)), "[[0]]");
    ck_assert_str_eq(rows_of(aggregate(none, expr_template(tree, "5", NULL), count)), "[]");
    ck_assert_str_eq(rows_of(aggregate(aggregate(ids, NULL, NULL), NULL, count)), "[[1]]");
    ck_assert_str_eq(rows_of(aggregate(rel_union_all(tree, ids, ids), NULL, count)), "[[16]]");
    ck_assert_str_eq(
        rows_of(aggregate(rel_join(tree, JOIN_LEFT, ids, query("SELECT * FROM shops"), NULL), NULL, count)),
        "[[40]]");
    ck_assert_str_eq(rows_of(aggregate(ids, NULL, expr_template(tree, "weir_top(?1, 3)", id, NULL))),
                     "[[6]]");
    ck_assert_str_eq(rows_of(aggregate(ids, NULL, expr_template(tree, "weir_top(?1, 9)", id, NULL))),
                     "[[null]]");
    ck_assert_str_eq(
        rows_of(aggregate(
            ids, NULL,
            expr_template(tree, "count_if(weir_hash(?1, 'a') BETWEEN 0 AND 2147483647)", id, NULL))),
        "[[8]]");
    Expr *number = expr_template(tree, "row_number() OVER ()", NULL);
    Column *numbered = column_new(tree, "n", number->type);
    Rel *window = rel_window(tree, ids, arena_list_of(tree->arena, numbered, NULL),
                             arena_list_of(tree->arena, number, NULL));
    ck_assert_str_eq(
        rows_of(aggregate(window, NULL, expr_template(tree, "sum(?1)", expr_column(tree, numbered), NULL))),
        "[[36]]");
}
END_TEST

START_TEST(an_order_survives_projections_and_limits)
{
    ck_assert_str_eq(
        rows_of(query(
            "SELECT id + 1 FROM (SELECT id FROM sales ORDER BY day DESC, id LIMIT 4) WHERE id <> 7 LIMIT 2")),
        "[[9],[5]]");
}
END_TEST

START_TEST(qualify_filters_on_windows)
{
    ck_assert_str_eq(rows_of(query("SELECT id FROM sales QUALIFY row_number() OVER (PARTITION BY region "
                                   "ORDER BY id DESC) = 1 ORDER BY id")),
                     "[[3],[5],[7],[8]]");
    ck_assert_str_eq(
        rows_of(query(
            "SELECT shop, rank() OVER (ORDER BY count(*) DESC) AS r FROM sales GROUP BY shop QUALIFY r = 2")),
        "[[2,2]]");
}
END_TEST

START_TEST(a_volatile_argument_is_computed_once)
{
    ck_assert_str_eq(rows_of(query("SELECT count_if(nullif(int(rand() * 2), 1) = 1), "
                                   "count_if(isnan(ln(rand() - 0.5))) FROM explode(sequence(1, 1000))")),
                     "[[0,0]]");
}
END_TEST

START_TEST(a_mean_of_sum_and_count_is_the_average)
{
    Rel *prices = query("SELECT CAST(price AS DECIMAL(38,10)) FROM sales");
    Expr *price = expr_column(tree, prices->columns->pdata[0]);
    ck_assert_str_eq(
        rows_of(aggregate(prices, NULL, expr_template(tree, "weir_mean(sum(?1), count(?1))", price, NULL))),
        "[[3.84166666666667]]");
}
END_TEST

START_TEST(now_is_the_trees)
{
    tree->now_us = 86400000001;
    ck_assert_str_eq(rows_of(query("SELECT current_date, now()")),
                     "[[1970-01-02,1970-01-02 00:00:00.000001]]");
}
END_TEST

START_TEST(users_text_stays_text)
{
    ck_assert_str_eq(rows_of(query("SELECT to_json(CAST(struct('$1''@(') AS STRUCT<`$2'@;`: STRING>)), "
                                   "named_struct('a\"$*', id).`a\"$*` FROM sales WHERE id = 1")),
                     "[[{\\$2'@;\\:\\$1'@(\\},1]]");
}
END_TEST

START_TEST(assignment_is_stricter_than_a_cast)
{
    g_autoptr(GError) error = NULL;
    const Type *number = type_simple(TYPE_INT);
    ck_assert_ptr_nonnull(
        analyse_assignment(tree, expr_template(tree, "1.5", NULL), number, (Position){0}, NULL));
    ck_assert_ptr_null(
        analyse_assignment(tree, expr_template(tree, "'1'", NULL), number, (Position){0}, &error));
    assert_contains(error->message, "STRING cannot be stored as INT");
}
END_TEST

START_TEST(a_schema_survives_json)
{
    const Type *schema =
        parse_schema(tree, "a DECIMAL(9,2) COMMENT 'x', `b c` MAP<STRING, ARRAY<STRUCT<t: TIMESTAMP_NTZ>>>",
                     (Position){0}, NULL);
    g_autoptr(cJSON) json = type_to_json(schema);
    const Type *again = type_from_json(tree->arena, json, NULL);
    ck_assert_str_eq(type_name(tree->arena, again),
                     "STRUCT<a: DECIMAL(9,2), b c: MAP<STRING, ARRAY<STRUCT<t: TIMESTAMP_NTZ>>>>");
    ck_assert_str_eq(((Field *)again->fields->pdata[0])->comment, "x");
    g_autoptr(cJSON) too_wide = cJSON_CreateString("decimal(39,0)");
    ck_assert_ptr_null(type_from_json(tree->arena, too_wide, NULL));
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("sql_tree", &tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, json_paths_pick_values, 0, G_N_ELEMENTS(json_paths));
    tcase_add_test(tests, json_paths_are_named_and_checked);
    tcase_add_test(tests, overflows_fail);
    tcase_add_test(tests, unusual_nodes_print);
    tcase_add_test(tests, an_order_survives_projections_and_limits);
    tcase_add_test(tests, qualify_filters_on_windows);
    tcase_add_test(tests, a_volatile_argument_is_computed_once);
    tcase_add_test(tests, a_mean_of_sum_and_count_is_the_average);
    tcase_add_test(tests, now_is_the_trees);
    tcase_add_test(tests, users_text_stays_text);
    tcase_add_test(tests, assignment_is_stricter_than_a_cast);
    tcase_add_test(tests, a_schema_survives_json);
    return suite;
}
