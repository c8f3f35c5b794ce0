#include "daemon/budget.h"

#include "base/error.h"

/* Sizes are in MiB. */
enum {
    DAEMON_RESERVE = 96,
    LIGHT_SLOT_MIN = 160,
    LIGHT_SLOT_MAX = 1024,
    HEAVY_SLOT_MIN = 256,
    PER_THREAD = 75,
    DEFAULT_TOTAL_MIN = 1024,
    DEFAULT_TOTAL_PERCENT = 60,
    LIGHT_LANE_PERCENT = 30,
    DEFAULT_LIGHT_SLOTS_MIN = 2,
};

static int64_t default_total(Machine machine)
{
    int64_t limit = machine.memory_bytes / MEBIBYTE;
    return MAX(limit * DEFAULT_TOTAL_PERCENT / 100, MIN(limit, DEFAULT_TOTAL_MIN));
}

static LaneBudget lane_budget(int64_t slots, int64_t slot_size, int cores)
{
    return (LaneBudget){(int)slots, slot_size * MEBIBYTE, (int)CLAMP(slot_size / PER_THREAD, 1, cores)};
}

bool budget_plan(const BudgetWishes *wishes, Machine machine, Budget *budget, GError **error)
{
    int64_t total = wishes->memory_bytes ? wishes->memory_bytes / MEBIBYTE : default_total(machine);
    int64_t light_share = total * LIGHT_LANE_PERCENT / 100;
    int64_t light_slots = wishes->slots[LANE_LIGHT];
    if (!light_slots)
        light_slots = MAX(DEFAULT_LIGHT_SLOTS_MIN, MIN(machine.cores, light_share / LIGHT_SLOT_MIN));
    int64_t heavy_slots = MAX(wishes->slots[LANE_HEAVY], 1);
    int64_t spark_slots = wishes->has_spark ? heavy_slots : 0;
    int64_t small_slots = light_slots + spark_slots;

    int64_t least = DAEMON_RESERVE + small_slots * LIGHT_SLOT_MIN + heavy_slots * HEAVY_SLOT_MIN;
    if (total < least)
        return fail(error, WEIR_ERROR_INVALID,
                    "a memory budget of %" G_GINT64_FORMAT "M is too small: %d incremental and %d snapshot "
                    "workers need --memory %" G_GINT64_FORMAT "M or more",
                    total, (int)light_slots, (int)heavy_slots, least);

    /* A heavy slot is never the smaller. */
    int64_t light_size = CLAMP(light_share / small_slots, LIGHT_SLOT_MIN, LIGHT_SLOT_MAX);
    light_size = MIN(light_size, (total - DAEMON_RESERVE) / (small_slots + heavy_slots));
    light_size = MIN(light_size, LIGHT_SLOT_MIN + (total - least) / small_slots);
    int64_t heavy_size = (total - DAEMON_RESERVE - small_slots * light_size) / heavy_slots;
    budget->total_bytes = total * MEBIBYTE;
    budget->lanes[LANE_LIGHT] = lane_budget(light_slots, light_size, machine.cores);
    budget->lanes[LANE_HEAVY] = lane_budget(heavy_slots, heavy_size, machine.cores);
    budget->lanes[LANE_SPARK] = lane_budget(spark_slots, light_size, machine.cores);
    return true;
}
