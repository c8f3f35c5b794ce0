#include <zlib.h>
#include <zstd.h>

#include "engine/files/file_end.h"
#include "tests/unit/scan_fixture.h"

#define UNFIT "!does not fit the column `v"

START_TEST(json_values_are_exact_or_refused)
{
    static const char *const cases[][3] = {
        {"BIGINT", "-9223372036854775808", "-9223372036854775808"},
        {"BIGINT", "9223372036854775807", "9223372036854775807"},
        {"BIGINT", "9223372036854775808", UNFIT},
        {"BIGINT", "18446744073709551617", UNFIT},
        {"BIGINT", "1.7", UNFIT},
        {"BIGINT", "10.00", "10"},
        {"BIGINT", "1e3", UNFIT},
        {"BIGINT", "true", UNFIT},
        {"BIGINT", "\"12\"", UNFIT},
        {"BIGINT", "[1]", UNFIT},
        {"BIGINT", "null", "-"},
        {"INT", "2147483648", UNFIT},
        {"SMALLINT", "-32768", "-32768"},
        {"TINYINT", "128", UNFIT},
        {"TINYINT", "-128", "-128"},
        {"DOUBLE", "0.1", "0.1"},
        {"DOUBLE", "-12E-3", "-0.012"},
        {"DOUBLE", "NaN", "nan"},
        {"DOUBLE", "\"-Infinity\"", "-inf"},
        {"DOUBLE", "\"1.5\"", UNFIT},
        {"DOUBLE", "1e999", UNFIT},
        {"FLOAT", "1.1", "1.1"},
        {"FLOAT", "1e39", UNFIT},
        {"DECIMAL(38,3)", "12345678901234567890123456789012345.678",
         "12345678901234567890123456789012345.678"},
        {"DECIMAL(20,3)", "-12345678901234567.891", "-12345678901234567.891"},
        {"DECIMAL(4,2)", "-1.005", "-1.01"},
        {"DECIMAL(4,2)", "99.995", UNFIT},
        {"DECIMAL(9,2)", "\"1.5e2\"", "150.00"},
        {"DECIMAL(18,2)", "5e-3", "0.01"},
        {"DECIMAL(18,2)", "0e999999999", "0.00"},
        {"DECIMAL(18,2)", "1e-999999999", "0.00"},
        {"DECIMAL(18,2)", "1e999999999", UNFIT},
        {"DECIMAL(9,2)", "\"1,5\"", UNFIT},
        {"BOOLEAN", "false", "false"},
        {"BOOLEAN", "1", UNFIT},
        {"STRING", "1.10", "1.10"},
        {"STRING", "{\"a\": [1, \"}\"]}", "{\"a\": [1, \"}\"]}"},
        {"STRING", "\"\\u00e9\\ud83d\\ude00\\t\\\"\\\\\\/ and a longer end\"", "é😀\t\"\\/ and a longer end"},
        {"STRING", "\"\\ud83d\"", "!half of a character"},
        {"STRING", "\"caf\xE9\"", "!0xE9 is not UTF-8"},
        {"BINARY", "\"AGE=\"", "\\x00a"},
        {"BINARY", "\"A?E=\"", UNFIT},
        {"DATE", "\"2024-2-29\"", "2024-02-29"},
        {"DATE", "\"2023-02-29\"", UNFIT},
        {"DATE", "\"01/02/2024\"", "!set dateFormat"},
        {"DATE", "20240102", UNFIT},
        {"TIMESTAMP", "\"2026-01-01T01:00:00+02:00\"", "2025-12-31 23:00:00"},
        {"TIMESTAMP", "\"2026-01-01 01:00:00.123456789 -0330\"", "2026-01-01 04:30:00.123456"},
        {"TIMESTAMP", "\"1969-12-31T23:59:59.5Z\"", "1969-12-31 23:59:59.5"},
        {"TIMESTAMP", "\"2026-01-01 10:30 UTC\"", "2026-01-01 10:30:00"},
        {"TIMESTAMP", "\"2026-01-01\"", "2026-01-01 00:00:00"},
        {"TIMESTAMP", "\"2026-01-01 10:30:00 PM\"", "2026-01-01 22:30:00"},
        {"TIMESTAMP", "\"2026-01-01 12:30 am\"", "2026-01-01 00:30:00"},
        {"TIMESTAMP", "\"2026-01-01 13:30 PM\"", UNFIT},
        {"TIMESTAMP", "\"2026-01-01T24:00:00\"", UNFIT},
        {"TIMESTAMP", "\"\"", UNFIT},
        {"TIMESTAMP", "86400", "1970-01-02 00:00:00"},
        {"TIMESTAMP", "1767225600000", UNFIT},
        {"TIMESTAMP_NTZ", "\"2026-01-01T01:00:00\"", "2026-01-01 01:00:00"},
        {"TIMESTAMP_NTZ", "\"2026-01-01T01:00:00+02:00\"", UNFIT},
        {"ARRAY<INT>", "[1, null ,3]", "[1, NULL, 3]"},
        {"ARRAY<INT>", "[1.5]", "!1.5 does not fit the column `v[]`"},
        {"ARRAY<INT>", "1", UNFIT},
        {"STRUCT<a: INT, b: ARRAY<INT>>", "{\"x\":1,\"B\":[]}", "{'a': NULL, 'b': []}"},
        {"STRUCT<a: INT, b: ARRAY<INT>>", "null", "-"},
        {"STRUCT<a: INT>", "{\"a\":true}", "!`v.a`"},
        {"MAP<STRING, INT>", "{\"a\":1,\"A\":null}", "{a=1, A=NULL}"},
        {"MAP<STRING, INT>", "{\"a\":1,\"b\":1,\"a\":2}", "!the key \"a\" twice"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check_file("json", arena_printf(scratch.arena, "v %s", cases[i][0]),
                   arena_printf(scratch.arena, "{\"v\":%s}\n", cases[i][1]), cases[i][2]);
}
END_TEST

START_TEST(json_lines_are_whole_objects)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"\xEF\xBB\xBF{\"id\":1}\r\n\r\n \t\n{ \"name\" : \"b\" , \"id\" : 2 }", "1|-\n2|b"},
        {"{\"ID\":1,\"Name\":\"a\",\"more\":{\"id\":[9]}}\n{}", "1|a\n-|-"},
        {"{\"ID\":\"other\",\"id\":1}", "1|-"},
        {"{\"\\u0069d\":1,\"id\\u0000\":2}", "1|-"},
        {"{\"id\":1,\"id\":2}", "!two keys for the column `id`"},
        {"{\"ID\":1,\"Id\":2}", "!two keys for the column `id`"},
        {"{\"id\":1}\n\n{\"id\":2,\"name\":\"b", "!in/f:3: malformed JSON: the record ends"},
        {"{\"id\":1}{\"id\":2}", "!column 9"},
        {"{\"id\":1}\r{\"id\":2}", "1|-\n2|-"},
        {"{\"id\":1,}", "!a key"},
        {"{\"id\":01}", "!a value"},
        {"{\"id\":1,\"x\":[1 2]}", "!a comma or ]"},
        {"{\"id\":1,\"x\":nul}", "!a value"},
        {"{\"name\":\"C:\\dir\"}", "!an escape"},
        {"{\n  \"id\": 1\n}\n{\n\"id\":2}", "1|-\n2|-"},
        {"[{\"id\":1},\r\n {\"id\":2,\"name\":\"],}{\\\"\"}]\n[]", "1|-\n2|],}{\""},
        {"[\n]", ""},
        {"[{\"id\":1},\n\n{\"id\":x}]", "!in/f:3: malformed JSON"},
        {"[{\"id\":1},", "!before its array is closed"},
        {"{\"data\":[{\"id\":1}]}", "!none of the object's keys"},
        {"{'id':1,'name':'it\\'s \"b\"'}", "1|it's \"b\""},
        {"{\"id\":1} // one", "!a line break"},
        {"{\"_id\":7,\"Nâme \":\"a\"}", "-|a"},
        {"null", "!an object"},
        {"PK\x03\x04", "!ZIP"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check_file("json", "id INT, name STRING", cases[i][0], cases[i][1]);
    check_file("json allowComments=true", "id INT", "// top\n{\"id\": /* } */ 1} // one", "1");
    check_file("json allowComments=true", "id INT", "[ // ]\n{\"id\": /* } */ 1}, /* { */ {\"id\":2}]",
               "1\n2");
    check_file("json allowSingleQuotes=false", "id INT", "{'id':1}", "!double quotes");
    check_file("json multiLine=false", "id INT", "{\n\"id\":1}", "!in/f:1: malformed");
    check_file("json", "a_b INT, ab INT", "{\"AB\":2,\"A_B\":1}", "1|2");
    g_autofree char *brackets = g_strnfill(100000, '[');
    check_file("json", "id INT", arena_printf(scratch.arena, "{\"x\":%s", brackets), "!levels deep");
}
END_TEST

START_TEST(csv_fields_find_their_columns)
{
    static const char *const cases[][3] = {
        {"csv", "1,a\n 2 , b \n,x\n3,\n4,\"\"", "1|a\n2| b \n-|x\n3|-\n4|-"},
        {"csv", "1,\"a,\"\"b\"\" \\\"c\\\" \\d\\\\\"\n2,5\" disk", "1|a,\"b\" \"c\" \\d\\\n2|5\" disk"},
        {"csv", "id,name\n1,a", "1|a"},
        {"csv", "1,a\n2", "!in/f:2: the record has 1 field with sep => ',', but the schema has 2"},
        {"csv", "1,a,b", "!has 3 fields"},
        {"csv", "1.7,a", "!\"1.7\" does not fit the column `id`"},
        {"csv", "1;a", "1|a"},
        {"csv sep=,", "1;a", "!1 field"},
        {"csv", "1,\"a\nb\"", "1|a\nb"},
        {"csv multiLine=false", "1,\"a\nb\"", "!multiLine is false"},
        {"csv", "1,\"a\"b", "!text follows a closing quote"},
        {"csv", "1,a\r2,b\r", "1|a\n2|b"},
        {"csv", "1,a\r2,b\n", "!CR alone"},
        {"csv", "1,caf\xE9", "!not UTF-8"},
        {"csv", "1,\"C:\\\"", "1|C:\\"},
        {"csv escape=\\", "1,\"C:\\\"", "!not closed"},
        {"csv", "1,\"\\\\host\\a,b\"", "1|\\\\host\\a,b"},
        {"csv escape=", "1,\"C:\\\"", "1|C:\\"},
        {"csv quote=", "1,\"a", "1|\"a"},
        {"csv quote=' sep=||", "1||'a||''b'", "1|a||'b"},
        {"csv delimiter=\\t", "1\ta,b", "1|a,b"},
        {"csv nullValue=NA", "NA,NA\n1,\"\"\n2,", "-|-\n1|\n2|-"},
        {"csv comment=#", "# \"x\n1,a", "1|a"},
        {"csv ignoreLeadingWhiteSpace=true ignoreTrailingWhiteSpace=true", "1, \" a\" \n2, b ", "1| a\n2|b"},
        {"csv multiLine=true", "1,\"a\r\n\r\nb\"\r\n2,c", "1|a\n\nb\n2|c"},
        {"csv multiLine=true", "1,\"a\nb\"\n2,\"c\n", "!in/f:3: a quote is not closed"},
        {"csv header=true", "", ""},
        {"csv header=true", "id,name", ""},
        {"csv header=true", "\xEF\xBB\xBF\r\n\"Name\",ID \r\na,1\r\n,\r\n\r\nb,2", "1|a\n2|b"},
        {"csv header=true", "id, name\n1, a", "1|a"},
        {"csv header=true ignoreLeadingWhiteSpace=false", "id, name\n1, a", "1| a"},
        {"csv header=true", "x,name,id\n0,a,1", "1|a"},
        {"csv header=true", "id\n1", "1|-"},
        {"csv header=true", "id,nmae\n1,a", "!lacks the column `name`, and has \"nmae\""},
        {"csv header=true", "id,name,ID\n1,a,2", "!`id` twice"},
        {"csv header=true", "id;name\n1;a", "1|a"},
        {"csv header=true", "1,a\n2,b", "!lacks the column `id`"},
        {"csv header=true", "Sales 2026\nid,name\n1,a", "1|a"},
        {"csv header=true skipRows=1", "Sales \"2026\nid,name\n1,a", "1|a"},
        {"csv header=true enforceSchema=true", "No.,Who\n1,a", "1|a"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check_file(cases[i][0], "id INT, name STRING", cases[i][1], cases[i][2]);
    check_file("csv header=false", "a STRING", "a", "a");
    check_file("csv", "b BOOLEAN, d DOUBLE, t TIMESTAMP", "TRUE,.5,2026-01-01 00:00:00+01",
               "true|0.5|2025-12-31 23:00:00");
    check_file("csv", "d DOUBLE", "5d", "!does not fit");
    check_file("csv", "d DOUBLE", "-0.0", "-0.0");
    check_file("csv sep=;", "d DOUBLE", "1,5", "1.5");
}
END_TEST

START_TEST(each_file_has_its_own_header_and_folders)
{
    ck_assert_str_eq(scan("csv", "id INT", "count(*)::VARCHAR"), "0");
    scratch_write("in/a[1].csv", "id,name\n1,a");
    scratch_write("in/id=99/b.csv", "name,id\nb,2");
    scratch_write("in/name=x%20y/c.csv", "id,more\n3,z");
    scratch_write("in/z.csv", "id\n4");
    ck_assert_str_eq(scan("csv header=true", "id INT, name STRING",
                          "string_agg(id || coalesce(name, '-'), ' ' ORDER BY id)"),
                     "1a 2b 3x y 4-");
}
END_TEST

START_TEST(gzip_is_unpacked_and_checked)
{
    const char *path = scratch_place("in/a.csv.gz");
    gzFile file = gzopen(path, "wb");
    for (int i = 1; i <= 50000; i++)
        gzprintf(file, "%d\n", i);
    gzclose(file);
    ck_assert_str_eq(scan("csv", "id INT", "sum(id)::VARCHAR"), "1250025000");
    assert_contains(scan("csv", "id SMALLINT", "sum(id)::VARCHAR"), "in/a.csv.gz:32768: ");
    ck_assert_int_eq(truncate(path, 50000), 0);
    assert_contains(scan("csv", "id INT", "sum(id)::VARCHAR"), "cut off");
}
END_TEST

/* Lines of 64 bytes, which `_i` shifts so that pieces start on a line, just before and just after. */
START_TEST(pieces_of_a_large_file_hold_each_line_once)
{
    enum { COUNT = 200000 };
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%-*s\r\n", 61 + _i, "pad,id");
    for (int i = 1; i <= COUNT; i++)
        g_string_append_printf(text, "x,%60d\r\n", i);
    scratch_write("in/f", text->str);
    ck_assert_str_eq(scan("csv header=true", "id INT", "count(*) || ' ' || sum(id)"), "200000 20000100000");
    check_file("csv header=true", "id INT", g_string_append(text, "x,y")->str, "!in/f:200002: ");
}
END_TEST

START_TEST(nested_values_outgrow_a_chunk)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int row = 0; row < 5000; row++) {
        g_string_append(text, "{\"v\":[null");
        for (int i = 0; i < 9; i++)
            g_string_append_printf(text, ",{\"n\":[%d,null],\"m\":{\"a long key, number %d\":\"%d\"}}", row,
                                   i, i);
        g_string_append(text, row % 2 ? "]}\n" : "]}\n{}\n");
    }
    scratch_write("in/f", text->str);
    const char *select =
        "concat_ws(' ', count(*), count(v), count(v[1]), count(v[10]), sum(v[7].n[1]), count(v[7].n[2]),"
        " sum(v[10].m['a long key, number 8']::INT))";
    ck_assert_str_eq(scan("json", "v ARRAY<STRUCT<n: ARRAY<INT>, m: MAP<STRING, STRING>>>", select),
                     "7500 5000 0 5000 12497500 0 40000");
}
END_TEST

START_TEST(long_lines_have_a_limit)
{
    g_autofree char *letters = g_strnfill(33 << 20, 'a');
    check_file("csv", "v STRING", letters, "!longer than 32 MB");
    scratch_write("in/f", letters + (24 << 20));
    ck_assert_str_eq(scan("csv", "v STRING", "length(v)::VARCHAR"), "9437184");
}
END_TEST

START_TEST(a_file_that_changed_since_the_listing_is_tried_again)
{
    Tree *tree = tree_new(scratch.arena);
    const FileSource *source = source_of(tree, "csv", "id INT");
    scratch_write("in/f", "1");
    GPtrArray *files = listing_read(scratch.arena, source, scratch.access, NULL);
    scratch_write("in/f", "23");
    assert_contains(run_scan(tree, source, files, ROWS), "PASSING in/f: the file changed");
    ck_assert_int_eq(unlink(scratch_path("in/f")), 0);
    assert_contains(run_scan(tree, source, files, ROWS), "PASSING in/f: cannot open");
}
END_TEST

/* DuckDB's casts of well-formed text are the reference. */
START_TEST(random_values_equal_their_casts)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(7);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 20000; i++) {
        g_autofree char *number =
            g_strdup_printf("%.*f", i % 19, g_rand_double_range(dice, -1, 1) * (1 << i % 30));
        g_autoptr(GDateTime) time =
            g_date_time_new_from_unix_utc((gint64)g_rand_double_range(dice, -3e10, 2e11));
        g_autofree char *when = g_date_time_format(time, "%Y-%m-%d %H:%M:%S");
        g_string_append_printf(text, "%s,%s,%s,%s,%s,%s\n", number, number, number, number, when, when);
    }
    scratch_write("in/f", text->str);
    ck_assert_str_eq(scan("csv", "n STRING, d DOUBLE, f FLOAT, x DECIMAL(20,5), w STRING, t TIMESTAMP",
                          "count_if(d = n::DOUBLE AND f = n::FLOAT AND x = n::DECIMAL(20,5) AND t = "
                          "w::TIMESTAMP)::VARCHAR"),
                     "20000");
}
END_TEST

