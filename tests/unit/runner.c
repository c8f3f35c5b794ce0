#include "tests/unit/runner.h"

Suite *suite_with_case(const char *name, TCase **tests)
{
    enum { HANG_SECONDS = 300 };
    Suite *suite = suite_create(name);
    *tests = tcase_create(name);
    tcase_set_timeout(*tests, HANG_SECONDS);
    suite_add_tcase(suite, *tests);
    return suite;
}

int main(void)
{
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    /* check calls a run of no tests a success. */
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? 0 : 1;
}
