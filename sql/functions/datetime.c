#include "sql/analyser.h"
#include "sql/functions/families.h"
#include "sql/values/time_pattern.h"

typedef struct {
    const char *names, *meaning;
} Unit;

static const char *find_unit(const Unit *units, const char *word)
{
    for (; units->names; units++) {
        g_auto(GStrv) names = g_strsplit(units->names, " ", 0);
        for (char **name = names; *name; name++)
            if (name_equal(*name, word))
                return units->meaning;
    }
    return NULL;
}

static bool check_unit(const Expr *call, const Unit *units, guint index, GError **error)
{
    if (find_unit(units, literal_argument(call, index)))
        return true;
    g_autoptr(GString) known = g_string_new(NULL);
    for (; units->names; units++)
        g_string_append_printf(known, "%s%.*s", known->len ? ", " : "", (int)strcspn(units->names, " "),
                               units->names);
    return fail_at(error, call->position, "%s does not know the unit '%s'; it takes %s", call->text,
                   literal_argument(call, index), known->str);
}

/* trunc takes those from "week" on. */
enum { FIRST_DATE_UNIT = 6 };
static const Unit truncations[] = {
    {"microsecond", "microsecond"},
    {"millisecond", "millisecond"},
    {"second", "second"},
    {"minute", "minute"},
    {"hour", "hour"},
    {"day dd", "day"},
    {"week", "week"},
    {"month mon mm", "month"},
    {"quarter", "quarter"},
    {"year yyyy yy", "year"},
    {NULL},
};

static bool truncate_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error)
{
    return expr_calls(call, "trunc") ? check_unit(call, truncations + FIRST_DATE_UNIT, 1, error)
                                     : check_unit(call, truncations, 0, error);
}

static const char *truncate_form(Tree *tree, const Expr *call)
{
    if (expr_calls(call, "trunc"))
        return arena_printf(tree->arena, "CAST(date_trunc('%s', $1) AS DATE)",
                            find_unit(truncations, literal_argument(call, 1)));
    const char *unit = find_unit(truncations, literal_argument(call, 0));
    if (!tree->time_zone || g_str_has_suffix(unit, "second"))
        return arena_printf(tree->arena, "date_trunc('%s', $2)", unit);
    return arena_printf(tree->arena,
                        find_unit(truncations + FIRST_DATE_UNIT, unit)
                            ? INSTANT("date_trunc('%s', " LOCAL_TIME("$2") ")")
                            : "weir_to_utc_like(date_trunc('%s', " LOCAL_TIME("$2") "), $2$Z)",
                        unit);
}

static bool extract_by(Tree *tree, Expr *call, const Unit *fields, GError **error)
{
    if (!check_unit(call, fields, 0, error))
        return false;
    *call = *analyse_template(tree, find_unit(fields, literal_argument(call, 0)), call->args);
    return true;
}

static bool extract_span_rule(Tree *tree, Expr *call, GError **error)
{
    static const Unit of_months[] = {
        {"year y years yr yrs", "int(CAST(?2 + make_ym_interval() AS BIGINT) div 12)"},
        {"month mon mons months", "tinyint(CAST(?2 + make_ym_interval() AS BIGINT) % 12)"},
        {NULL},
    };
#define SPAN_MICROS "weir_micros(?2)"
    static const Unit of_micros[] = {
        {"day d days", "int(" SPAN_MICROS " div 86400000000)"},
        {"hour h hours hr hrs", "tinyint(" SPAN_MICROS " div 3600000000 % 24)"},
        {"minute m min mins minutes", "tinyint(" SPAN_MICROS " div 60000000 % 60)"},
        {"second s sec seconds secs", "CAST(" SPAN_MICROS " % 60000000 * 0.000001 AS DECIMAL(8,6))"},
        {NULL},
    };
    const Type *type = argument(call, 1)->type;
    bool in_months = type->kind == TYPE_YEAR_MONTH_INTERVAL;
    /* Only the fields that the interval's type has. */
    Unit fields[G_N_ELEMENTS(of_micros)] = {{NULL}};
    for (IntervalUnit first = interval_first_unit(type), unit = first; unit <= interval_last_unit(type);
         unit++)
        fields[unit - first] = in_months ? of_months[unit] : of_micros[unit - UNIT_DAY];
    return extract_by(tree, call, fields, error);
}