START_TEST(every_cut_off_json_line_is_refused)
{
    const char *line =
        "{\"a\":[1.5e3,\"\\u00e9\\n\"],\"s\":{\"t\":true,\"m\":{\"k\":null}},\"x\":{\"y\":[\"é\"]}}";
    for (int length = 1; line[length]; length++)
        check_file("json", "a ARRAY<STRING>, s STRUCT<t: BOOLEAN, m: MAP<STRING, INT>>",
                   arena_printf(scratch.arena, "%.*s", length, line), "!in/f:1: ");
}
END_TEST

START_TEST(zstd_is_unpacked_and_checked)
{
    g_autoptr(GString) text = g_string_new("id\n");
    for (int i = 1; i <= 50000; i++)
        g_string_append_printf(text, "%d\n", i);
    g_autofree char *packed = g_malloc(2 * text->len);
    size_t half = text->len / 2, length = ZSTD_compress(packed, text->len, text->str, half, 1);
    length += ZSTD_compress(packed + length, text->len, text->str + half, text->len - half, 1);
    scratch_write_bytes("in/a.csv.zst", packed, length);
    ck_assert_str_eq(scan("any", "id INT", "sum(id)::VARCHAR"), "1250025000");
    scratch_write_bytes("in/a.csv.zst", packed, length - 1);
    assert_contains(scan("any", "id INT", "sum(id)::VARCHAR"), "zstd data is cut off");
}
END_TEST

