/* Text as a value of a slot's type. */
#include <float.h>
#include <math.h>

#include "base/error.h"
#include "engine/files/slot.h"
#include "engine/inference/values.h"
#include "sql/values/number.h"

size_t slot_integer_bytes(const Type *type)
{
    if (type->kind != TYPE_DECIMAL)
        return (size_t)1 << (type->kind - TYPE_TINYINT);
    return type->precision <= 4 ? 2 : type->precision <= 9 ? 4 : type->precision <= 18 ? 8 : 16;
}

static inline void store_integer(Slot *slot, idx_t index, size_t bytes, Int128 value)
{
    if (bytes == 8)
        ((int64_t *)slot->values)[index] = (int64_t)value;
    else if (bytes == 4)
        ((int32_t *)slot->values)[index] = (int32_t)value;
    else if (bytes == 2)
        ((int16_t *)slot->values)[index] = (int16_t)value;
    else if (bytes == 1)
        ((int8_t *)slot->values)[index] = (int8_t)value;
    else
        ((duckdb_hugeint *)slot->values)[index] = (duckdb_hugeint){(uint64_t)value, (int64_t)(value >> 64)};
}

/* Programs that have no NULL for whole numbers write 3.0 for 3. */
static Text without_zero_fraction(Text text)
{
    const char *end = text.end;
    while (end > text.at && end[-1] == '0')
        end--;
    return end > text.at && end < text.end && end[-1] == '.' ? (Text){text.at, end - 1} : text;
}

/* Whether a digit other than 0 lies beyond `scale` decimals. */
static bool has_more_decimals(const Numeral *numeral, int scale)
{
    int beyond = -numeral->exponent - scale;
    for (const char *at = numeral->digits.end; beyond > 0 && at-- > numeral->digits.at; beyond -= *at != '.')
        if (*at != '0' && *at != '.')
            return true;
    return false;
}

/* The rare paths are functions of their own, so that the common ones keep their text in registers. */
G_GNUC_NO_INLINE static bool respell_integer(const Slot *slot, Text text, int64_t *value)
{
    return (!slot->spelling->separator || spelling_plain_number(slot->spelling, &text)) &&
           integer_parse(without_zero_fraction(text), integer_max(slot->type->kind), value);
}

static bool parse_integer(Slot *slot, idx_t index, Text text)
{
    int64_t value = 0;
    bool fits =
        integer_parse(text, integer_max(slot->type->kind), &value) || respell_integer(slot, text, &value);
    store_integer(slot, index, slot_integer_bytes(slot->type), value);
    return fits;
}

static bool parse_decimal(Slot *slot, idx_t index, Text text)
{
    Int128 value = 0;
    Numeral numeral;
    bool fits = numeral_parse(text, &numeral) &&
                !((slot->spelling->is_exact || slot->is_inferred) &&
                  has_more_decimals(&numeral, slot->type->scale)) &&
                numeral_to_decimal(&numeral, slot->type->precision, slot->type->scale, &value);
    store_integer(slot, index, slot_integer_bytes(slot->type), value);
    return fits;
}

/* A number of few digits and no exponent. Both operands are exact, so one division rounds correctly. */
static inline bool read_short_floating(Text text, bool is_float, double *value)
{
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    enum { EXACT_FLOAT_DIGITS = 7, EXACT_DOUBLE_DIGITS = 15 };
    bool is_negative = text_take(&text, '-');
    if (!text_length(text) || !is_digit(*text.at) ||
        text_length(text) > (is_float ? EXACT_FLOAT_DIGITS : EXACT_DOUBLE_DIGITS))
        return false;
    int64_t digits = 0;
    const char *point = NULL;
    for (const char *at = text.at; at < text.end; at++) {
        if (is_digit(*at))
            digits = digits * 10 + (*at - '0');
        else if (*at == '.' && !point)
            point = at;
        else
            return false;
    }
    double dividend = is_negative ? -(double)digits : (double)digits,
           divisor = powers[point ? text.end - point - 1 : 0];
    *value = is_float ? (float)dividend / (float)divisor : dividend / divisor;
    return true;
}

/* Stricter than a cast, which takes 5d and 0x1p3, and makes 1e999 an infinity. */
static bool read_floating(Text text, bool is_float, double *value)
{
    Numeral numeral;
    if (read_short_floating(text, is_float, value))
        return true;
    if (!numeral_parse(text, &numeral))
        return text_is_special_number(text) && floating_parse(text, is_float, value);
    return floating_parse(text, is_float, value) && isfinite(*value);
}

/* Without its point and the zeros at its ends. For g_free. */
static char *significant_digits(Text text)
{
    GString *digits = g_string_new(NULL);
    for (const char *at = text.at; at < text.end && g_ascii_tolower(*at) != 'e'; at++)
        if (is_digit(*at) && (digits->len || *at != '0'))
            g_string_append_c(digits, *at);
    while (digits->len && digits->str[digits->len - 1] == '0')
        g_string_truncate(digits, digits->len - 1);
    return g_string_free(digits, FALSE);
}

