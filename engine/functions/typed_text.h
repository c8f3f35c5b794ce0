#pragma once
#include "engine/functions/json_text.h"
#include "sql/values/time_pattern.h"

/* What from_json and from_csv share. A C function cannot choose the type of its result, so they write JSON
 * that holds only what fits the schema, in a spelling that DuckDB's json_transform reads without loss. For
 * a flat STRUCT, from_json gives each field as text to be cast instead.
 *
 * Their arguments are the text, a plan, and perhaps a time zone. A plan is a JSON object of the options, by
 * their names in lower case, and the schema under "type". */
typedef struct {
    Arena *arena;
    const cJSON *options;
    const Type *type;
    TimePattern *date_pattern, *timestamp_pattern, *ntz_pattern; /* or NULL */
    bool fails_fast;
    GTimeZone *zone;
} TextPlan;

/* NULL if the call has failed. */
const TextPlan *call_plan(Call *call);

/* Appends `text` as a value of `type`, which is neither nested nor BINARY. If it is none, returns false and
 * appends nothing. */
bool typed_append(const TextPlan *plan, const Type *type, Text text, GString *out);
/* Fails the call, as the mode FAILFAST asks. */
void typed_fail_fast(Call *call);
