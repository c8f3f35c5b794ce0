/* Files as people and spreadsheets save them. */
#include "engine/files/records.h"
#include "tests/unit/scan_fixture.h"

#define SCHEMA "order_id INT, city STRING, amount DECIMAL(9,2), day DATE"
#define TABLE "1|Köln|1234.50|2026-01-31\n2|Rome|-7.25|2026-02-01"
#define HEADER "order_id,city,amount,day\n"
#define BODY "1,Köln,1234.5,2026-01-31\n2,Rome,-7.25,2026-02-01\n"

START_TEST(saved_forms_give_the_clean_table)
{
    static const char *const forms[] = {
        HEADER BODY,
        BODY,
        "\xEF\xBB\xBF"
        "order_id,city,amount,day\r\n1,Köln,1234.5,2026-01-31\r\n,,,\r\n\r\n2,Rome,-7.25,2026-02-01",
        "order_id;city;amount;day\n1;Köln;1.234,50;31.01.2026\n2;Rome;-7,25;01.02.2026\n",
        "1;Köln;1234,5;31/01/2026\n2;Rome;-7,25;01/02/2026\n",
        "order_id\tcity\tamount\tday\n1\tKöln\t1,234.50\t1/31/2026\n2\tRome\t-7.25\t2/1/2026\n",
        "sep=|\n1|Köln|1\u202F234,5|31 Jan 2026\n2|Rome|\u22127,25|February 1, 2026\n",
        "Orders, 2026\nExported:,2026-03-01\n\n" HEADER BODY,
        "Orders,,,\n" HEADER BODY,
        " Order ID , CÍTY, Amount, Day\n1.0, Köln, \"1'234.50\", 2026/01/31\n2.0, Rome, -7.25, 2026/2/1\n",
        "day,amount,orderId,city,\n2026-01-31,\"1234,5\",1,Köln,\n2026-02-01,\"-7,25\",2,Rome,\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        check_file("csv", SCHEMA, forms[i], TABLE);
    /* Records above a header are no title. */
    check_file("csv header=true", SCHEMA, BODY "\n" HEADER BODY, "!lacks the column");
}
END_TEST

START_TEST(encodings_are_marked_or_named)
{
    static const char *const cases[][4] = {
        {"UTF-16LE", "\uFEFF", "csv", TABLE},
        {"UTF-16BE", "\uFEFF", "csv", TABLE},
        {"UTF-32LE", "\uFEFF", "csv", TABLE},
        {"UTF-16BE", "", "csv encoding=UTF-16BE", TABLE},
        {"UTF-16LE", "", "csv", "set encoding => 'UTF-16LE'"},
        {"windows-1252", "", "csv encoding=windows-1252", TABLE},
        {"windows-1252", "", "csv", "in/f:2: the byte 0xF6 is not UTF-8"},
        {"UTF-8", "\uFEFF", "csv encoding=windows-1252", TABLE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        gsize length = 0;
        g_autofree char *bytes = g_convert(arena_printf(scratch.arena, "%s" HEADER BODY, cases[i][1]), -1,
                                           cases[i][0], "UTF-8", NULL, &length, NULL);
        scratch_write_bytes("in/f", bytes, length);
        assert_contains(scan(cases[i][2], SCHEMA, ROWS), cases[i][3]);
    }
    check_file("csv encoding=windows-1252", "v STRING", "a\n\x81\nb", "!in/f:2: ");
}
END_TEST

START_TEST(values_with_two_meanings_need_evidence_or_an_option)
{
    static const char *const cases[][4] = {
        {"csv", "n DOUBLE, m INT", "1.234,1", "1.234|1"},
        {"csv", "n DOUBLE, m INT", "1.234;1", "!set decimalSeparator"},
        {"csv", "n DOUBLE, m INT", "\"1,234\",1", "!set decimalSeparator"},
        {"csv decimalSeparator=,", "n DOUBLE, m INT", "1,234;1.000", "1.234|1000"},
        {"csv", "s STRING, n DOUBLE", "Ann;1,5", "!set the one that is meant"},
        {"csv", "n INT, s STRING", "1,a;b", "1|a;b"},
        {"csv decimalSeparator=. sep=;", "n DOUBLE, m INT", "1.234;1,000", "1.234|1000"},
        {"csv", "n DOUBLE, m INT", "1.234;1\n0,5;2.000", "1234.0|1\n0.5|2000"},
        {"csv", "n DOUBLE, m INT", "1.234;1\n0.5;2,000", "1.234|1\n0.5|2000"},
        {"csv", "n DOUBLE, m INT", "0.5;1\n0.5;1\n0,5;1", "!in/f:3: \"0,5\" does not fit"},
        {"csv", "n BIGINT", "192.168.100.200", "!does not fit"},
        {"csv", "n DOUBLE", "12%", "!does not fit"},
        {"csv", "d DATE", "01/02/2026\n03/04/2026", "!set dateFormat"},
        {"csv", "d DATE", "13/02/2026\n02/13/2026", "!set dateFormat"},
        {"csv", "d DATE", "31/01/26", "!as dateFormat says"},
        {"csv dateFormat=M/d/yy", "d DATE", "01/02/26", "2026-01-02"},
        {"csv dateFormat=yyyy-dd-MM", "d DATE", "2026-01-02", "2026-02-01"},
        {"json", "t TIMESTAMP", "{\"t\":\"1/2/2026 3:04 PM\"}\n{\"t\":\"1/13/2026\"}",
         "2026-01-02 15:04:00\n2026-01-13 00:00:00"},
        {"csv timeZone=Europe/Paris", "t TIMESTAMP, z TIMESTAMP, n TIMESTAMP_NTZ",
         "2026-07-01 12:00,2026-07-01 12:00Z,2026-07-01 12:00",
         "2026-07-01 10:00:00|2026-07-01 12:00:00|2026-07-01 12:00:00"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check_file(cases[i][0], cases[i][1], cases[i][2], cases[i][3]);
}
END_TEST

START_TEST(a_header_is_found_without_a_schema)
{
    static const char *const cases[][2] = {
        {"a,b\n1,2", "a b"},
        {"a;b\n1,5;2,5\n3,5;4,5", "a b"},
        {"Report\n\nname;city\nAnn;Rome", "name city"},
        {"Sales, 2026\nid,name,city\n1,Ann,Rome\n2,Bob,Oslo", "id name city"},
        {"Report,,\nid,name,city\n1,Ann,Rome", "id name city"},
        {"Who,,Sums,\nid,name,net,tax\n1,Ann,2,3", "id name net tax"},
        {"a,b,,\nw,x,y,z\ns,t,u,v", "may be a title"},
        {",name\n0,Ann", "_c0 name"},
        {"a,A,b\nx,y,z", "a0 A1 b"},
        {"tags\n1;2\n3;4", "tags"},
        {"tags\na;b\nc;d", "the first line may be a title"},
        {"1,Ann\n2,Bob", "the first row holds a number"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        scratch_write("in/f", cases[i][0]);
        FileSource *source = source_of(tree_new(scratch.arena), "csv", "unused INT");
        source->schema = NULL;
        source->is_inferred = true;
        g_autoptr(GError) error = NULL;
        const CsvFile *csv =
            csv_file_open(scratch.arena, source,
                          listing_read(scratch.arena, source, scratch.access, NULL)->pdata[0], &error);
        if (!csv) {
            assert_contains(error->message, cases[i][1]);
            continue;
        }
        const char *names = NULL;
        FOR_EACH (char, name, csv_file_names(csv))
            names = names ? arena_printf(scratch.arena, "%s %s", names, name) : name;
        ck_assert_pstr_eq(names, cases[i][1]);
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("file_habits", &tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, saved_forms_give_the_clean_table);
    tcase_add_test(tests, encodings_are_marked_or_named);
    tcase_add_test(tests, values_with_two_meanings_need_evidence_or_an_option);
    tcase_add_test(tests, a_header_is_found_without_a_schema);
    return suite;
}
