#pragma once
#include "engine/files/text.h"
#include "sql/values/number.h"

#include <duckdb.h>

/* Scalar functions in C, which DuckDB calls from any of its threads. Most are written for one row. */

typedef struct {
    void *data;
    uint64_t *validity;
    duckdb_vector vector;
    duckdb_type stored_as; /* DECIMAL: the integer that holds it */
    int scale;
} Values;

typedef struct {
    Values *inputs;
    int count; /* of the inputs */
    idx_t row;
    duckdb_vector output;
    void *results;
    Values *fields;    /* of a STRUCT result; each is NULL until it is given a value */
    GString *text;     /* empty at the start of each row */
    GHashTable *cache; /* see call_cached */
    Text last_text;
    void *last_made;
    Text zone_name; /* see call_zone */
    GTimeZone *zone;
    Arena *arena;          /* lasts for the chunk */
    GString *scratch[3];   /* see call_scratch */
    struct Nested *nested; /* see call_nested */
    GError *error;
} Call;

/* `signature` has a letter for each parameter, then ">" and one for the result: b BOOLEAN, i INTEGER, l
 * BIGINT, u UBIGINT, f FLOAT, d DOUBLE, s VARCHAR, y BLOB, D DATE, T TIMESTAMP, S VARCHAR[], L BIGINT[], a
 * any type, and n, which is any DECIMAL as a parameter and one of 38 digits as a result, where m is one
 * of 18. A result may be R, a STRUCT of unnamed VARCHARs. After "*", the last parameter repeats. */
typedef struct {
    const char *name, *signature;
    void (*compute)(Call *call);
    duckdb_scalar_function_t compute_all; /* in place of `compute`: for a whole chunk of flat vectors */
    bool sees_nulls; /* otherwise a NULL argument gives NULL without a call of `compute` */
    bool is_volatile;
    int scale;       /* of a DECIMAL result */
    int field_count; /* of a STRUCT result */
} Scalar;

/* A `scalar` with `compute` must outlive the database. `compute_all` gets `context` from
 * duckdb_scalar_function_get_extra_info. */
bool scalar_register(duckdb_connection connection, const Scalar *scalar, void *context, GError **error);

/* Adds weir_wide_S and weir_narrow_S for each scale S. They give a DECIMAL(38,0) that scale, keeping its
 * digits. */
bool decimal_points_register(duckdb_connection connection, GError **error);

bool distinct_aggregates_register(duckdb_connection connection, GError **error);

/* Adds weir_json_fields_N for each N up to MAX_DIRECT_JSON_FIELDS. */
bool json_fields_register(duckdb_connection connection, GError **error);

/* Each up to one without a name. */
extern const Scalar number_scalars[], decimal_scalars[], cast_scalars[], string_scalars[], regex_scalars[],
    time_scalars[], zone_scalars[], colon_scalars[], json_scalars[], from_json_scalars[], csv_scalars[],
    url_scalars[], hash_scalars[], encoding_scalars[], format_scalars[], word_scalars[], set_scalars[],
    statistic_scalars[];

#define ARGUMENT(call, index, Type) (((Type *)(call)->inputs[index].data)[(call)->row])
#define RESULT(call, Type) (((Type *)(call)->results)[(call)->row])

static inline bool string_is_inlined(const duckdb_string_t *string)
{
    return string->value.inlined.length <= sizeof string->value.inlined.inlined;
}

static inline Text string_text(const duckdb_string_t *string)
{
    const char *at = string_is_inlined(string) ? string->value.inlined.inlined : string->value.pointer.ptr;
    return (Text){at, at + string->value.inlined.length};
}

static inline Text call_text(const Call *call, int index)
{
    return string_text(&ARGUMENT(call, index, duckdb_string_t));
}

static inline bool value_is_null(const Values *values, idx_t row)
{
    return values->validity && !(values->validity[row / 64] >> row % 64 & 1);
}

static inline bool call_is_null(const Call *call, int index)
{
    return value_is_null(&call->inputs[index], call->row);
}

static inline void call_append(Call *call, Text text)
{
    buffer_append(call->text, text);
}

Values values_of(duckdb_vector vector, bool is_decimal);

static inline Int128 value_decimal(const Values *values, idx_t row)
{
    const duckdb_hugeint *wide = values->data;
    switch (values->stored_as) {
    case DUCKDB_TYPE_SMALLINT:
        return ((int16_t *)values->data)[row];
    case DUCKDB_TYPE_INTEGER:
        return ((int32_t *)values->data)[row];
    case DUCKDB_TYPE_BIGINT:
        return ((int64_t *)values->data)[row];
    default:
        return wide[row].upper * ((Int128)1 << 64) + wide[row].lower;
    }
}

static inline Int128 call_decimal(const Call *call, int index)
{
    return value_decimal(&call->inputs[index], call->row);
}

void return_null(Call *call);
void return_text(Call *call, Text text);
/* Returns `call->text`. */
void return_buffer(Call *call);

static inline void return_decimal(Call *call, Int128 unscaled)
{
    RESULT(call, duckdb_hugeint) = (duckdb_hugeint){(uint64_t)unscaled, (int64_t)(unscaled >> 64)};
}

void return_field(Call *call, guint index, Text text);
void return_null_field(Call *call, guint index);

/* A list is started, then added to. */
void return_list(Call *call);
void return_item(Call *call, Text text);
void return_number_item(Call *call, int64_t number);

/* One of the call's buffers, emptied. */
static inline GString *call_scratch(Call *call, int index)
{
    if (!call->scratch[index])
        call->scratch[index] = text_buffer_new(call->arena);
    return buffer_clear(call->scratch[index]);
}

/* Fails the query. */
void call_fail(Call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Fails the query, or gives NULL if the argument at `lenient_index` is true. */
void call_refuse(Call *call, int lenient_index, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* The start of `text`, fit for a message. Good until the call's next use of its `text`. */
const char *call_excerpt(Call *call, Text text);

/* The time zone that an argument names. NULL, for UTC, if the call has no such argument or has failed. */
GTimeZone *call_zone(Call *call, int index);

/* What `make` gives for the text of an argument, made once for the rows of a chunk. NULL if the call has
 * failed. */
void *call_cached(Call *call, int index, void *(*make)(Text text, GError **error), GDestroyNotify destroy);
