#pragma once

/* Spark's lane takes the heavy jobs that run on a cluster. Its workers only plan, and decode users' files. */
typedef enum { LANE_LIGHT, LANE_HEAVY, LANE_SPARK, LANE_COUNT } Lane;

static inline const char *lane_name(Lane lane)
{
    return lane == LANE_SPARK ? "spark" : lane == LANE_HEAVY ? "heavy" : "light";
}