START_TEST(text_is_read_by_line_or_whole)
{
    check_file("text", "value STRING", "a,b\r\n\n c", "a,b\n\n c");
    check_file("text wholeText=true", "value STRING", "a\r\nb\n", "a\r\nb\n");
    check_file("text", "value STRING", "a\n\xFF", "!in/f:2: the byte 0xFF");
}
END_TEST

START_TEST(each_file_tells_its_format_and_its_metadata)
{
    scratch_write("in/day=2026-01-31/a.CSV", "1\n");
    scratch_write("in/day=2026-02-01/no ending", " {\"id\":2}");
    ck_assert_str_eq(
        scan("any", "id INT, day DATE",
             "string_agg(concat_ws(' ', id, day, _metadata.file_path, _metadata.file_name, "
             "_metadata.file_size,"
             " abs(epoch(_metadata.file_modification_time) - epoch(now())) < 600), '|' ORDER BY id)"),
        "1 2026-01-31 in/day=2026-01-31/a.CSV a.CSV 2 true|2 2026-02-01 in/day=2026-02-01/no ending no "
        "ending 9 true");
    ck_assert_str_eq(scan("json pathGlobFilter=no* partitionColumns=", "id INT, day DATE", ROWS), "2|-");
    scratch_write("in/notes.txt", "3");
    assert_contains(scan("any", "id INT, day DATE", ROWS), "in/notes.txt: neither its name");
}
END_TEST

