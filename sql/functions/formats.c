/* Numbers to and from laid-out text. */
#include "sql/cast_duckdb.h"
#include "sql/functions/families.h"
#include "sql/values/number_pattern.h"

static const char *as_text(Arena *arena, const Type *type)
{
    return cast_duckdb(arena, type, type_simple(TYPE_STRING), false);
}

static bool places_rule(Tree *tree, Expr *call, GError **error)
{
    if (!type_is_numeric(argument(call, 0)->type))
        return fail_at(error, call->position, "format_number takes a number; cast the value");
    if (argument(call, 0)->type->kind == TYPE_FLOAT)
        call->args->pdata[0] = coerce(tree, argument(call, 0), type_simple(TYPE_DOUBLE));
    const Type *places = argument(call, 1)->type;
    call->args->pdata[1] =
        coerce(tree, argument(call, 1), type_is_integer(places) ? type_simple(TYPE_INT) : places);
    return type_is_integer(places) ||
           fail_at(error, call->position, "format_number takes a number of places; to_char takes a pattern");
}

static const char *places_form(Tree *tree, const Expr *call)
{
    const Type *type = argument(call, 0)->type;
    return arena_printf(tree->arena, "weir_format_number(%s, $2, %s)", as_text(tree->arena, type),
                        type_is_floating(type) ? "true" : "false");
}

/* %[number$][flags][width][.precision]letter */
typedef struct {
    int number, width, precision;
    Text flags;
    char letter;
} Conversion;

static Conversion take_conversion(Text *rest)
{
    enum { MOST_DIGITS = 4 };
    Conversion conversion = {.precision = -1};
    Text after = *rest;
    if (text_take_digits(&after, MOST_DIGITS, &conversion.number) && conversion.number &&
        text_take(&after, '$'))
        *rest = after;
    else
        conversion.number = 0;
    conversion.flags = (Text){rest->at, rest->at + strspn(rest->at, "-+ 0,")};
    rest->at = conversion.flags.end;
    text_take_digits(rest, MOST_DIGITS, &conversion.width);
    bool is_broken = text_take(rest, '.') && !text_take_digits(rest, MOST_DIGITS, &conversion.precision);
    if (!is_broken && rest->at < rest->end)
        conversion.letter = *rest->at++;
    return conversion;
}

/* The text that a conversion starts from, as a form; or NULL if Java would refuse or it is not supported. */
static const char *converted_text(Arena *arena, const Conversion *conversion, const char *flags,
                                  const Type *type)
{
    bool pads = strpbrk(flags, "-0"),
         clashes = (strchr(flags, '-') && strchr(flags, '0')) || (strchr(flags, '+') && strchr(flags, ' '));
    bool is_whole = (type_is_integer(type) || type->kind == TYPE_NULL) && conversion->precision < 0;
    if (clashes || (pads && !conversion->width))
        return NULL;
    switch (conversion->letter) {
    case 's':
        if (strpbrk(flags, "+ 0,") || type->kind > TYPE_STRING)
            return NULL;
        return type->kind == TYPE_DECIMAL ? json_duckdb(arena, type) : as_text(arena, type);
    case 'd':
        return is_whole ? as_text(arena, type) : NULL;
    case 'x':
        if (!is_whole || type->kind == TYPE_NULL || strpbrk(flags, "+ ,"))
            return NULL;
        return arena_printf(arena, "lower(hex(CAST($1 AS BIGINT) & %" G_GINT64_FORMAT "))",
                            type->kind == TYPE_BIGINT ? -1 : integer_max(type->kind) * 2 + 1);
    case 'f':
        return type_is_floating(type) ? "weir_double_text($1)" : NULL;
    default:
        return NULL;
    }
}

static const char *field_form(Arena *arena, const Expr *call, Text *rest, guint *taken)
{
    if (text_take(rest, '%') || text_take(rest, 'n'))
        return rest->at[-1] == '%' ? "'%'" : "chr(10)";
    Conversion conversion = take_conversion(rest);
    guint index = conversion.number ? (guint)conversion.number : ++*taken;
    g_autofree char *flags = text_copy(conversion.flags);
    const char *text = index < call->args->len
                           ? converted_text(arena, &conversion, flags, argument(call, index)->type)
                           : NULL;
    if (!text)
        return NULL;
    return arena_printf(arena, "weir_format_field(%s, '%s%c', %d, %d)",
                        form_apply(arena, text, arena_printf(arena, "$%u", index + 1)), flags,
                        conversion.letter, conversion.width, conversion.precision);
}

static const char *printf_form(Tree *tree, const Expr *call)
{
    g_autoptr(GString) parts = g_string_new("''");
    guint taken = 0;
    for (Text rest = text_of(literal_argument(call, 0)); rest.at < rest.end;) {
        g_autofree char *plain = g_strndup(rest.at, strcspn(rest.at, "%"));
        rest.at += strlen(plain);
        const char *field = text_take(&rest, '%') ? field_form(tree->arena, call, &rest, &taken) : "''";
        if (!field)
            return NULL;
        g_string_append_printf(parts, ", %s, %s", form_string(tree->arena, plain), field);
    }
    return arena_printf(tree->arena, "concat(%s)", parts->str);
}

static bool printf_rule(Tree *tree, Expr *call, GError **error)
{
    return printf_form(tree, call) || fail_at(error, call->position,
                                              "%s needs an argument for each conversion, and supports %%s of "
                                              "a string, number or BOOLEAN, %%d and %%x of an "
                                              "integer, and %%f of a FLOAT or DOUBLE",
                                              call->text);
}

static bool pattern_rule(Tree *tree, Expr *call, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree NumberPattern *pattern = number_pattern_new(text_of(literal_argument(call, 1)), &cause);
    if (!pattern)
        return fail_at(error, argument(call, 1)->position, "%s", cause->message);
    if (call->type)
        cast_first_to_decimal(tree, call);
    else
        call->type = type_decimal(tree->arena, pattern->precision, pattern->scale);
    return true;
}

static const char *parse_form(Tree *tree, const Expr *call)
{
    return decimal_from_unscaled(tree->arena,
                                 expr_calls(call, "to_number") ? "weir_number_parse($*, false)"
                                                               : "weir_number_parse($*, true)",
                                 call->type);
}

const Function format_functions[] = {
    {"format_number", "any any", "string", .rule = places_rule, .duckdb_for = places_form,
     .note = "A number and its places; not a pattern."},
    {"format_string", "string! any...", "string", .rule = printf_rule, .duckdb_for = printf_form,
     .also = "printf", .note = "`%s`, `%d`, `%x` and `%f`, with flags, width and precision."},
    {"to_char", "numeric string!", "string", "weir_number_print($*)", .rule = pattern_rule,
     .also = "to_varchar", .shown = "to_char($*)", .note = "Number patterns take everything but `PR`."},
    {"to_char", "moment string!", .means = "date_format(?1, ?2)", .rule = time_format_rule,
     .shown = "date_format($*)"},
    {"to_number", "string string!", .rule = pattern_rule, .duckdb_for = parse_form, .may_fail = true},
    {"try_to_number", "string string!", .rule = pattern_rule, .duckdb_for = parse_form},
    {NULL},
};
