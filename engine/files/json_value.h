#pragma once
#include "engine/files/json_cursor.h"
#include "engine/files/slot.h"

/* Reads a string, a number or a word into a slot. Sets `*is_misfit` if it fails only because the value is not
 * of the slot's type. */
bool json_read_scalar(JsonCursor *cursor, Slot *slot, idx_t index, bool *is_misfit);

/* Whether no two of a MAP's keys from `first` on are the same. They are strings. */
bool json_check_keys_distinct(JsonCursor *cursor, const Slot *map, idx_t first);