static bool extract_rule(Tree *tree, Expr *call, GError **error)
{
    static const Unit fields[] = {
        {"year y years yr yrs", "year(?2)"},
        {"quarter qtr", "quarter(?2)"},
        {"month mon mons months", "month(?2)"},
        {"week w weeks", "weekofyear(?2)"},
        {"day d days", "day(?2)"},
        {"dayofweek dow", "dayofweek(?2)"},
        {"dayofweek_iso dow_iso", "weekday(?2) + 1"},
        {"doy", "dayofyear(?2)"},
        {"yearofweek", "year(date_add(?2, 3 - weekday(?2)))"},
        {"hour h hours hr hrs", "hour(?2)"},
        {"minute m min mins minutes", "minute(?2)"},
        {"second s sec seconds secs",
         "CAST(second(?2) + pmod(unix_micros(CAST(?2 AS TIMESTAMP)), 1000000) * 0.000001 AS DECIMAL(8,6))"},
        {NULL},
    };
    return extract_by(tree, call, fields, error);
}

/* In months if it ends in "m", else in microseconds. */
static const Unit steps[] = {
    {"year", "12m"},
    {"quarter", "3m"},
    {"month", "1m"},
    {"week", "604800000000"},
    {"day dayofyear", "86400000000"},
    {"hour", "3600000000"},
    {"minute", "60000000"},
    {"second", "1000000"},
    {"millisecond", "1000"},
    {"microsecond", "1"},
    {NULL},
};

static bool step_rule(Tree *tree, Expr *call, GError **error)
{
    if (expr_calls(call, "timestampadd")) {
        const Type *start = argument(call, 2)->type;
        call->type = start->kind == TYPE_DATE ? type_simple(TYPE_TIMESTAMP) : start;
        call->args->pdata[2] = coerce(tree, argument(call, 2), call->type);
    }
    return check_unit(call, steps, 0, error);
}

static const char *step_form(Tree *tree, const Expr *call)
{
    const char *size = find_unit(steps, literal_argument(call, 0));
    int digits = (int)strcspn(size, "m");
    const char *amount = arena_printf(tree->arena, "$2 * %.*s", digits, size);
    const char *zoned =
        zoned_shift_form(tree, call, "$3", size[digits] ? amount : "0", size[digits] ? "0" : amount);
    if (zoned && (size[digits] || g_ascii_strtoll(size, NULL, 10) >= G_TIME_SPAN_DAY))
        return zoned;
    if (expr_calls(call, "timestampadd"))
        return arena_printf(tree->arena,
                            size[digits] ? "($3 + to_months(CAST($2 * %.*s AS INTEGER)))"
                                         : "($3 + to_microseconds($2 * %.*s))",
                            digits, size);
    return arena_printf(tree->arena,
                        size[digits]
                            ? "(weir_whole_months(" LOCAL_TIME("$2") ", " LOCAL_TIME("$3") ") // %.*s)"
                            : "((epoch_us(" LOCAL_TIME("$3") ") - epoch_us(" LOCAL_TIME("$2") ")) // %.*s)",
                        digits, size);
}

static bool check_pattern(const Tree *tree, const Expr *call, bool for_parsing, GError **error)
{
    const char *text = literal_argument(call, 1);
    g_autoptr(GError) cause = NULL;
    g_autoptr(TimePattern) pattern = text ? time_pattern_new(text_of(text), for_parsing, &cause) : NULL;
    if (pattern && tree->time_zone && time_pattern_names_zone(pattern))
        return fail_at(error, argument(call, 1)->position,
                       "the pattern letter z is supported only in UTC; XXX writes the offset");
    return !text || pattern || fail_at(error, argument(call, 1)->position, "%s", cause->message);
}

