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

static const char *merge_words(MergeRule rule)
{
    switch (rule) {
    case MERGE_NONE:
        return "no";
    case MERGE_COUNT:
        return "by adding counts";
    case MERGE_SUM:
        return "by adding sums";
    case MERGE_AVG:
        return "from a sum and a count";
    case MERGE_SELF:
        return "from the earlier result, while no rows are deleted";
    default:
        return "from a count, a mean and the squared distances from it";
    }
}

static bool has_listed(const FunctionFamily *family)
{
    const Function *row = family->rows;
    while (row->name && !is_listed(row))
        row++;
    return row->name != NULL;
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
        g_string_append_printf(out, " | %s", merge_words(first->merge));
    g_string_append_printf(out, " |%s%s |\n", first->note ? " " : "", first->note ?: "");
}

START_TEST(the_page_is_current)
{
    g_autoptr(GString) page = g_string_new(introduction);
    for (const FunctionFamily *family = function_families; family->title; family++) {
        if (!has_listed(family))
            continue;
        g_string_append_printf(page, "\n## %s\n\n", family->title);
        g_string_append(
            page,
            family->rows->kind == FUNCTION_AGGREGATE
                ? "A view updates an aggregate that merges from the new rows alone. For any "
                  "other it computes\n"
                  "the touched groups again.\n\n| Name | Arguments | Merges | Notes |\n|---|---|---|---|\n"
                : "| Name | Arguments | Notes |\n|---|---|---|\n");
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

/* The cases that read the table `edges`, that Spark accepts and that Weir does not refuse, without their
 * strings. */
static GString *edge_cases(void)
{
    GString *cases = g_string_new(NULL);
    g_autoptr(GRegex) strings = g_regex_new("'[^']*'|\"[^\"]*\"", G_REGEX_RAW, 0, NULL);
    glob_t files;
    ck_assert_int_eq(glob("tests/spark/answers/*.jsonl", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        g_autofree char *text = NULL;
        ck_assert(g_file_get_contents(files.gl_pathv[i], &text, NULL, NULL));
        g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
        for (char **line = lines; *line; line++) {
            g_autoptr(cJSON) entry = strstr(*line, "FROM edges") ? json_parse(*line, NULL) : NULL;
            if (!entry || json_bool(json_get(entry, "spark"), "invalid") ||
                g_strcmp0(json_string(entry, "mark"), "refused") == 0)
                continue;
            g_autofree char *bare =
                g_regex_replace_literal(strings, json_string(entry, "sql"), -1, 0, "", 0, NULL);
            g_string_append_printf(cases, "%s\n", bare);
        }
    }
    globfree(&files);
    return cases;
}

/* Whether a call of `name` has a column among its arguments, or has none. */
static bool is_called_on_column(const char *cases, const char *name, bool needs_arguments)
{
    g_autofree char *pattern = g_strdup_printf("\\b%s(\\((?:[^()]++|(?1))*\\))", name);
    g_autoptr(GRegex) call = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(call, cases, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *arguments = g_match_info_fetch(match, 1);
        if (!needs_arguments ||
            g_regex_match_simple("\\b([spijnldemtxbacw]|day|mp|st)\\b(?!\\()", arguments, G_REGEX_RAW, 0))
            return true;
    }
    return false;
}

/* That table's columns hold NULL, empty, negative, boundary and non-ASCII values. */
START_TEST(spark_has_been_asked_about_every_function_on_edge_values)
{
    g_autoptr(GString) cases = edge_cases();
    g_autoptr(GString) untested = g_string_new(NULL);
    for (const FunctionFamily *family = function_families; family->title; family++)
        for (const Function *row = family->rows; row->name; row++) {
            if (!is_listed(row) || function_find(row->name) != row)
                continue;
            g_autofree char *all = g_strjoin(" ", row->name, row->also, NULL);
            g_auto(GStrv) names = g_strsplit(all, " ", 0);
            for (char **name = names; *name; name++)
                /* iff is Databricks' other name for if, which Spark does not know. */
                if (!g_str_equal(*name, "iff") &&
                    !is_called_on_column(cases->str, *name, *row->takes && !g_str_equal(row->takes, "int!")))
                    g_string_append_printf(untested, " %s", *name);
        }
    ck_assert_msg(!untested->len, "no case calls these on a column of the table edges:%s", untested->str);
}
END_TEST

START_TEST(no_function_is_also_listed_as_missing)
{
    for (const FunctionFamily *family = function_families; family->title; family++)
        for (const Function *row = family->rows; row->name; row++)
            ck_assert_msg(!function_missing_advice(row->name), "%s is listed as missing", row->name);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("sql_docs", &tests);
    tcase_add_test(tests, the_page_is_current);
    tcase_add_test(tests, every_row_is_complete);
    tcase_add_test(tests, spark_has_been_asked_about_every_function_on_edge_values);
    tcase_add_test(tests, no_function_is_also_listed_as_missing);
    return suite;
}
