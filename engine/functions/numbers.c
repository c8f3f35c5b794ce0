#include "engine/functions/scalar.h"
#include "sql/values/calendar.h"

#include <math.h>

static void divide_all(duckdb_function_info info, duckdb_data_chunk chunk, duckdb_vector output)
{
    duckdb_vector left = duckdb_data_chunk_get_vector(chunk, 0),
                  right = duckdb_data_chunk_get_vector(chunk, 1);
    const double *dividends = duckdb_vector_get_data(left), *divisors = duckdb_vector_get_data(right);
    const uint64_t *left_valid = duckdb_vector_get_validity(left),
                   *right_valid = duckdb_vector_get_validity(right);
    double *quotients = duckdb_vector_get_data(output);
    duckdb_vector_ensure_validity_writable(output);
    uint64_t *valid = duckdb_vector_get_validity(output);
    idx_t rows = duckdb_data_chunk_get_size(chunk);
    for (idx_t word = 0; word * 64 < rows; word++)
        valid[word] =
            (left_valid ? left_valid[word] : UINT64_MAX) & (right_valid ? right_valid[word] : UINT64_MAX);
    for (idx_t row = 0; row < rows; row++)
        if (divisors[row] != 0)
            quotients[row] = dividends[row] / divisors[row];
        else if (valid[row / 64] >> row % 64 & 1)
            duckdb_scalar_function_set_error(info, "division by zero; try_divide gives NULL instead");
}

static void floor_quotient(Call *call)
{
    RESULT(call, int64_t) = floor_divide(ARGUMENT(call, 0, int64_t), ARGUMENT(call, 1, int64_t));
}

/* With a third argument that is true, pmod. */
static void integer_remainder(Call *call)
{
    int64_t divisor = ARGUMENT(call, 1, int64_t);
    if (!divisor) {
        call_fail(call, "remainder by zero");
        return;
    }
    int64_t rest = divisor == -1 ? 0 : ARGUMENT(call, 0, int64_t) % divisor;
    RESULT(call, int64_t) = rest < 0 && divisor > 0 && ARGUMENT(call, 2, bool) ? rest + divisor : rest;
}

static void double_remainder(Call *call)
{
    double divisor = ARGUMENT(call, 1, double), rest = fmod(ARGUMENT(call, 0, double), divisor);
    if (divisor == 0)
        call_fail(call, "remainder by zero");
    RESULT(call, double) = rest < 0 && ARGUMENT(call, 2, bool) ? fmod(rest + divisor, divisor) : rest;
}

static void double_round(Call *call)
{
    RESULT(call, double) = floating_round(ARGUMENT(call, 0, double), false, ARGUMENT(call, 1, int32_t));
}

static void float_round(Call *call)
{
    RESULT(call, float) = (float)floating_round(ARGUMENT(call, 0, float), true, ARGUMENT(call, 1, int32_t));
}

/* As Java turns a double into a long. */
static int64_t as_long(double value)
{
    return isnan(value) ? 0 : value >= 0x1p63 ? INT64_MAX : value <= -0x1p63 ? INT64_MIN : (int64_t)value;
}

static void saturate(Call *call)
{
    RESULT(call, int64_t) = as_long(ARGUMENT(call, 0, double));
}

static void power(Call *call)
{
    double base = ARGUMENT(call, 0, double), exponent = ARGUMENT(call, 1, double);
    RESULT(call, double) = fabs(base) == 1 && !isfinite(exponent) ? NAN : pow(base, exponent);
}

static void log_of_one_plus(Call *call)
{
    RESULT(call, double) = log1p(ARGUMENT(call, 0, double));
}

static void power_of_e_less_one(Call *call)
{
    RESULT(call, double) = expm1(ARGUMENT(call, 0, double));
}

static void hypotenuse(Call *call)
{
    RESULT(call, double) = hypot(ARGUMENT(call, 0, double), ARGUMENT(call, 1, double));
}

static void nearest_even(Call *call)
{
    RESULT(call, double) = rint(ARGUMENT(call, 0, double));
}