static bool keeps_digits(Text text, double value, bool is_float)
{
    if (text_length(text) <= (is_float ? FLT_DIG : DBL_DIG) && fabs(value) >= FLT_MIN)
        return true;
    g_autoptr(GString) printed = g_string_new(NULL);
    floating_print(value, is_float, printed);
    g_autofree char *given = significant_digits(text), *kept = significant_digits(text_in(printed));
    return g_str_equal(given, kept);
}

static bool parse_floating(Slot *slot, idx_t index, Text text)
{
    double value = 0;
    bool is_float = slot->type->kind == TYPE_FLOAT, fits = read_floating(text, is_float, &value);
    if (is_float)
        ((float *)slot->values)[index] = (float)value;
    else
        ((double *)slot->values)[index] = value;
    if (fits && slot->is_inferred && text_length(text) > DBL_DIG && !facts_suit_double(facts_of_number(text)))
        return false;
    return fits && (!slot->spelling->is_exact || keeps_digits(text, value, is_float));
}

static inline bool parse_plain_fraction(Slot *slot, idx_t index, Text text)
{
    return slot->type->kind == TYPE_DECIMAL ? parse_decimal(slot, index, text)
                                            : parse_floating(slot, index, text);
}

G_GNUC_NO_INLINE static bool respell_fraction(Slot *slot, idx_t index, Text text)
{
    return slot->spelling->separator && spelling_plain_number(slot->spelling, &text) &&
           parse_plain_fraction(slot, index, text);
}

static inline bool parse_fraction(Slot *slot, idx_t index, Text text)
{
    return (!spelling_may_group(slot->spelling, text) && parse_plain_fraction(slot, index, text)) ||
           respell_fraction(slot, index, text);
}

static bool parse_moment(Slot *slot, idx_t index, Text text)
{
    int64_t value = 0;
    bool fits = spelling_read_moment(slot->spelling, slot->type->kind, text, &value);
    store_integer(slot, index, slot->type->kind == TYPE_DATE ? sizeof(int32_t) : sizeof(int64_t), value);
    return fits &&
           !(slot->is_inferred && slot->type->kind == TYPE_DATE && memchr(text.at, ':', text_length(text)));
}

bool slot_parse(Slot *slot, idx_t index, Text text)
{
    if (slot->is_inferred && text_length(text) > 1 && text.at[0] == '0' && is_digit(text.at[1]) &&
        type_is_numeric(slot->type))
        return false;
    switch (slot->type->kind) {
    case TYPE_BOOLEAN:
        ((bool *)slot->values)[index] = text_is_word(text, "true");
        return ((bool *)slot->values)[index] || text_is_word(text, "false");
    case TYPE_TINYINT:
    case TYPE_SMALLINT:
    case TYPE_INT:
    case TYPE_BIGINT:
        return parse_integer(slot, index, text);
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
    case TYPE_DECIMAL:
        return parse_fraction(slot, index, text);
    case TYPE_STRING:
    case TYPE_BINARY:
        slot_set_bytes(slot, index, text);
        return true;
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_NTZ:
        return parse_moment(slot, index, text);
    default:
        return false;
    }
}

bool spelling_fits(Spelling *spelling, const Type *type, Text text)
{
    duckdb_hugeint value;
    Slot slot = {type, .spelling = spelling, .values = &value};
    bool fits =
        type->kind == TYPE_STRING || type->kind == TYPE_BINARY || slot_parse(&slot, 0, text_trim(text));
    spelling->doubt = NULL;
    return fits;
}

static const char *expected_form(const Type *type)
{
    switch (type->kind) {
    case TYPE_BOOLEAN:
        return "it takes true and false";
    case TYPE_DATE:
        return "it takes dates like 2026-01-31, or as dateFormat says";
    case TYPE_TIMESTAMP:
        return "it takes times like 2026-01-31T23:59:00.5+02:00, or as timestampFormat says";
    case TYPE_TIMESTAMP_NTZ:
        return "it takes times like 2026-01-31T23:59:00.5, without a zone";
    case TYPE_BINARY:
        return "it takes a string in Base64";
    case TYPE_ARRAY:
        return "it takes an array";
    case TYPE_MAP:
    case TYPE_STRUCT:
        return "it takes an object";
    default:
        return type_is_integer(type) ? "it takes whole numbers like -1234, within its range"
                                     : "it takes numbers like -1234.5, within its range";
    }
}

bool slot_refuse(const Slot *slot, Text value, const char *advice, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *shown = text_excerpt(value);
    const char *doubt = g_steal_pointer(&slot->spelling->doubt);
    if (doubt)
        return fail(
            error, slot->spelling->is_doubt_general ? WEIR_ERROR_INVALID : WEIR_ERROR_DATA,
            "%s in the column `%s` can be read in two ways, and the file does not show which is meant: %s",
            shown, slot->path, doubt);
    return fail(error, WEIR_ERROR_DATA,
                "%s does not fit the column `%s` of type %s (%s): correct the file, or declare the column as "
                "STRING and convert it in the query",
                shown, slot->path, type_name(arena, slot->type), advice ? advice : expected_form(slot->type));
}
