/* For tests/spark/reprint.py. Reads recorded cases, a JSON object a line, and answers each with {"sql"}: what
 * Weir would send to Spark for it. The answer is {"refusal"} if it has no Spark form, and {} if it does not
 * analyse. */
#include "sql/print_spark.h"
#include "sql/session.h"
#include "tests/unit/runner.h"
#include "tests/unit/sql_fixture.h"

#include <stdio.h>

static bool print_leaf(G_GNUC_UNUSED void *context, const Rel *leaf, GString *out,
                       G_GNUC_UNUSED GError **error)
{
    print_spark_name(leaf->name->pdata[0], g_string_append(out, "SELECT * FROM "));
    return true;
}

static void answer(SqlFixture *fixture, const cJSON *entry)
{
    Tree *tree = sql_fixture_tree(fixture);
    session_set_time_zone(tree, json_string(entry, "zone"));
    const Rel *rel = sql_analyse(fixture, json_string(entry, "sql"), NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) sql = g_string_new(NULL);
    g_autoptr(cJSON) reply = cJSON_CreateObject();
    if (rel && print_spark_query(tree, rel, &(LeafPrinter){print_leaf}, sql, &error))
        json_add_string(reply, "sql", sql->str);
    json_add_string(reply, "refusal", error ? error->message : NULL);
    g_autofree char *line = json_print(reply);
    (void)puts(line);
}

/* The fixture works only within a test. */
START_TEST(answer_all)
{
    g_autoptr(SqlFixture) fixture = sql_fixture_new();
    g_autofree char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        g_autoptr(cJSON) entry = json_parse(line, NULL);
        answer(fixture, entry);
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("print_for_spark", &tests);
    tcase_add_test(tests, answer_all);
    return suite;
}
