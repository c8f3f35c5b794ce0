/* Nothing that a file holds may vanish. */
#include "engine/files/parquet_footer.h"
#include "tests/unit/scan_fixture.h"

#include <sys/stat.h>

/* An expected text that starts with "!" is part of a failure. */
static void check_rejecting(const char *options, const char *schema, const char *content,
                            const char *expected)
{
    scratch_write("in/f", content);
    const char *got = scan_rejecting(options, schema, ROWS);
    bool right = *expected == '!' ? g_str_has_prefix(got, "DATA in/f") && strstr(got, expected + 1)
                                  : g_str_equal(got, expected);
    ck_assert_msg(right, "%s over %s: expected %s, got %s", options, content, expected, got);
}

START_TEST(bad_records_are_set_aside_with_their_lines)
{
    static const char *const cases[][3] = {
        {"json", "{\"id\":1}\n{\"name\":null,\"id\":\n\n{\"id\":1.5}\n{\"id\":2,\"name\":\"b\"}",
         "1|-\n2|b\n2: {\"name\":null,\"id\":\n4: {\"id\":1.5}"},
        {"json", "{\"id\":\n{\"id\":1}", "1|-\n1: {\"id\":"},
        {"json", "[{\"id\":1},\n7,{\"id\":\n?},{\"id\":2}]", "1|-\n2|-\n2: 7\n2: {\"id\":\n?}"},
        {"json", "[{\"id\":1},{\"id\"", "1|-\n1: {\"id\""},
        {"json", "junk", "\n1: junk"},
        {"csv", "id,name\n1,a\n2\nx,c\nid,name\n3,\xE9\n4,d",
         "1|a\n4|d\n3: 2\n4: x,c\n5: id,name\n6: 3,\\xE9"},
        {"csv", "1,\"cut\n2,b\n3,\"c\"", "2|b\n3|c\n1: 1,\"cut"},
        {"csv", "0,a\n1,\"x\n2,b\ny\",z\n3,c", "0|a\n3|c\n2: 1,\"x\n2,b\ny\",z"},
        {"csv mode=FAILFAST", "1,a\nx,b", "!in/f:2: \"x\" does not fit"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check_rejecting(cases[i][0], "id INT, name STRING", cases[i][1], cases[i][2]);
}
END_TEST

START_TEST(a_misunderstood_file_fails_unless_told_otherwise)
{
    check_rejecting("json", "id INT", "a\nb\nc", "!None of the file's first 3 records");
    check_rejecting("json mode=DROPMALFORMED", "id INT", "a\nb\nc", "\n1: a\n2: b\n3: c");
    check_rejecting("csv", "v STRING", "Rome\nK\xF6ln\nN\xEEmes", "!encoding => 'windows-1252'");
    check_rejecting("csv rescuedDataColumn=r", "d DATE", "01/02/2026\n03/04/2026", "!set dateFormat");
    check_rejecting("csv", "d DATE", "2026-01-01\n03/04/2026", "2026-01-01\n2: 03/04/2026");
    check_rejecting("csv", "id INT", "PK\x03\x04", "!ZIP");
    check_rejecting("csv ignoreCorruptFiles=true", "id INT", "PK\x03\x04", "\n0: ");
}
END_TEST

#define PATH "\"_file_path\":\"in/f\"}"

START_TEST(what_fits_no_column_is_rescued)
{
    static const char *const cases[][2] = {
        {"{\"id\":1}", "1|-|-|-"},
        {"{\"id\":\"x\",\"new\": [1.10]}", "-|-|-|{\"id\":\"x\",\"new\": [1.10]," PATH},
        {"{\"ID\":2,\"id\":1}", "1|-|-|{\"ID\":2," PATH},
        {"{\"s\":{\"a\":true,\"b\":2}}", "-|{'a': NULL}|-|{\"s\":{\"a\":true,\"b\":2}," PATH},
        {"{\"s\":5,\"l\":[{\"a\":1},{\"a\":\"x\"}]}", "-|-|-|{\"s\":5,\"l\":[{\"a\":1},{\"a\":\"x\"}]," PATH},
        {"{\"l\":[{\"a\":1,\"b\":2}]}", "-|-|[{'a': 1}]|{\"l\":[{\"a\":1,\"b\":2}]," PATH},
        {"{\"new\":1,\"l\":[{\"a\":}\n{\"id\":2}", "2|-|-|-\n1: {\"new\":1,\"l\":[{\"a\":}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check_rejecting("json rescuedDataColumn=r", "id INT, s STRUCT<a: INT>, l ARRAY<STRUCT<a: INT>>",
                        cases[i][0], cases[i][1]);
    check_rejecting("csv header=true schemaEvolutionMode=rescue", "id INT", "id,new\n1,\nx,\"a\"\"\"",
                    "1|-\n-|{\"id\":\"x\",\"new\":\"a\\\"\"," PATH);
}
END_TEST

START_TEST(lines_keep_their_numbers_across_pieces)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int line = 1; line <= 150000; line++)
        g_string_append_printf(text, line % 7 ? "%63d\n" : "x%62d\n", line);
    scratch_write("in/f", text->str);
    g_auto(GStrv) lines = g_strsplit(scan_rejecting("csv", "id INT", "count(*)::VARCHAR"), "\n", -1);
    ck_assert_str_eq(lines[0], "128572");
    ck_assert_int_eq(g_strv_length(lines), 1 + 150000 / 7);
    for (char **line = lines + 1; *line; line++)
        if (g_ascii_strtoll(*line, NULL, 10) != g_ascii_strtoll(strchr(*line, 'x') + 1, NULL, 10))
            ck_abort_msg("%s", *line);
}
END_TEST

START_TEST(a_value_with_line_breaks_is_not_cut_between_pieces)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int line = 1; line < 65536; line++)
        g_string_append_printf(text, "%61d,a\n", line);
    g_string_append_printf(text, "%61d,\"\n1,b\nc\"\n", 0);
    scratch_write("in/f", text->str);
    ck_assert_str_eq(scan_rejecting("csv", "id INT, v STRING", "count(*)::VARCHAR"), "65536");
    /* A quote in an unquoted value hides the open one. */
    g_string_replace(text, " 0,\"", "0\",\"", 1);
    scratch_write("in/f", text->str);
    assert_contains(scan_rejecting("csv", "id STRING, v STRING", "count(*)::VARCHAR"),
                    "set multiLine => true");
    ck_assert_str_eq(scan_rejecting("csv multiLine=true", "id STRING, v STRING", "count(*)::VARCHAR"),
                     "65536");
}
END_TEST

