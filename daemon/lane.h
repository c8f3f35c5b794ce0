#pragma once

typedef enum { LANE_LIGHT, LANE_HEAVY, LANE_COUNT } Lane;

static inline const char *lane_name(Lane lane)
{
    return lane == LANE_HEAVY ? "heavy" : "light";
}
