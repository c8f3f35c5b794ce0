/* Exact arithmetic on two DECIMALs. The last two arguments are the result's precision and scale. */
#include "engine/functions/scalar.h"

__extension__ typedef unsigned __int128 UInt128;

/* A magnitude with room for 38 digits that are moved 76 places, lowest word first. */
enum { WORDS = 6 };
typedef struct {
    uint64_t words[WORDS];
} Wide;

static Wide widen(UInt128 magnitude)
{
    return (Wide){{(uint64_t)magnitude, (uint64_t)(magnitude >> 64)}};
}

static Wide wide_from(Int128 value)
{
    return widen(ABS(value));
}

static bool is_narrow(const Wide *wide)
{
    return !(wide->words[2] | wide->words[3] | wide->words[4] | wide->words[5]);
}

static UInt128 narrow(const Wide *wide)
{
    return (UInt128)wide->words[1] << 64 | wide->words[0];
}

static bool is_less(const Wide *a, const Wide *b)
{
    int i = WORDS - 1;
    while (i && a->words[i] == b->words[i])
        i--;
    return a->words[i] < b->words[i];
}

static Wide wide_add(Wide a, Wide b, bool subtract)
{
    UInt128 carry = subtract;
    for (int i = 0; i < WORDS; i++, carry >>= 64) {
        carry += (UInt128)a.words[i] + (subtract ? ~b.words[i] : b.words[i]);
        a.words[i] = (uint64_t)carry;
    }
    return a;
}

static Wide wide_multiply(Wide a, Wide b)
{
    if (is_narrow(&a) && is_narrow(&b) && !a.words[1] && !b.words[1])
        return widen((UInt128)a.words[0] * b.words[0]);
    Wide product = {0};
    for (int i = 0; i < WORDS; i++) {
        UInt128 carry = 0;
        for (int j = 0; b.words[i] && i + j < WORDS; j++, carry >>= 64) {
            carry += (UInt128)b.words[i] * a.words[j] + product.words[i + j];
            product.words[i + j] = (uint64_t)carry;
        }
    }
    return product;
}

static Wide shifted(Wide wide, int places)
{
    for (; places > 0; places -= MAX_DECIMAL_PRECISION)
        wide = wide_multiply(wide, wide_from(power_of_ten(MIN(places, MAX_DECIMAL_PRECISION))));
    return wide;
}

static Wide wide_divide(Wide dividend, Wide divisor, Wide *rest)
{
    if (is_narrow(&dividend) && is_narrow(&divisor)) {
        *rest = widen(narrow(&dividend) % narrow(&divisor));
        return widen(narrow(&dividend) / narrow(&divisor));
    }
    Wide quotient = {0};
    *rest = quotient;
    if (is_narrow(&divisor) && !divisor.words[1]) {
        for (int i = WORDS - 1; i >= 0; i--) {
            UInt128 part = (UInt128)rest->words[0] << 64 | dividend.words[i];
            quotient.words[i] = part ? (uint64_t)(part / divisor.words[0]) : 0;
            rest->words[0] = dividend.words[i] - quotient.words[i] * divisor.words[0];
        }
        return quotient;
    }
    int words = WORDS;
    while (words && !dividend.words[words - 1])
        words--;
    for (int bit = words * 64 - 1; bit >= 0; bit--) {
        *rest = wide_add(*rest, *rest, false);
        rest->words[0] |= dividend.words[bit / 64] >> bit % 64 & 1;
        if (!is_less(rest, &divisor)) {
            *rest = wide_add(*rest, divisor, true);
            quotient.words[bit / 64] |= UINT64_C(1) << bit % 64;
        }
    }
    return quotient;
}

static Wide rounded_quotient(Wide dividend, Wide divisor)
{
    Wide rest, quotient = wide_divide(dividend, divisor, &rest);
    rest = wide_add(rest, rest, false);
    return is_less(&rest, &divisor) ? quotient : wide_add(quotient, wide_from(1), false);
}

typedef struct {
    Wide magnitude;
    bool negative;
    int scale;
} Exact;

static Exact operand(const Call *call, int index)
{
    Int128 unscaled = call_decimal(call, index);
    return (Exact){wide_from(unscaled), unscaled < 0, call->inputs[index].scale};
}

