/* The function table is sound, and docs/functions.md is made from it. WEIR_WRITE_DOCS=1 writes the page. */
#include "sql/function.h"
#include "tests/unit/runner.h"

#include <glob.h>

static const char page_path[] = "docs/functions.md";
static const char introduction[] = "# Functions\n\n"
                                   "These are the functions that [queries](sql.md) can call. Each gives "
                                   "Spark's result; any other is refused.\n"
                                   "An argument in square brackets is optional, and `...` repeats one. "
                                   "Arguments are cast as Spark casts them.\n\n"
                                   "This page is made from the function table: `WEIR_WRITE_DOCS=1 meson test "
                                   "-C build sql_docs` writes it.\n";

static bool is_listed(const Function *row)
{
    return !row->is_internal && !row->is_syntax;
}

static void describe_function(const Function *first, GString *out)
{
    g_auto(GStrv) others = g_strsplit(first->also ? first->also : "", " ", 0);
    g_string_append_printf(out, "| `%s`", first->name);
    for (char **name = others; *name; name++)
        g_string_append_printf(out, ", `%s`", *name);
    FOR_EACH (Function, row, function_rows(first->name))
        function_describe(row, g_string_append(out, row_index ? ", " : " | "));
    if (first->kind == FUNCTION_AGGREGATE)
        g_string_append(out, first->merge == MERGE_NONE ? " | no" : " | yes");
    g_string_append(out, " |\n");
}

START_TEST(the_page_is_current)
{
    g_autoptr(GString) page = g_string_new(introduction);
    for (const FunctionFamily *family = function_families; family->title; family++) {
        g_string_append_printf(page, "\n## %s\n\n", family->title);
        g_string_append(page,
                        family->rows->kind == FUNCTION_AGGREGATE
                            ? "A view updates an aggregate that merges from the new rows alone. For any "
                              "other it computes\n"
                              "the touched groups again.\n\n| Name | Arguments | Merges |\n|---|---|---|\n"
                            : "| Name | Arguments |\n|---|---|\n");
        for (const Function *row = family->rows; row->name; row++)
            if (is_listed(row) && function_find(row->name) == row)
                describe_function(row, page);
    }
    if (g_getenv("WEIR_WRITE_DOCS"))
        ck_assert(g_file_set_contents(page_path, page->str, -1, NULL));
    g_autofree char *written = NULL;
    ck_assert(g_file_get_contents(page_path, &written, NULL, NULL));
    ck_assert_msg(g_str_equal(written, page->str), "%s is out of date; set WEIR_WRITE_DOCS=1", page_path);
}
END_TEST

START_TEST(every_row_is_complete)
{
    for (const FunctionFamily *family = function_families; family->title; family++)
        for (const Function *row = family->rows; row->name; row++) {
            ck_assert_msg(row->takes && (row->gives || row->rule || row->means), "%s has no type", row->name);
            ck_assert_msg(row->duckdb || row->duckdb_for || row->rule || row->means, "%s has no form",
                          row->name);
            ck_assert_msg(row->kind == function_find(row->name)->kind, "%s is of two kinds", row->name);
        }
}
END_TEST

START_TEST(spark_has_been_asked_about_every_function)
{
    g_autoptr(GString) answers = g_string_new(NULL);
    glob_t files;
    ck_assert_int_eq(glob("tests/spark/answers/*.jsonl", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        g_autofree char *text = NULL;
        ck_assert(g_file_get_contents(files.gl_pathv[i], &text, NULL, NULL));
        g_string_append(answers, text);
    }
    globfree(&files);
    for (const FunctionFamily *family = function_families; family->title; family++)
        for (const Function *row = family->rows; row->name; row++) {
            g_autofree char *call = g_strdup_printf("[ (]%s\\(", row->name);
            ck_assert_msg(!is_listed(row) ||
                              g_regex_match_simple(call, answers->str, G_REGEX_CASELESS | G_REGEX_RAW, 0),
                          "no case calls %s", row->name);
        }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("sql_docs", &tests);
    tcase_add_test(tests, the_page_is_current);
    tcase_add_test(tests, every_row_is_complete);
    tcase_add_test(tests, spark_has_been_asked_about_every_function);
    return suite;
}
