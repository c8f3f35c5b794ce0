#pragma once
#include "engine/files/row.h"

/* Fills a row from JSON objects. It lives in its arena. */
typedef struct JsonRow JsonRow;

JsonRow *json_row_new(Arena *arena, Row *row);

/* `text` is followed by a NUL. Fails as a Format's `store` does. */
bool json_row_store(JsonRow *json, Text text, idx_t index, GError **error);