static const char *scan_range(const char *options, int64_t start, int64_t end)
{
    Tree *tree = tree_new(scratch.arena);
    const FileSource *source = source_of(tree, options, "id INT, name STRING");
    GPtrArray *files = listing_read(scratch.arena, source, scratch.access, NULL);
    SourceFile *file = files->pdata[0];
    file->start = start;
    file->end = end;
    return run_scan(tree, source, files, ROWS);
}

START_TEST(a_range_keeps_its_header_and_line_numbers)
{
    scratch_write("in/f", "name;id\na;1\nb;2\nc;x\n");
    ck_assert_str_eq(scan_range("csv", 12, 16), "2|b");
    assert_contains(scan_range("csv", 12, 20), "in/f:4: ");
    ck_assert_str_eq(scan_range("csv", 11, 16), "2|b");
    static const char wide[] = "\xFF\xFE"
                               "1\0,\0a\0\n\0"
                               "2\0,\0b\0\n\0"
                               "x\0,\0c\0";
    scratch_write_bytes("in/f", wide, sizeof wide - 1);
    ck_assert_str_eq(scan_range("csv", 10, 18), "2|b");
    assert_contains(scan_range("csv", 10, 24), "in/f:3: ");
}
END_TEST

START_TEST(the_end_of_a_growing_file_is_told)
{
    static const struct {
        const char *format, *content;
        FileEnd end;
    } cases[] = {
        {"json", "{\"id\":1}\n", {true, 9, TAIL_NONE}},
        {"json", "{\"id\":1}\n{\"id\":2}", {true, 9, TAIL_WHOLE}},
        {"json", "{\"id\":1}\n{\"name\":\"}", {true, 9, TAIL_UNFINISHED}},
        {"json", "[{\"id\":1}]", {false, 0, TAIL_WHOLE}},
        {"json", "[{\"id\":1},\n", {false, 0, TAIL_UNFINISHED}},
        {"csv", "1,a\n2,b", {true, 4, TAIL_UNSURE}},
        {"csv", "1,a\n2", {true, 4, TAIL_UNFINISHED}},
        {"csv", "1,a\n2,\"b\nc\n", {true, 4, TAIL_UNFINISHED}},
        {"csv", "1,a\n2,\"b\nc\"", {true, 4, TAIL_UNSURE}},
        {"csv", "1,a\n2,\"b\nc\"\n", {true, 12, TAIL_NONE}},
        {"csv", "1,5\" disk\n", {true, 10, TAIL_NONE}},
        {"parquet", "PAR1 and no footer", {false, 0, TAIL_UNFINISHED}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        scratch_write("in/f", cases[i].content);
        const FileSource *source = source_of(tree_new(scratch.arena), cases[i].format, "id INT, name STRING");
        FileEnd end, right = cases[i].end;
        ck_assert(file_end_find(source, listing_read(scratch.arena, source, scratch.access, NULL)->pdata[0],
                                &end, NULL));
        ck_assert_msg(end.can_resume == right.can_resume && end.records_end == right.records_end &&
                          end.tail == right.tail,
                      "%s: %d %d %d", cases[i].content, end.can_resume, (int)end.records_end, end.tail);
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("file_scan", &tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, json_values_are_exact_or_refused);
    tcase_add_test(tests, json_lines_are_whole_objects);
    tcase_add_test(tests, csv_fields_find_their_columns);
    tcase_add_test(tests, each_file_has_its_own_header_and_folders);
    tcase_add_test(tests, gzip_is_unpacked_and_checked);
    tcase_add_loop_test(tests, pieces_of_a_large_file_hold_each_line_once, 0, 4);
    tcase_add_test(tests, nested_values_outgrow_a_chunk);
    tcase_add_test(tests, long_lines_have_a_limit);
    tcase_add_test(tests, a_file_that_changed_since_the_listing_is_tried_again);
    tcase_add_test(tests, random_values_equal_their_casts);
    tcase_add_test(tests, every_cut_off_json_line_is_refused);
    tcase_add_test(tests, zstd_is_unpacked_and_checked);
    tcase_add_test(tests, text_is_read_by_line_or_whole);
    tcase_add_test(tests, each_file_tells_its_format_and_its_metadata);
    tcase_add_test(tests, a_range_keeps_its_header_and_line_numbers);
    tcase_add_test(tests, the_end_of_a_growing_file_is_told);
    return suite;
}
