#pragma once
#include "plan/plan.h"

/* Whether changes to the inputs of `rel`, which may be NULL, can only add to its rows. */
bool plan_is_append_only(const Plan *plan, Rel *rel);
