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
        {"Report:,Sales\nid,net\n1,2", "may be a remark"},
        {"# made by x, y\nid,net\n1,2", "may be a remark"},
        {"#id,net\n1,2", "#id net"},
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

START_TEST(totals_and_units_are_no_records)
{
    static const char *const cases[][3] = {
        {"csv", "k,n\na,1.5\nb,2\nTotal,3.5", "2\n4: Total,3.5"},
        {"csv", "k;n\na;1.000,5\nb;2\nSumme:;1.002,5\n", "2\n4: Summe:;1.002,5"},
        {"csv", "k,n\n7,3\nTOTAL,3", "1\n3: TOTAL,3"},
        {"csv", "k,n\na,1\na,2\na Total,3\nb,4\nb Total,4\nGrand Total,7",
         "3\n4: a Total,3\n6: b Total,4\n7: Grand Total,7"},
        {"csv", "k,n\nShell,1\nBP,2\nTotal,4", "3"},
        {"csv", "k,n\nShell,1\nTotal,1", "2"},
        {"csv", "k,n\na,1\nb,2\nc,3", "3"},
        {"csv keepSummaryRows=true", "k,n\na,1\nb,2\nTotal,3", "3"},
        {"csv", "k,n\ns,m/s\n1,2\n3,4", "2\n2: s,m/s"},
        {"csv", "k,n\n,kg\na,2\nb,4", "2\n2: ,kg"},
        {"csv", "k,n\nN/A,N/A\n1,2", "2"},
        {"csv", "k,n\na,many\nb,2", "2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        scratch_write("in/f", cases[i][1]);
        ck_assert_str_eq(scan_rejecting(cases[i][0], "k STRING, n STRING", "count(*)::VARCHAR"), cases[i][2]);
    }
}
END_TEST

START_TEST(a_header_with_other_names_is_not_read_past)
{
    const char *schema = "net STRING, tax STRING", *content = "steuer,netto\n19,100";
    check_file("csv", schema, content, "!its names are not the schema's");
    check_file("csv header=true enforceSchema=true", schema, content, "19|100");
    check_file("csv header=false", schema, content, "steuer|netto\n19|100");
}
END_TEST

START_TEST(a_file_that_vanishes_after_the_listing_is_passed_over_only_on_request)
{
    scratch_write("in/a", "1\n");
    scratch_write("in/b", "2\n");
    Tree *tree = tree_new(scratch.arena);
    FileSource *source = source_of(tree, "csv ignoreMissingFiles=true", "n INT");
    const GPtrArray *files = listing_read(scratch.arena, source, scratch.access, NULL);
    ck_assert_int_eq(unlink(scratch_path("in/a")), 0);
    ck_assert_str_eq(run_scan(tree, source, files, ROWS), "2");
    source->ignore_missing_files = false;
    assert_contains(run_scan(tree, source, files, ROWS), "PASSING in/a");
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
    tcase_add_test(tests, totals_and_units_are_no_records);
    tcase_add_test(tests, a_header_with_other_names_is_not_read_past);
    tcase_add_test(tests, a_file_that_vanishes_after_the_listing_is_passed_over_only_on_request);
    return suite;
}
