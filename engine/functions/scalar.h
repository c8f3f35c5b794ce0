#pragma once
#include "sql/values/number.h"

#include <duckdb.h>

/* Scalar functions that are written for one row. A NULL argument gives NULL without a call. */

enum { MAX_SCALAR_ARGUMENTS = 4 };

typedef struct {
    void *data;
    uint64_t *validity;
    duckdb_vector vector;
    duckdb_type stored_as; /* DECIMAL: the integer that holds it */
    int scale;
} Input;

typedef struct {
    Input inputs[MAX_SCALAR_ARGUMENTS];
    idx_t row;
    duckdb_vector output;
    void *results;
    GString *text;     /* empty at the start of each row */
    GHashTable *cache; /* see call_cached */
    Text last_text;
    void *last_made;
    GError *error;
} Call;

/* `signature` has a letter for each parameter, then ">" and one for the result: b BOOLEAN, i INTEGER, l
 * BIGINT, f FLOAT, d DOUBLE, s VARCHAR, y BLOB, D DATE, T TIMESTAMP, S VARCHAR[], and n, which is any DECIMAL
 * as a parameter and DECIMAL(38,0) as a result. */
typedef struct {
    const char *name, *signature;
    void (*compute)(Call *call);
    duckdb_scalar_function_t compute_all; /* in place of `compute`: for a whole chunk of rows */
} Scalar;

/* Each up to one without a name. */
extern const Scalar number_scalars[], decimal_scalars[], cast_scalars[], string_scalars[], regex_scalars[],
    time_scalars[];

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

Int128 call_decimal(const Call *call, int index);

void return_null(Call *call);
void return_text(Call *call, Text text);
/* Returns `call->text`. */
void return_buffer(Call *call);
void return_decimal(Call *call, Int128 unscaled);
/* A list is started, then added to. */
void return_list(Call *call);
void return_item(Call *call, Text text);

/* Fails the query. */
void call_fail(Call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The start of `text`, fit for a message. Good until the call's next use of its `text`. */
const char *call_excerpt(Call *call, Text text);

/* What `make` gives for the text of an argument, made once for the rows of a chunk. NULL if the call has
 * failed. */
void *call_cached(Call *call, int index, void *(*make)(Text text, GError **error), GDestroyNotify destroy);