/* A number, a distance and the number's width in bits. The distance wraps at that width. */
static int shift_distance(const Call *call)
{
    return ARGUMENT(call, 1, int32_t) & (ARGUMENT(call, 2, int32_t) - 1);
}

static void return_bits(Call *call, uint64_t bits)
{
    RESULT(call, int64_t) = ARGUMENT(call, 2, int32_t) == 64 ? (int64_t)bits : (int32_t)bits;
}

static void shift_left(Call *call)
{
    return_bits(call, ARGUMENT(call, 0, uint64_t) << shift_distance(call));
}

static void shift_right(Call *call)
{
    return_bits(call, ARGUMENT(call, 0, int64_t) >> shift_distance(call));
}

static void shift_in_zeros(Call *call)
{
    uint64_t bits = ARGUMENT(call, 0, uint64_t) & UINT64_MAX >> (64 - ARGUMENT(call, 2, int32_t));
    return_bits(call, bits >> shift_distance(call));
}

/* A value, the two ends of the range, and how many buckets it has. */
static void width_bucket(Call *call)
{
    double value = ARGUMENT(call, 0, double), from = ARGUMENT(call, 1, double),
           to = ARGUMENT(call, 2, double);
    int64_t buckets = ARGUMENT(call, 3, int64_t);
    if (buckets <= 0 || buckets == INT64_MAX || isnan(value) || from == to || !isfinite(from) ||
        !isfinite(to))
        return_null(call);
    else if (from < to ? value < from : value > from)
        RESULT(call, int64_t) = 0;
    else if (from < to ? value >= to : value <= to)
        RESULT(call, int64_t) = buckets + 1;
    else
        RESULT(call, uint64_t) = (uint64_t)as_long((double)buckets * (value - from) / (to - from)) + 1;
}

/* An index, an array's length and where indexes start, to DuckDB's index. From 1, they may also count back.
 */
static void checked_index(Call *call)
{
    int64_t index = ARGUMENT(call, 0, int64_t), length = ARGUMENT(call, 1, int64_t);
    bool from_one = ARGUMENT(call, 2, int32_t);
    if (from_one && !index)
        call_fail(call, "element_at counts from 1, so there is no index 0");
    else if (from_one ? index < -length || index > length : index < 0 || index >= length)
        call_fail(call,
                  "the index %" G_GINT64_FORMAT " is outside an array of %" G_GINT64_FORMAT
                  " elements; %s gives NULL instead",
                  index, length, from_one ? "try_element_at" : "get");
    else
        RESULT(call, int64_t) = index + !from_one;
}

static void sequence_step(Call *call)
{
    int64_t start = ARGUMENT(call, 0, int64_t), stop = ARGUMENT(call, 1, int64_t),
            step = ARGUMENT(call, 2, int64_t);
    if (start != stop && (!step || (step > 0) != (start < stop)))
        call_fail(call, "a sequence's step must lead from its start to its stop");
    RESULT(call, int64_t) = step ? step : 1;
}

const Scalar number_scalars[] = {
    {"weir_divide", "dd>d", .compute_all = divide_all},
    {"weir_floor_divide", "ll>l", floor_quotient},
    {"weir_integer_remainder", "llb>l", integer_remainder},
    {"weir_double_remainder", "ddb>d", double_remainder},
    {"weir_double_round", "di>d", double_round},
    {"weir_float_round", "fi>f", float_round},
    {"weir_saturate", "d>l", saturate},
    {"weir_power", "dd>d", power},
    {"weir_log1p", "d>d", log_of_one_plus},
    {"weir_index", "lli>l", checked_index},
    {"weir_sequence_step", "lll>l", sequence_step},
    {"weir_expm1", "d>d", power_of_e_less_one},
    {"weir_hypot", "dd>d", hypotenuse},
    {"weir_rint", "d>d", nearest_even},
    {"weir_shiftleft", "lii>l", shift_left},
    {"weir_shiftright", "lii>l", shift_right},
    {"weir_shiftrightunsigned", "lii>l", shift_in_zeros},
    {"weir_width_bucket", "dddl>l", width_bucket},
    {NULL},
};