static Exact rescaled(Exact value, int scale)
{
    value.magnitude = scale >= value.scale
                          ? shifted(value.magnitude, scale - value.scale)
                          : rounded_quotient(value.magnitude, shifted(wide_from(1), value.scale - scale));
    value.scale = scale;
    return value;
}

static void finish(Call *call, Exact value, int precision, int scale, bool lenient)
{
    Wide magnitude = rescaled(value, scale).magnitude;
    if (is_narrow(&magnitude) && narrow(&magnitude) < (UInt128)power_of_ten(precision))
        return_decimal(call, value.negative ? -(Int128)narrow(&magnitude) : (Int128)narrow(&magnitude));
    else if (lenient)
        return_null(call);
    else
        call_fail(call, "a value is too large for DECIMAL(%d,%d)", precision, scale);
}

static void finish_operation(Call *call, Exact value)
{
    finish(call, value, ARGUMENT(call, 2, int32_t), ARGUMENT(call, 3, int32_t), false);
}

static void aligned_operands(const Call *call, Exact *a, Exact *b)
{
    int scale = MAX(call->inputs[0].scale, call->inputs[1].scale);
    *a = rescaled(operand(call, 0), scale);
    *b = rescaled(operand(call, 1), scale);
}

static void combine(Call *call, bool subtract)
{
    Exact a, b;
    aligned_operands(call, &a, &b);
    b.negative ^= subtract;
    Exact larger = is_less(&a.magnitude, &b.magnitude) ? b : a,
          smaller = is_less(&a.magnitude, &b.magnitude) ? a : b;
    larger.magnitude = wide_add(larger.magnitude, smaller.magnitude, a.negative != b.negative);
    finish_operation(call, larger);
}

static void add(Call *call)
{
    combine(call, false);
}

static void subtract(Call *call)
{
    combine(call, true);
}

static void multiply(Call *call)
{
    Exact a = operand(call, 0), b = operand(call, 1);
    finish_operation(
        call, (Exact){wide_multiply(a.magnitude, b.magnitude), a.negative != b.negative, a.scale + b.scale});
}

static bool has_divisor(Call *call)
{
    if (!call_decimal(call, 1))
        call_fail(call, "division by zero; try_divide gives NULL instead");
    return !call->error;
}

/* Most values are small enough for one division in hardware. */
static bool divide_small(Call *call)
{
    enum { MOST_PLACES = 18 };
    Int128 a = call_decimal(call, 0), b = call_decimal(call, 1);
    int places = ARGUMENT(call, 3, int32_t) + call->inputs[1].scale - call->inputs[0].scale;
    int64_t dividend = 0, divisor = (int64_t)b;
    if (places < 0 || places > MOST_PLACES || a != (int64_t)a || b != divisor ||
        __builtin_mul_overflow((int64_t)a, (int64_t)power_of_ten(places), &dividend))
        return false;
    uint64_t top = dividend < 0 ? -(uint64_t)dividend : (uint64_t)dividend,
             bottom = divisor < 0 ? -(uint64_t)divisor : (uint64_t)divisor;
    Int128 magnitude = (top + bottom / 2) / bottom;
    return_decimal(call, (dividend < 0) != (divisor < 0) ? -magnitude : magnitude);
    return magnitude < power_of_ten(ARGUMENT(call, 2, int32_t));
}

static void finish_division(Call *call, bool lenient)
{
    if (divide_small(call))
        return;
    Exact a = operand(call, 0), b = operand(call, 1);
    int scale = ARGUMENT(call, 3, int32_t), places = scale + b.scale - a.scale;
    Wide magnitude = rounded_quotient(shifted(a.magnitude, places), shifted(b.magnitude, -places));
    finish(call, (Exact){magnitude, a.negative != b.negative, scale}, ARGUMENT(call, 2, int32_t), scale,
           lenient);
}

static void divide(Call *call)
{
    if (has_divisor(call))
        finish_division(call, false);
}

static void try_divide(Call *call)
{
    if (call_decimal(call, 1))
        finish_division(call, true);
    else
        return_null(call);
}

typedef enum { WHOLE_PART, REMAINDER, POSITIVE_REMAINDER } DivisionPart;

