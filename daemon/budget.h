#pragma once
#include "base/machine.h"
#include "daemon/lane.h"

#include <glib.h>
#include <stdbool.h>

enum { MEBIBYTE = 1 << 20 };

/* What the operator asked for; 0 leaves the choice to Weir. */
typedef struct {
    int64_t memory_bytes;
    int slots[LANE_COUNT]; /* Spark's lane has as many as the heavy one, or none */
    bool has_spark;
} BudgetWishes;

typedef struct {
    int slots;
    int64_t slot_bytes;
    int threads; /* of each worker */
} LaneBudget;

/* How memory is shared. The slots and the daemon's own reserve add up to no more than the total. */
typedef struct {
    int64_t total_bytes;
    LaneBudget lanes[LANE_COUNT];
} Budget;

/* WEIR_ERROR_INVALID if the memory cannot hold the slots. */
bool budget_plan(const BudgetWishes *wishes, Machine machine, Budget *budget, GError **error);
