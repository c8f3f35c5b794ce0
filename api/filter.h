#pragma once
#include "base/json.h"

/* Parses terms joined by AND, each `field OPERATOR 'value'` or `field IN ('value', ...)`, into
 * [{field, operator, values}], with fields and operators in lower case. `text` may be NULL. */
cJSON *filter_parse(const char *text, GError **error);

/* Reads `field`, `field asc` or `field desc`. Returns false if the text is none of those. */
bool order_parse(const char *text, const char *field, bool *descends);