START_TEST(each_damaged_line_is_a_row_or_a_reject)
{
    enum { LINES = 20000 };
    static const char line[] =
        "{\"a\":[1.5e3,\"\\u00e9\"],\"s\":{\"t\":true,\"m\":{\"k\":[7]}},\"x\":{\"y\":[\"é\"]}}";
    static const char noise[] = "{}[]\":,'\\1ex\xC3";
    g_autoptr(GRand) dice = g_rand_new_with_seed(3);
    g_autoptr(GString) text = g_string_new(line);
    for (int i = 1; i < LINES; i++) {
        g_string_append_printf(text, "\n%s", line);
        for (int hits = i % 3; hits > 0; hits--)
            text->str[text->len - g_rand_int_range(dice, 1, sizeof line)] =
                noise[g_rand_int_range(dice, 0, sizeof noise - 1)];
    }
    scratch_write("in/f", text->str);
    g_auto(GStrv) lines = g_strsplit(
        scan_rejecting(
            "json rescuedDataColumn=r", "a ARRAY<DOUBLE>, s STRUCT<t: BOOLEAN, m: MAP<STRING, ARRAY<INT>>>",
            "count_if(json_valid(r) AND length(concat(a::VARCHAR, s::VARCHAR, '.')) > 0)::VARCHAR"),
        "\n", -1);
    ck_assert_int_eq(g_ascii_strtoll(lines[0], NULL, 10) + g_strv_length(lines) - 1, LINES);
}
END_TEST

static void write_parquet(const char *name, const char *query)
{
    g_autoptr(GError) error = NULL;
    duck_run(duck,
             arena_printf(scratch.arena, "COPY (%s) TO '%s' (FORMAT parquet)", query, scratch_place(name)),
             &error);
    assert_no_error(error);
}

