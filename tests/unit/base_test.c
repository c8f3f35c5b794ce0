#include "base/arena.h"
#include "base/error.h"
#include "base/json.h"
#include "tests/unit/runner.h"

START_TEST(for_each_honours_break_and_continue)
{
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *words = arena_list_of(arena, "a", "skip", "b", "stop", "c", NULL);
    g_autoptr(GString) seen = g_string_new(NULL);
    FOR_EACH (const char, word, words) {
        if (g_str_equal(word, "skip"))
            continue;
        if (g_str_equal(word, "stop"))
            break;
        g_string_append_printf(seen, "%s%u", word, word_index);
    }
    ck_assert_str_eq(seen->str, "a0b2");
}
END_TEST

START_TEST(integers_keep_every_digit)
{
    g_autoptr(cJSON) object = cJSON_CreateObject();
    json_add_int(object, "n", 5000000000000001);
    g_autofree char *text = json_print(object);
    ck_assert_str_eq(text, "{\"n\":5000000000000001}");
    g_autoptr(cJSON) again = json_parse(text, NULL);
    ck_assert_int_eq(json_int(again, "n"), 5000000000000001);
}
END_TEST

START_TEST(text_after_a_json_value_is_refused)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(json_parse("{} x", &error));
    ck_assert_int_eq(error_code(error), WEIR_ERROR_INVALID);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("base", &tests);
    tcase_add_test(tests, for_each_honours_break_and_continue);
    tcase_add_test(tests, integers_keep_every_digit);
    tcase_add_test(tests, text_after_a_json_value_is_refused);
    return suite;
}
