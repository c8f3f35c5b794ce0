/* Replays the answers that tests/spark/record.py got from Spark. */
#include "base/error.h"
#include "sql/session.h"
#include "tests/unit/runner.h"
#include "tests/unit/sql_fixture.h"

#include <glob.h>
#include <math.h>

typedef struct {
    SqlFixture *fixture;
    Arena *arena;
    const cJSON *entry;
    int differences;
} Replay;

static void differ(Replay *replay, const char *what, const char *weir, const char *spark)
{
    const char *zone = json_string(replay->entry, "zone");
    g_printerr("%s -- %s\n    %s: Weir %s, Spark %s\n", json_string(replay->entry, "sql"),
               zone ? zone : "UTC", what, weir, spark);
    replay->differences++;
}

static const char *as_text(Replay *replay, const cJSON *value)
{
    return arena_own(replay->arena, json_print(value), g_free);
}

static bool is_marked(const Replay *replay, const char *mark)
{
    return g_strcmp0(json_string(replay->entry, "mark"), mark) == 0;
}

static bool same_type_name(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " ");
        b += strspn(b, " ");
        if (!*a || g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return *a == *b;
    }
}

static void compare_columns(Replay *replay, const Rel *rel, const cJSON *expected)
{
    if ((int)rel->columns->len != cJSON_GetArraySize(expected)) {
        differ(replay, "columns", arena_printf(replay->arena, "%u", rel->columns->len),
               as_text(replay, expected));
        return;
    }
    FOR_EACH (Column, column, rel->columns) {
        const cJSON *name = cJSON_GetArrayItem(expected, (int)column_index)->child, *type = name->next;
        if (!g_str_equal(column->name, name->valuestring))
            differ(replay, "name", column->name, name->valuestring);
        if (!same_type_name(type_name(replay->arena, column->type), type->valuestring))
            differ(replay, column->name, type_name(replay->arena, column->type), type->valuestring);
    }
}

/* Sums in another order, and C's and Java's mathematics, differ in the last bits of a DOUBLE. */
static bool same_value(const Type *type, const char *a, const char *b)
{
    if (g_strcmp0(a, b) == 0 || !a || !b || type->kind != TYPE_DOUBLE)
        return g_strcmp0(a, b) == 0;
    double x = g_ascii_strtod(a, NULL), y = g_ascii_strtod(b, NULL);
    return fabs(x - y) < fabs(y) * 1e-14;
}

static int compare_row_texts(const void *a, const void *b)
{
    g_autofree char *first = json_print(*(cJSON *const *)a), *second = json_print(*(cJSON *const *)b);
    return strcmp(first, second);
}

static GPtrArray *in_order(Replay *replay, const cJSON *rows)
{
    GPtrArray *list = arena_list(replay->arena);
    for (cJSON *row = rows->child; row; row = row->next)
        g_ptr_array_add(list, row);
    if (!is_marked(replay, "ordered") && !json_get(replay->entry, "table"))
        g_ptr_array_sort(list, compare_row_texts);
    return list;
}

static bool only_nulls(const cJSON *rows)
{
    const cJSON *row = NULL;
    cJSON_ArrayForEach (row, rows)
        if (!cJSON_IsNull(row->child))
            return false;
    return true;
}

/* `expected` is null where Spark failed. */
static void compare_rows(Replay *replay, Rel *rel, const cJSON *expected, const char *where)
{
    g_autoptr(GError) error = NULL;
    const cJSON *rows = sql_rows(replay->fixture, rel, &error);
    if (!rows || cJSON_IsNull(expected) || cJSON_GetArraySize(rows) != cJSON_GetArraySize(expected)) {
        bool both_fail = !rows && cJSON_IsNull(expected);
        if ((error && error_code(error) != WEIR_ERROR_DATA) || !both_fail)
            differ(replay, where, rows ? as_text(replay, rows) : error->message,
                   cJSON_IsNull(expected) ? "fails" : as_text(replay, expected));
        return;
    }
    GPtrArray *ours = in_order(replay, rows), *theirs = in_order(replay, expected);
    FOR_EACH (cJSON, row, ours)
        FOR_EACH (Column, column, rel->columns) {
            const cJSON *a = cJSON_GetArrayItem(row, (int)column_index),
                        *b = cJSON_GetArrayItem(theirs->pdata[row_index], (int)column_index);
            if (b && !same_value(column->type, a->valuestring, b->valuestring))
                differ(replay,
                       arena_printf(replay->arena, "%s, row %u, %s", where, row_index + 1, column->name),
                       as_text(replay, a), as_text(replay, b));
        }
}

/* Weir finds some mistakes earlier than Spark does. */
static bool always_fails(const cJSON *spark)
{
    const cJSON *rows = NULL;
    cJSON_ArrayForEach (rows, json_get(spark, "each"))
        if (!only_nulls(rows))
            return false;
    return cJSON_IsNull(json_get(spark, "rows"));
}

static void replay_entry(Replay *replay)
{
    const char *sql = json_string(replay->entry, "sql");
    const cJSON *spark = json_get(replay->entry, "spark"), *each = json_get(spark, "each");
    g_autoptr(GError) error = NULL;
    session_set_time_zone(sql_fixture_tree(replay->fixture), json_string(replay->entry, "zone"));
    Rel *rel = sql_analyse(replay->fixture, sql, &error);
    bool must_refuse = json_bool(spark, "invalid") || is_marked(replay, "refused");
    bool may_refuse = must_refuse || always_fails(spark);
    if (rel ? must_refuse : !may_refuse)
        differ(replay, "analysis", rel ? "accepts" : error->message,
               rel && !is_marked(replay, "refused") ? "refuses" : "accepts");
    if (!rel || must_refuse)
        return;
    compare_columns(replay, rel, json_get(spark, "columns"));
    compare_rows(replay, rel, json_get(spark, "rows"), "all rows");
    for (int id = 1; id <= cJSON_GetArraySize(each); id++) {
        const char *where = arena_printf(replay->arena, "WHERE id = %d", id);
        rel = sql_analyse(replay->fixture, arena_printf(replay->arena, "%s %s", sql, where), NULL);
        compare_rows(replay, rel, cJSON_GetArrayItem(each, id - 1), where);
    }
}

static glob_t answer_files;

START_TEST(weir_answers_as_spark_does)
{
    g_autoptr(SqlFixture) fixture = sql_fixture_new();
    Replay replay = {fixture, sql_fixture_tree(fixture)->arena};
    g_autofree char *text = NULL;
    ck_assert(g_file_get_contents(answer_files.gl_pathv[_i], &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", 0);
    ck_assert_ptr_nonnull(*lines);
    for (char **line = lines; *line; line++) {
        g_autoptr(cJSON) entry = json_parse(*line, NULL);
        replay.entry = entry;
        replay_entry(&replay);
    }
    ck_assert_msg(!replay.differences, "%d differences in %s", replay.differences, answer_files.gl_pathv[_i]);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("sql_spark", &tests);
    glob("tests/spark/answers/*.jsonl", 0, NULL, &answer_files);
    tcase_add_loop_test(tests, weir_answers_as_spark_does, 0, (int)answer_files.gl_pathc);
    return suite;
}
