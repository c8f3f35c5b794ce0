#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Reads a size above 0 as Spark spells it: "1000000", "64m", "10GB". */
bool byte_size_parse(const char *text, int64_t *bytes);
