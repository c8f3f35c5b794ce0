#include "sql/parser.h"
#include "sql/values/calendar.h"
#include "sql/values/number.h"

#include <math.h>

static Expr *parse_floating(Parser *parser, const char *digits, TypeKind kind)
{
    double value = g_ascii_strtod(digits, NULL);
    if (isinf(kind == TYPE_FLOAT ? (float)value : value))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    floating_print(kind == TYPE_FLOAT ? strtof(digits, NULL) : value, kind == TYPE_FLOAT, text);
    return expr_literal(parser->tree, type_simple(kind), text->str);
}

static Expr *parse_decimal(Parser *parser, const char *digits)
{
    Numeral numeral;
    Int128 unscaled = 0;
    if (!numeral_parse(text_of(digits), &numeral) || -numeral.exponent > MAX_DECIMAL_PRECISION)
        return NULL;
    int scale = MAX(-numeral.exponent, 0);
    if (!numeral_to_decimal(&numeral, MAX_DECIMAL_PRECISION, scale, &unscaled))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    decimal_print(unscaled, scale, text);
    int precision = MAX(decimal_digits(unscaled), scale);
    return expr_literal(parser->tree, type_decimal(parser->arena, precision, scale), text->str);
}

static Expr *parse_integer(Parser *parser, const char *digits, TypeKind kind)
{
    int64_t value = 0;
    if (!integer_parse(text_of(digits), integer_max(kind), &value))
        return NULL;
    return expr_literal(parser->tree, type_simple(kind),
                        arena_printf(parser->arena, "%" G_GINT64_FORMAT, value));
}

/* NULL if it is out of range. */
static Expr *number_from(Parser *parser, const char *written)
{
    size_t length = strspn(written, "0123456789.eE+-");
    g_autofree char *digits = g_strndup(written, length);
    switch (g_ascii_toupper(written[length])) {
    case 'Y':
        return parse_integer(parser, digits, TYPE_TINYINT);
    case 'S':
        return parse_integer(parser, digits, TYPE_SMALLINT);
    case 'L':
        return parse_integer(parser, digits, TYPE_BIGINT);
    case 'F':
        return parse_floating(parser, digits, TYPE_FLOAT);
    case 'D':
        return parse_floating(parser, digits, TYPE_DOUBLE);
    case 'B':
        return parse_decimal(parser, digits);
    default:
        if (strpbrk(digits, "eE"))
            return parse_floating(parser, digits, TYPE_DOUBLE);
        Expr *number = parse_integer(parser, digits, TYPE_INT);
        number = number ? number : parse_integer(parser, digits, TYPE_BIGINT);
        return number ? number : parse_decimal(parser, digits);
    }
}

static Expr *parse_datetime(Parser *parser, TypeKind kind)
{
    const char *written = parse_string(parser);
    g_autoptr(GString) text = g_string_new(NULL);
    if (!datetime_normalise(NULL, written, kind, text))
        return NULL;
    /* The parser does not know the session's time zone. */
    return expr_literal(parser->tree, type_simple(kind), kind == TYPE_TIMESTAMP ? written : text->str);
}

static Expr *parse_binary(Parser *parser)
{
    const char *digits = parse_string(parser);
    if (digits[strspn(digits, "0123456789abcdefABCDEF")])
        return NULL;
    g_autofree char *upper = g_ascii_strup(digits, -1);
    return expr_literal(parser->tree, type_simple(TYPE_BINARY),
                        arena_printf(parser->arena, "%s%s", strlen(upper) % 2 ? "0" : "", upper));
}

/* Takes no token if no literal comes next; takes some and returns NULL if it is a wrong one. */
static Expr *read_literal(Parser *parser)
{
    Tree *tree = parser->tree;
    if (peek(parser, looking_at(parser, "-"))->kind == TOKEN_NUMBER)
        return number_from(parser, parse_signed(parser));
    if (peek(parser, 0)->kind == TOKEN_STRING)
        return expr_literal(tree, type_simple(TYPE_STRING), parse_string(parser));
    if (take(parser, "NULL"))
        return expr_literal(tree, type_simple(TYPE_NULL), NULL);
    if (token_is(peek(parser, 0), "TRUE FALSE"))
        return expr_literal(tree, type_simple(TYPE_BOOLEAN),
                            token_is(advance(parser), "TRUE") ? "true" : "false");
    bool before_string = peek(parser, 1)->kind == TOKEN_STRING;
    bool before_amount = peek(parser, 1)->kind == TOKEN_NUMBER || at_interval_amount(parser, 1);
    if ((before_string || before_amount) && take(parser, "INTERVAL"))
        return parse_interval(parser);
    if (before_string && token_is(peek(parser, 0), "DATE TIMESTAMP TIMESTAMP_LTZ TIMESTAMP_NTZ"))
        return parse_datetime(parser, parse_type(parser)->kind);
    return before_string && take(parser, "X") ? parse_binary(parser) : NULL;
}

Expr *parse_literal(Parser *parser)
{
    Position position = here(parser);
    guint first = parser->next;
    Expr *literal = read_literal(parser);
    if (literal)
        literal->position = position;
    else if (parser->next != first)
        refuse_at(parser, position, "%s is not a valid value of its type", text_since(parser, position));
    return literal;
}
