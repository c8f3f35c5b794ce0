#include "daemon/budget.h"
#include "tests/unit/runner.h"

#define MIB(count) ((int64_t)(count)*MEBIBYTE)

START_TEST(one_gigabyte_leaves_most_to_the_heavy_slot)
{
    Budget budget;
    ck_assert(budget_plan(&(BudgetWishes){MIB(1024)}, (Machine){MIB(65536), 16}, &budget, NULL));
    ck_assert_int_eq(budget.lanes[LANE_LIGHT].slots, 2);
    ck_assert_int_eq(budget.lanes[LANE_LIGHT].slot_bytes, MIB(160));
    ck_assert_int_eq(budget.lanes[LANE_LIGHT].threads, 2);
    ck_assert_int_eq(budget.lanes[LANE_HEAVY].slot_bytes, MIB(608));
    ck_assert_int_eq(budget.lanes[LANE_HEAVY].threads, 8);
}
END_TEST

START_TEST(the_default_is_a_share_of_the_limit)
{
    Budget budget;
    ck_assert(budget_plan(&(BudgetWishes){0}, (Machine){MIB(100000), 8}, &budget, NULL));
    ck_assert_int_eq(budget.total_bytes, MIB(60000));
    ck_assert_int_eq(budget.lanes[LANE_LIGHT].slots, 8);
    ck_assert_int_eq(budget.lanes[LANE_LIGHT].slot_bytes, MIB(1024));
    ck_assert(budget_plan(&(BudgetWishes){0}, (Machine){MIB(800), 1}, &budget, NULL));
    ck_assert_int_eq(budget.total_bytes, MIB(800));
}
END_TEST

START_TEST(too_little_memory_is_refused_with_what_would_do)
{
    Budget budget;
    g_autoptr(GError) error = NULL;
    ck_assert(!budget_plan(&(BudgetWishes){MIB(671)}, (Machine){MIB(8192), 2}, &budget, &error));
    assert_contains(error->message, "--memory 672M");
    ck_assert(budget_plan(&(BudgetWishes){MIB(672)}, (Machine){MIB(8192), 2}, &budget, NULL));
}
END_TEST

START_TEST(slots_never_add_up_to_more_than_the_budget)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int planned = 0;
    for (int i = 0; i < 2000; i++) {
        BudgetWishes wishes = {MIB(g_rand_int_range(random, 400, 9000)),
                               {g_rand_int_range(random, 0, 9), g_rand_int_range(random, 0, 12)},
                               g_rand_boolean(random)};
        Budget budget;
        if (!budget_plan(&wishes, (Machine){MIB(8192), g_rand_int_range(random, 1, 64)}, &budget, NULL))
            continue;
        planned++;
        const LaneBudget *light = &budget.lanes[LANE_LIGHT], *heavy = &budget.lanes[LANE_HEAVY];
        const LaneBudget *spark = &budget.lanes[LANE_SPARK];
        ck_assert_int_eq(spark->slots, wishes.has_spark ? heavy->slots : 0);
        ck_assert_int_lt(light->slots * light->slot_bytes + heavy->slots * heavy->slot_bytes +
                             spark->slots * spark->slot_bytes,
                         wishes.memory_bytes);
        ck_assert_int_ge(light->slot_bytes, MIB(160));
        ck_assert_int_ge(heavy->slot_bytes, light->slot_bytes);
    }
    ck_assert_int_gt(planned, 1000);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("budget", &tests);
    tcase_add_test(tests, one_gigabyte_leaves_most_to_the_heavy_slot);
    tcase_add_test(tests, the_default_is_a_share_of_the_limit);
    tcase_add_test(tests, too_little_memory_is_refused_with_what_would_do);
    tcase_add_test(tests, slots_never_add_up_to_more_than_the_budget);
    return suite;
}