START_TEST(parquet_values_are_exact_or_set_aside)
{
    static const char *const cases[][3] = {
        {"BIGINT", "7::UTINYINT", "7"},
        {"INT", "7::BIGINT", "7"},
        {"INT", "3000000000", "\n1: {\"v\":3000000000}"},
        {"INT", "3.0::DOUBLE", "3"},
        {"INT", "1.7::DOUBLE", "\n1: {\"v\":1.7}"},
        {"INT", "true", "\n1: {\"v\":true}"},
        {"DOUBLE", "9007199254740993", "\n1: {\"v\":9007199254740993}"},
        {"DOUBLE", "1200::BIGINT", "1200.0"},
        {"FLOAT", "0.123456789::DOUBLE", "\n1: {\"v\":0.123456789}"},
        {"DECIMAL(5,1)", "1.50::DECIMAL(30,2)", "1.5"},
        {"DECIMAL(5,1)", "-1.55::DECIMAL(30,2)", "\n1: {\"v\":-1.55}"},
        {"DECIMAL(20,0)", "18446744073709551615::UBIGINT", "18446744073709551615"},
        {"STRING", "'a'::BLOB", "a"},
        {"STRING", "12", "12"},
        {"DATE", "TIMESTAMP '2026-01-01 10:00'", "\n1: {\"v\":\"2026-01-01 10:00:00\"}"},
        {"TIMESTAMP", "12", "\n1: {\"v\":12}"},
        {"TIMESTAMP", "TIMESTAMPTZ '2026-01-01 10:00:00+02'", "2026-01-01 08:00:00"},
        {"TIMESTAMP", "TIMESTAMP_NS '1969-01-01 10:00:00.0000019'", "1969-01-01 10:00:00.000001"},
        {"STRUCT<a: INT, b: BINARY>", "{'B': '\\xFF'::BLOB, 'a': 1::BIGINT}", "{'a': 1, 'b': '\\\\xFF'}"},
        {"MAP<INT, ARRAY<INT>>", "MAP {1::BIGINT: [2, NULL]}", "{1=[2, NULL]}"},
        {"ARRAY<BIGINT>", "[1, NULL]", "[1, NULL]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_parquet("in/f", arena_printf(scratch.arena, "SELECT %s AS v", cases[i][1]));
        const char *got = scan_rejecting("parquet", arena_printf(scratch.arena, "v %s", cases[i][0]), ROWS);
        ck_assert_str_eq(got, cases[i][2]);
    }
    scratch_write("in/f", "PAR1 is not enough");
    assert_contains(scan("parquet", "v INT", ROWS), "DATA in/f: the file cannot be read as Parquet");
}
END_TEST

START_TEST(parquet_files_may_differ)
{
    write_parquet("in/a[1].parquet",
                  "SELECT range AS id, ['a long name ' || range] AS names FROM range(5000)");
    write_parquet("in/id=9/k=b/b.parquet", "SELECT ['b'] AS NAMES, 1::INT AS ID");
    write_parquet("in/k=c/c.parquet", "SELECT 2 AS id, 'x' AS more");
    scratch_write("in/d.json", "{\"id\":3,\"names\":[\"d\"]}");
    ck_assert_str_eq(
        scan("any rescuedDataColumn=r", "id BIGINT, names ARRAY<STRING>, k STRING",
             "concat_ws(' ', count(*), sum(id), count(DISTINCT names[1]), string_agg(k, '' ORDER BY k),"
             " count(DISTINCT _metadata.file_name), string_agg(r))"),
        "5003 12497506 5002 bc 4 {\"more\":\"x\",\"_file_path\":\"in/k=c/c.parquet\"}");
}
END_TEST

static GBytes *footer_schema(const char *name)
{
    SourceFile file = {scratch_place(name), .may_grow = true};
    struct stat status;
    ck_assert_int_eq(stat(file.path, &status), 0);
    file.bytes = file.end = status.st_size;
    g_autoptr(Bytes) bytes = bytes_open(&file, NULL);
    return arena_own(scratch.arena, parquet_footer_schema(bytes, file.bytes), (GDestroyNotify)g_bytes_unref);
}

START_TEST(a_footer_tells_whether_the_columns_are_the_same)
{
    write_parquet("a", "SELECT range AS id, {'t': [now()], 'd': 1.5} AS s FROM range(3)");
    write_parquet("same", "SELECT -range AS id, {'t': [now()], 'd': 2.5} AS s FROM range(3000)");
    write_parquet("other", "SELECT range AS id, {'t': [now()], 'd': 1.55} AS s FROM range(3)");
    GBytes *schema = footer_schema("a");
    ck_assert(g_bytes_equal(schema, footer_schema("same")));
    ck_assert(!g_bytes_equal(schema, footer_schema("other")));

    g_autofree char *content = NULL;
    gsize size = 0;
    ck_assert(g_file_get_contents(scratch_place("a"), &content, &size, NULL));
    char *start = memmem(content, size, g_bytes_get_data(schema, NULL), g_bytes_get_size(schema));
    for (char *at = start; at < content + size; at++) {
        *at = (char)~*at;
        ck_assert(g_file_set_contents_full(scratch_place("torn"), content, (gssize)size,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
        GBytes *torn = footer_schema("torn");
        ck_assert(at >= start + g_bytes_get_size(schema) || !torn || !g_bytes_equal(schema, torn));
        *at = (char)~*at;
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("file_rejects", &tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, bad_records_are_set_aside_with_their_lines);
    tcase_add_test(tests, a_misunderstood_file_fails_unless_told_otherwise);
    tcase_add_test(tests, what_fits_no_column_is_rescued);
    tcase_add_test(tests, lines_keep_their_numbers_across_pieces);
    tcase_add_test(tests, a_value_with_line_breaks_is_not_cut_between_pieces);
    tcase_add_test(tests, each_damaged_line_is_a_row_or_a_reject);
    tcase_add_test(tests, parquet_values_are_exact_or_set_aside);
    tcase_add_test(tests, parquet_files_may_differ);
    tcase_add_test(tests, a_footer_tells_whether_the_columns_are_the_same);
    return suite;
}
