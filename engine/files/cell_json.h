#pragma once
#include "engine/files/slot.h"

/* Appends the value that an attached slot has at `index` as JSON, with all its digits. `target` is the slot
 * that will read it back, or NULL: bytes are Base64 unless they are meant as a STRING. */
void cell_append_json(GString *out, const Slot *slot, idx_t index, const Slot *target);
