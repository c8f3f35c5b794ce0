#pragma once
#include <check.h>
#include <glib.h>
#include <stdbool.h>

/* Each test program defines this. */
Suite *test_suite(void);

/* A suite of one test case, which is returned in `tests`. */
Suite *suite_with_case(const char *name, TCase **tests);

#define assert_no_error(error) ck_assert_msg(!(error), "%s", (error) ? (error)->message : "")
#define assert_contains(text, part) ck_assert_msg(strstr(text, part), "expected \"%s\" in: %s", part, text)
