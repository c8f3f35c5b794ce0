/* Values from and to text. A last argument that is true makes a cast give NULL where it would fail. */
#include "engine/functions/scalar.h"
#include "sql/values/calendar.h"

#include <math.h>

static void refuse_text(Call *call, int lenient_index, const char *type)
{
    if (ARGUMENT(call, lenient_index, bool))
        return_null(call);
    else
        call_fail(call, "cannot cast %s to %s; try_cast gives NULL instead",
                  call_excerpt(call, call_text(call, 0)), type);
}

static void to_integer(Call *call)
{
    TypeKind kind = ARGUMENT(call, 1, int32_t);
    if (!integer_parse(call_text(call, 0), integer_max(kind), &RESULT(call, int64_t)))
        refuse_text(call, 2, type_name(NULL, type_simple(kind)));
}

static bool return_parsed_decimal(Call *call, Text text)
{
    Numeral numeral;
    Int128 unscaled = 0;
    bool fits = numeral_parse(text, &numeral) && numeral_to_decimal(&numeral, ARGUMENT(call, 1, int32_t),
                                                                    ARGUMENT(call, 2, int32_t), &unscaled);
    return_decimal(call, unscaled);
    return fits;
}

static void to_decimal(Call *call)
{
    if (!return_parsed_decimal(call, with_ascii_digits(call_text(call, 0), call->text)))
        refuse_text(call, 3, "this DECIMAL");
}

static void double_to_decimal(Call *call)
{
    double value = ARGUMENT(call, 0, double);
    int precision = ARGUMENT(call, 1, int32_t), scale = ARGUMENT(call, 2, int32_t);
    double whole = 0;
    if (floating_round_quickly(value, scale, &whole) && (int64_t)fabs(whole) < power_of_ten(precision)) {
        return_decimal(call, (int64_t)whole);
        return;
    }
    floating_print(value, false, call->text);
    if (return_parsed_decimal(call, text_of(call->text->str)))
        return;
    if (!isfinite(value) || ARGUMENT(call, 3, bool))
        return_null(call);
    else
        call_fail(call, "%s is too large for DECIMAL(%d,%d)", call->text->str, precision, scale);
}

static void to_boolean(Call *call)
{
    static const char *const words[] = {"false", "true", "f", "t", "no", "yes", "n", "y", "0", "1"};
    Text text = text_trimmed(call_text(call, 0));
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (text_is_word(text, words[i])) {
            RESULT(call, bool) = i % 2;
            return;
        }
    refuse_text(call, 1, "BOOLEAN");
}

static void to_float(Call *call)
{
    double value = 0;
    if (floating_parse(call_text(call, 0), true, &value))
        RESULT(call, float) = (float)value;
    else
        refuse_text(call, 1, "FLOAT");
}

static void to_double(Call *call)
{
    if (!floating_parse(call_text(call, 0), false, &RESULT(call, double)))
        refuse_text(call, 1, "DOUBLE");
}

static void to_date(Call *call)
{
    if (!date_parse(call_text(call, 0), &RESULT(call, int32_t)))
        refuse_text(call, 1, "DATE");
}

static void to_timestamp(Call *call)
{
    if (!timestamp_parse_in(call_zone(call, 2), call_text(call, 0), &RESULT(call, int64_t)))
        refuse_text(call, 1, "TIMESTAMP");
}

static void to_timestamp_ntz(Call *call)
{
    if (!timestamp_parse(call_text(call, 0), true, &RESULT(call, int64_t)))
        refuse_text(call, 1, "TIMESTAMP_NTZ");
}

static void double_to_float(Call *call)
{
    RESULT(call, float) = (float)ARGUMENT(call, 0, double);
}

static void decimal_to_double(Call *call)
{
    enum { MOST_EXACT_POWER_OF_TEN = 22 };
    Int128 unscaled = call_decimal(call, 0);
    int scale = call->inputs[0].scale;
    if (ABS(unscaled) < INT64_C(1) << 53 && scale <= MOST_EXACT_POWER_OF_TEN) {
        RESULT(call, double) = (double)(int64_t)unscaled / (double)power_of_ten(scale);
        return;
    }
    decimal_print(unscaled, scale, call->text);
    RESULT(call, double) = g_ascii_strtod(call->text->str, NULL);
}

static void float_text(Call *call)
{
    floating_print(ARGUMENT(call, 0, float), true, call->text);
    return_buffer(call);
}

static void double_text(Call *call)
{
    floating_print(ARGUMENT(call, 0, double), false, call->text);
    return_buffer(call);
}

static void decimal_text(Call *call)
{
    decimal_print(call_decimal(call, 0), call->inputs[0].scale, call->text);
    return_buffer(call);
}

/* Java's BigDecimal writes small values with an exponent. */
static void decimal_json(Call *call)
{
    Int128 unscaled = call_decimal(call, 0);
    int fraction = decimal_digits(unscaled) - 1, exponent = fraction - call->inputs[0].scale;
    decimal_print(unscaled, exponent < -6 ? fraction : call->inputs[0].scale, call->text);
    if (exponent < -6)
        g_string_append_printf(call->text, "E%d", exponent);
    return_buffer(call);
}

static void date_text(Call *call)
{
    date_print(ARGUMENT(call, 0, int32_t), call->text);
    return_buffer(call);
}

static void timestamp_text(Call *call)
{
    timestamp_print(ARGUMENT(call, 0, int64_t), call->text);
    return_buffer(call);
}

static void interval_text(Call *call)
{
    interval_print(ARGUMENT(call, 0, int64_t), ARGUMENT(call, 1, int32_t), ARGUMENT(call, 2, int32_t),
                   call->text);
    return_buffer(call);
}

const Scalar cast_scalars[] = {
    {"weir_to_integer", "sib>l", to_integer},
    {"weir_to_decimal", "siib>n", to_decimal},
    {"weir_to_boolean", "sb>b", to_boolean},
    {"weir_to_float", "sb>f", to_float},
    {"weir_to_double", "sb>d", to_double},
    {"weir_to_date", "sb>D", to_date},
    {"weir_to_timestamp", "sb>T", to_timestamp},
    {"weir_to_timestamp", "sbs>T", to_timestamp},
    {"weir_to_timestamp_ntz", "sb>T", to_timestamp_ntz},
    {"weir_double_rescale", "diib>n", double_to_decimal},
    {"weir_double_to_float", "d>f", double_to_float},
    {"weir_decimal_to_double", "n>d", decimal_to_double},
    {"weir_float_text", "f>s", float_text},
    {"weir_double_text", "d>s", double_text},
    {"weir_decimal_text", "n>s", decimal_text},
    {"weir_decimal_json", "n>s", decimal_json},
    {"weir_date_text", "D>s", date_text},
    {"weir_timestamp_text", "T>s", timestamp_text},
    {"weir_interval_text", "lii>s", interval_text},
    {NULL},
};