bool time_format_rule(Tree *tree, Expr *call, GError **error)
{
    return check_pattern(tree, call, false, error);
}

static bool parse_rule(Tree *tree, Expr *call, GError **error)
{
    return check_pattern(tree, call, true, error);
}

static bool days_rule(Tree *tree, Expr *call, GError **error)
{
    const Type *days = argument(call, 1)->type;
    if (days->kind == TYPE_BIGINT)
        return fail_at(error, call->position, "%s takes an INT of days, not a BIGINT", call->text);
    call->args->pdata[1] = coerce(tree, argument(call, 1), type_simple(TYPE_INT));
    return true;
}

/* The last argument counts seconds, to six places. */
static bool seconds_rule(Tree *tree, Expr *call, GError **error G_GNUC_UNUSED)
{
    guint last = call->args->len - 1;
    int precision = type_is_interval(call->type) ? 18 : 16;
    call->args->pdata[last] = coerce(tree, argument(call, last), type_decimal(tree->arena, precision, 6));
    return true;
}

#define AS_IT_IS(form) form
#define FROM_FIELDS(type, finish, lenient)                                                                   \
    "int int int int int numeric", type, finish("weir_make_timestamp($*, " #lenient ")"),                    \
        .rule = seconds_rule, .may_fail = !(lenient)
#define PLAIN_PATTERN "yyyy-MM-dd HH:mm:ss"

const Function datetime_functions[] = {
    {"current_timestamp", "", "timestamp", "$N", .is_volatile = true, .also = "now"},
    {"current_date", "", "date", "CAST(" LOCAL_TIME("$N") " AS DATE)", .is_volatile = true, .also = "curdate",
     .shown = "current_date()"},
    {"year", "date", "int", "CAST(year($1) AS INTEGER)"},
    {"quarter", "date", "int", "CAST(quarter($1) AS INTEGER)"},
    {"month", "date", "int", "CAST(month($1) AS INTEGER)"},
    {"day", "date", "int", "CAST(day($1) AS INTEGER)", .also = "dayofmonth"},
    {"dayofyear", "date", "int", "CAST(dayofyear($1) AS INTEGER)"},
    {"dayofweek", "date", "int", "CAST(dayofweek($1) + 1 AS INTEGER)"},
    {"weekday", "date", "int", "CAST(isodow($1) - 1 AS INTEGER)"},
    {"weekofyear", "date", "int", "CAST(week($1) AS INTEGER)"},
    {"dayname", "date", "string", "strftime($1, '%a')"},
    {"monthname", "date", "string", "strftime($1, '%b')"},
    {"hour", "timestamp", "int", "CAST(hour(" LOCAL_TIME("$1") ") AS INTEGER)"},
    {"hour", "ntz", "int", "CAST(hour($1) AS INTEGER)"},
    {"minute", "timestamp", "int", "CAST(minute(" LOCAL_TIME("$1") ") AS INTEGER)"},
    {"minute", "ntz", "int", "CAST(minute($1) AS INTEGER)"},
    {"second", "timestamp", "int", "CAST(second(" LOCAL_TIME("$1") ") AS INTEGER)"},
    {"second", "ntz", "int", "CAST(second($1) AS INTEGER)"},
    {"extract", "string! datetime", .rule = extract_rule, .shown = "extract($1 FROM $2)"},
    {"extract", "string! micros", .rule = extract_span_rule, .shown = "extract($1 FROM $2)"},
    {"extract", "string! months", .rule = extract_span_rule, .shown = "extract($1 FROM $2)"},
    {"date_part", "string! datetime", .rule = extract_rule},
    {"date_part", "string! micros", .rule = extract_span_rule},
    {"date_part", "string! months", .rule = extract_span_rule},
    {"datepart", "string! datetime", .rule = extract_rule, .shown = "datepart($1 FROM $2)"},
    {"datepart", "string! micros", .rule = extract_span_rule, .shown = "datepart($1 FROM $2)"},
    {"datepart", "string! months", .rule = extract_span_rule, .shown = "datepart($1 FROM $2)"},
    {"date_trunc", "string! timestamp", "timestamp", .rule = truncate_rule, .duckdb_for = truncate_form},
    {"trunc", "date string!", "date", .rule = truncate_rule, .duckdb_for = truncate_form},
    {"last_day", "date", "date", "last_day($1)"},
    {"date_add", "date integer", "date", "($1 + $2)", .rule = days_rule, .also = "dateadd",
     .shown = "date_add($*)"},
    {"date_add", "date string!", .means = "date_add(?1, CAST(?2 AS INT))", .shown = "date_add($*)"},
    {"date_sub", "date integer", "date", "($1 - $2)", .rule = days_rule},
    {"date_sub", "date string!", .means = "date_sub(?1, CAST(?2 AS INT))"},
    {"add_months", "date int", "date", "CAST($1 + to_months($2) AS DATE)"},
    {"datediff", "date date", "int", "CAST($1 - $2 AS INTEGER)", .also = "date_diff"},
    {"months_between", "timestamp timestamp boolean=true", "double", "weir_months_between($*$Z)"},
    {"timestampadd", "string! bigint datetime", .rule = step_rule, .duckdb_for = step_form, .may_fail = true},
    {"timestampdiff", "string! timestamp timestamp", "bigint", .rule = step_rule, .duckdb_for = step_form},
    {"make_date", "int int int", "date", "make_date($*)", .may_fail = true},
    {"make_timestamp", FROM_FIELDS("timestamp", INSTANT, false), .also = "make_timestamp_ltz"},
    {"make_timestamp_ntz", FROM_FIELDS("ntz", AS_IT_IS, false)},
    {"try_make_timestamp", FROM_FIELDS("timestamp", INSTANT, true), .also = "try_make_timestamp_ltz"},
    {"try_make_timestamp_ntz", FROM_FIELDS("ntz", AS_IT_IS, true)},
    {"weir_micros", "micros", "bigint", "$1", .is_internal = true},
    {"make_ym_interval", "int=0 int=0", "months", "($1 * 12 + $2)", .may_fail = true},
    {"make_dt_interval", "int=0 int=0 int=0 numeric=0.000000", "micros",
     "((($1::BIGINT * 24 + $2) * 60 + $3) * 60000000 + CAST($4 * 1000000::DECIMAL(19,0) AS BIGINT))",
     .rule = seconds_rule, .may_fail = true},
    {"next_day", "date string", "date", "weir_next_day($*)", .may_fail = true},
    {"date_format", "timestamp string", "string", "weir_time_format($*$Z)", .rule = time_format_rule},
    {"from_unixtime", "bigint", .means = "from_unixtime(?1, '" PLAIN_PATTERN "')",
     .shown = "from_unixtime($1, " PLAIN_PATTERN ")"},
    {"from_unixtime", "bigint string", "string", "weir_time_format(make_timestamp($1 * 1000000), $2$Z)",
     .rule = time_format_rule},
    {"to_date", "string", .means = "CAST(?1 AS DATE)", .shown = "to_date($1)"},
    {"to_date", "datetime", .means = "CAST(?1 AS DATE)", .shown = "to_date($1)"},
    {"to_date", "string string", "date", "CAST(" LOCAL_TIME("weir_time_parse($*, false$Z)") " AS DATE)",
     .rule = parse_rule, .may_fail = true},
    {"to_date", "datetime string!", .means = "CAST(?1 AS DATE)", .shown = "to_date($*)"},
    {"try_to_date", "string", .means = "TRY_CAST(?1 AS DATE)"},
    {"try_to_date", "datetime", .means = "TRY_CAST(?1 AS DATE)"},
    {"try_to_date", "string string", "date", "CAST(" LOCAL_TIME("weir_time_parse($*, true$Z)") " AS DATE)",
     .rule = parse_rule},
    {"to_timestamp_ntz", "string", .means = "CAST(?1 AS TIMESTAMP_NTZ)"},
    {"to_timestamp_ntz", "datetime", .means = "CAST(?1 AS TIMESTAMP_NTZ)"},
    {"to_timestamp_ntz", "string string", "ntz", "weir_time_parse_ntz($*)", .rule = parse_rule,
     .may_fail = true},
    {"to_timestamp", "string", .means = "CAST(?1 AS TIMESTAMP)", .also = "to_timestamp_ltz"},
    {"to_timestamp", "datetime", .means = "CAST(?1 AS TIMESTAMP)"},
    {"to_timestamp", "numeric", .means = "CAST(?1 AS TIMESTAMP)"},
    {"to_timestamp", "string string", "timestamp", "weir_time_parse($*, false$Z)", .rule = parse_rule,
     .may_fail = true},
    {"to_timestamp", "datetime string!", .means = "CAST(?1 AS TIMESTAMP)"},
    {"try_to_timestamp", "string", .means = "TRY_CAST(?1 AS TIMESTAMP)"},
    {"try_to_timestamp", "datetime", .means = "TRY_CAST(?1 AS TIMESTAMP)"},
    {"try_to_timestamp", "numeric", .means = "TRY_CAST(?1 AS TIMESTAMP)"},
    {"try_to_timestamp", "string string", "timestamp", "weir_time_parse($*, true$Z)", .rule = parse_rule},
    {"try_to_timestamp", "datetime string!", .means = "TRY_CAST(?1 AS TIMESTAMP)"},
    {"unix_timestamp", "", .means = "CAST(current_timestamp() AS BIGINT)",
     .shown = "$0(current_timestamp(), " PLAIN_PATTERN ")", .also = "to_unix_timestamp"},
    {"unix_timestamp", "text", .means = "unix_timestamp(?1, '" PLAIN_PATTERN "')",
     .shown = "$0($1, " PLAIN_PATTERN ")"},
    {"unix_timestamp", "day", .means = "unix_timestamp(CAST(?1 AS TIMESTAMP))",
     .shown = "$0($1, " PLAIN_PATTERN ")"},
    {"unix_timestamp", "datetime", "bigint", "(epoch_us($1) // 1000000)",
     .shown = "$0($1, " PLAIN_PATTERN ")"},
    {"unix_timestamp", "text string", "bigint", "(epoch_us(weir_time_parse($*, false$Z)) // 1000000)",
     .rule = parse_rule, .may_fail = true},
    {"unix_timestamp", "datetime string!", .means = "unix_timestamp(?1)"},
    {"unix_seconds", "timestamp", "bigint", "weir_floor_divide(epoch_us($1), 1000000)"},
    {"unix_millis", "timestamp", "bigint", "weir_floor_divide(epoch_us($1), 1000)"},
    {"unix_micros", "timestamp", "bigint", "epoch_us($1)"},
    {"unix_date", "date", "int", "CAST($1 - DATE '1970-01-01' AS INTEGER)"},
    {"date_from_unix_date", "int", "date", "(DATE '1970-01-01' + $1)"},
    {"timestamp_seconds", "integer", .means = "CAST(?1 AS TIMESTAMP)", .shown = "timestamp_seconds($1)"},
    {"timestamp_seconds", "decimal", "timestamp", "weir_exact_seconds($1)", .may_fail = true},
    {"timestamp_seconds", "double", "timestamp",
     "CASE WHEN isfinite($1) THEN make_timestamp(weir_saturate($1 * 1e6)) END", .may_fail = true},
    {"timestamp_millis", "integer", "timestamp", "make_timestamp(CAST($1 AS BIGINT) * 1000)",
     .may_fail = true},
    {"timestamp_micros", "integer", "timestamp", "make_timestamp(CAST($1 AS BIGINT))"},
    {NULL},
};