static void divide_whole(Call *call, DivisionPart part)
{
    if (!has_divisor(call))
        return;
    Exact a, b;
    aligned_operands(call, &a, &b);
    Exact whole = {wide_divide(a.magnitude, b.magnitude, &a.magnitude), a.negative != b.negative};
    if (part == POSITIVE_REMAINDER && a.negative && !b.negative && is_less(&(Wide){0}, &a.magnitude))
        a = (Exact){wide_add(b.magnitude, a.magnitude, true), false, a.scale};
    finish_operation(call, part == WHOLE_PART ? whole : a);
}

static void quotient(Call *call)
{
    divide_whole(call, WHOLE_PART);
}

static void remainder_of(Call *call)
{
    divide_whole(call, REMAINDER);
}

static void pmod(Call *call)
{
    divide_whole(call, POSITIVE_REMAINDER);
}

/* One DECIMAL, a precision, a scale, and whether overflow gives NULL. */
static void rescale(Call *call)
{
    finish(call, operand(call, 0), ARGUMENT(call, 1, int32_t), ARGUMENT(call, 2, int32_t),
           ARGUMENT(call, 3, bool));
}

static void place_point(duckdb_data_chunk chunk, duckdb_vector output, bool narrows)
{
    Values given = values_of(duckdb_data_chunk_get_vector(chunk, 0), false);
    idx_t rows = duckdb_data_chunk_get_size(chunk);
    uint64_t *results = duckdb_vector_get_data(output);
    if (given.validity) {
        duckdb_vector_ensure_validity_writable(output);
        memcpy(duckdb_vector_get_validity(output), given.validity, (rows + 63) / 64 * sizeof *given.validity);
    }
    if (!narrows)
        memcpy(results, given.data, rows * sizeof(duckdb_hugeint));
    for (idx_t row = 0; narrows && row < rows; row++)
        results[row] = ((duckdb_hugeint *)given.data)[row].lower;
}

static void place_wide(duckdb_function_info info G_GNUC_UNUSED, duckdb_data_chunk chunk, duckdb_vector output)
{
    place_point(chunk, output, false);
}

static void place_narrow(duckdb_function_info info G_GNUC_UNUSED, duckdb_data_chunk chunk,
                         duckdb_vector output)
{
    place_point(chunk, output, true);
}

bool decimal_points_register(duckdb_connection connection, GError **error)
{
    for (int scale = 0; scale <= MAX_DECIMAL_PRECISION; scale++) {
        g_autofree char *wide_name = g_strdup_printf("weir_wide_%d", scale),
                        *narrow_name = g_strdup_printf("weir_narrow_%d", scale);
        if (!scalar_register(connection,
                             &(Scalar){wide_name, "n>n", .compute_all = place_wide, .scale = scale}, NULL,
                             error) ||
            (scale <= MAX_NARROW_PRECISION &&
             !scalar_register(connection,
                              &(Scalar){narrow_name, "n>m", .compute_all = place_narrow, .scale = scale},
                              NULL, error)))
            return false;
    }
    return true;
}

/* Spark negates in a context of 34 digits, in which a tie goes to the even one. */
static void negate(Call *call)
{
    Int128 value = call_decimal(call, 0), size = ABS(value);
    Int128 step = power_of_ten(MAX(decimal_digits(size) - NEGATED_DIGITS, 0)), rest = size % step;
    size += (2 * rest > step || (2 * rest == step && size / step % 2) ? step : 0) - rest;
    if (size >= power_of_ten(ARGUMENT(call, 1, int32_t)))
        call_fail(call, "a DECIMAL is too large for its type once it is negated");
    return_decimal(call, value < 0 ? size : -size);
}

const Scalar decimal_scalars[] = {
    {"weir_decimal_add", "nnii>n", add},
    {"weir_decimal_subtract", "nnii>n", subtract},
    {"weir_decimal_multiply", "nnii>n", multiply},
    {"weir_decimal_divide", "nnii>n", divide},
    {"weir_decimal_try_divide", "nnii>n", try_divide},
    {"weir_decimal_quotient", "nnii>n", quotient},
    {"weir_decimal_remainder", "nnii>n", remainder_of},
    {"weir_decimal_pmod", "nnii>n", pmod},
    {"weir_decimal_negate", "ni>n", negate},
    {"weir_decimal_rescale", "niib>n", rescale},
    {NULL},
};
