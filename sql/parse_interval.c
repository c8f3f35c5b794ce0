#include "sql/parser.h"
#include "sql/values/number.h"

const char *parse_signed(Parser *parser)
{
    const char *sign = !take(parser, "+") && take(parser, "-") ? "-" : "";
    return arena_printf(parser->arena, "%s%s", sign, advance(parser)->text);
}

typedef struct {
    const char *names;
    IntervalUnit unit;
    int64_t size; /* in months or microseconds */
} Unit;

/* It starts with the IntervalUnits, in their order. */
static const Unit units[] = {
    {"YEAR YEARS", UNIT_YEAR, 12},
    {"MONTH MONTHS", UNIT_MONTH, 1},
    {"DAY DAYS", UNIT_DAY, G_TIME_SPAN_DAY},
    {"HOUR HOURS", UNIT_HOUR, G_TIME_SPAN_HOUR},
    {"MINUTE MINUTES", UNIT_MINUTE, G_TIME_SPAN_MINUTE},
    {"SECOND SECONDS", UNIT_SECOND, G_TIME_SPAN_SECOND},
    {"WEEK WEEKS", UNIT_DAY, 7 * G_TIME_SPAN_DAY},
    {"MILLISECOND MILLISECONDS", UNIT_SECOND, G_TIME_SPAN_MILLISECOND},
    {"MICROSECOND MICROSECONDS", UNIT_SECOND, 1},
};

static const Unit *find_unit(const Token *token)
{
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (token_is(token, units[i].names))
            return &units[i];
    return NULL;
}

typedef struct {
    int64_t total;
    IntervalUnit first, last;
} Interval;

static bool add_amount(Interval *interval, const char *amount, const Unit *unit)
{
    enum { MICROSECOND_DIGITS = 6 };
    Numeral numeral;
    Int128 count = 0;
    int scale = unit && unit->size == G_TIME_SPAN_SECOND ? MICROSECOND_DIGITS : 0;
    if (!unit || !numeral_parse(text_of(amount), &numeral) || -numeral.exponent > scale ||
        !numeral_to_decimal(&numeral, 19, scale, &count))
        return false;
    interval->first = MIN(interval->first, unit->unit);
    interval->last = MAX(interval->last, unit->unit);
    return !__builtin_add_overflow(interval->total, count * (scale ? 1 : unit->size), &interval->total);
}

/* '1 day 2 hours' */
static bool add_spelt_amounts(Interval *interval, const char *text)
{
    g_autofree char *copy = g_strdup(text);
    char *rest = NULL;
    char *start = g_ascii_strncasecmp(copy, "interval ", strlen("interval ")) == 0 ? strchr(copy, ' ') : copy;
    for (char *amount = strtok_r(start, " ", &rest); amount; amount = strtok_r(NULL, " ", &rest)) {
        const char *unit = strtok_r(NULL, " ", &rest);
        if (!unit || !add_amount(interval, amount, find_unit(&(Token){TOKEN_WORD, unit})))
            return false;
    }
    return interval->first <= interval->last;
}

static bool is_span(const Unit *first, const Unit *last)
{
    return first && last && first <= last && last <= &units[UNIT_SECOND] &&
           (first->unit <= UNIT_MONTH) == (last->unit <= UNIT_MONTH);
}

const Type *parse_interval_type(Parser *parser)
{
    Position position = here(parser);
    const Unit *first = find_unit(advance(parser)),
               *last = take(parser, "TO") ? find_unit(advance(parser)) : first;
    if (is_span(first, last))
        return type_interval(parser->arena, first->unit, last->unit);
    refuse_at(parser, position, "expected an interval's units, such as YEAR TO MONTH or DAY TO SECOND");
    return type_simple(TYPE_NULL);
}

/* '1-2' YEAR TO MONTH, '1 02:03:04.5' DAY TO SECOND and their parts. */
static bool add_fields(Interval *interval, const char *text, const Unit *first, const Unit *last)
{
    static const char separators[] = {
        [UNIT_MONTH] = '-', [UNIT_HOUR] = ' ', [UNIT_MINUTE] = ':', [UNIT_SECOND] = ':'};
    static const int limits[] = {[UNIT_MONTH] = 12, [UNIT_HOUR] = 24, [UNIT_MINUTE] = 60, [UNIT_SECOND] = 60};
    if (!is_span(first, last) || first == last)
        return false;
    bool negative = false;
    for (int signs = 0; signs < 2 && (*text == '-' || *text == '+'); signs++)
        negative ^= *text++ == '-';
    for (const Unit *unit = first; unit <= last; unit++) {
        if (unit != first && *text++ != separators[unit->unit])
            return false;
        int length = (int)strspn(text, "0123456789.");
        g_autofree char *amount = g_strdup_printf("%s%.*s", negative ? "-" : "", length, text);
        if (!g_ascii_isdigit(*text) || (unit != first && g_ascii_strtod(text, NULL) >= limits[unit->unit]) ||
            !add_amount(interval, amount, unit))
            return false;
        text += length;
    }
    return !*text;
}

bool at_interval_amount(const Parser *parser, guint ahead)
{
    ahead += token_is(peek(parser, ahead), "- +");
    TokenKind kind = peek(parser, ahead)->kind;
    return (kind == TOKEN_NUMBER || kind == TOKEN_STRING) && find_unit(peek(parser, ahead + 1));
}

Expr *parse_interval(Parser *parser)
{
    Interval interval = {.first = UNIT_SECOND, .last = UNIT_YEAR};
    bool valid = at_interval_amount(parser, 0) || add_spelt_amounts(&interval, advance(parser)->text);
    for (bool is_first = true; valid && at_interval_amount(parser, 0); is_first = false) {
        const char *amount = parse_signed(parser);
        const Unit *unit = find_unit(advance(parser));
        if (is_first && take(parser, "TO")) {
            valid = add_fields(&interval, amount, unit, find_unit(advance(parser)));
            break;
        }
        valid = add_amount(&interval, amount, unit);
    }
    if (!valid || (interval.first <= UNIT_MONTH &&
                   (interval.last > UNIT_MONTH || interval.total != (int32_t)interval.total)))
        return NULL;
    return expr_literal(parser->tree, type_interval(parser->arena, interval.first, interval.last),
                        arena_printf(parser->arena, "%" G_GINT64_FORMAT, interval.total));
}
