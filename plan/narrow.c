#include "plan/narrow.h"

#include "plan/shape.h"
#include "sql/analyse.h"

#define DAY_US INT64_C(86400000000)

/* Far beyond real dates, and far enough from overflow. */
static const int64_t max_time_us = INT64_C(1) << 58;

bool narrow_is_time(const Type *type)
{
    return type->kind == TYPE_DATE || type->kind == TYPE_TIMESTAMP || type->kind == TYPE_TIMESTAMP_NTZ;
}

Expr *narrow_ordinal(Tree *tree, Column *column)
{
    return narrow_ordinal_of(tree, expr_column(tree, column));
}

Expr *narrow_ordinal_of(Tree *tree, const Expr *expr)
{
    Expr *value = expr_copy(tree, expr);
    if (type_is_integer(expr->type))
        return expr_cast(tree, value, type_simple(TYPE_BIGINT));
    if (expr->type->kind == TYPE_DATE)
        return expr_template(tree, "CAST(unix_date(?1) AS BIGINT)", value, NULL);
    if (!narrow_is_time(expr->type))
        return NULL;
    /* Both kinds of timestamp are held as microseconds; a cast between them would apply the time zone. */
    Expr *micros =
        expr_copy(tree, expr_template(tree, "unix_micros(?1)",
                                      expr_literal(tree, type_simple(TYPE_TIMESTAMP), NULL), NULL));
    micros->args = arena_list_of(tree->arena, value, NULL);
    return micros;
}

/* How far truncating to `unit` can set a time back; 0 if the unit is not known. */
static int64_t unit_span_us(const Expr *unit)
{
    static const struct {
        const char *name;
        int64_t us;
    } spans[] = {{"second", 1000000},      {"minute", 60000000},  {"hour", DAY_US / 24},
                 {"day", DAY_US},          {"week", 7 * DAY_US},  {"month", 31 * DAY_US},
                 {"quarter", 92 * DAY_US}, {"year", 366 * DAY_US}};
    for (size_t i = 0; unit->kind == EXPR_LITERAL && unit->text && i < G_N_ELEMENTS(spans); i++)
        if (g_ascii_strcasecmp(unit->text, spans[i].name) == 0)
            return spans[i].us;
    return 0;
}

static int64_t ordinal_us(const Type *type)
{
    return type->kind == TYPE_DATE ? DAY_US : 1;
}

/* If `expr` only truncates or converts a time, returns that time and widens `range` to the values it may
 * have. */
static Expr *untruncate(Tree *tree, const Expr *expr, Range *range)
{
    Expr *time = NULL;
    int64_t span_us = 0;
    if (expr->kind == EXPR_CAST) {
        time = expr->args->pdata[0];
        span_us = ordinal_us(expr->type);
    } else if (expr_calls(expr, "date_trunc") || expr_calls(expr, "trunc")) {
        bool unit_first = expr_calls(expr, "date_trunc");
        time = expr->args->pdata[unit_first];
        span_us = unit_span_us(expr->args->pdata[!unit_first]);
    }
    if (!span_us || !narrow_is_time(expr->type) || !narrow_is_time(time->type))
        return NULL;
    int64_t from = ordinal_us(expr->type), to = ordinal_us(time->type);
    int64_t zone_us = tree->time_zone ? DAY_US : 0;
    bool open_below = range->low<-max_time_us / from, open_above = range->high> max_time_us / from;
    if (range->low > max_time_us / from || range->high < -max_time_us / from)
        return NULL;
    /* Division rounds towards zero, which for bounds on whole days is never too tight. */
    range->low = open_below ? INT64_MIN : (range->low * from - zone_us) / to;
    range->high = open_above ? INT64_MAX : (range->high * from + span_us - 1 + zone_us) / to;
    return time;
}

Expr *narrow_truncated_time(Tree *tree, const Expr *expr)
{
    return untruncate(tree, expr, &(Range){0});
}

static Rel *narrow_scan(Tree *tree, const Rel *leaf, guint column, Range range)
{
    Scan *scan;
    Rel *copy = rel_rescan(tree, leaf, &scan);
    ColumnRange *bounds = ARENA_NEW(tree->arena, ColumnRange);
    *bounds = (ColumnRange){column, range};
    scan->ranges = arena_concat(tree->arena, scan->ranges, arena_list_of(tree->arena, bounds, NULL));
    return copy;
}

static Rel *narrow_project(Tree *tree, Rel *rel, Expr *value, Range range)
{
    while (value && value->kind != EXPR_COLUMN)
        value = untruncate(tree, value, &range);
    return value ? rel_with_input(tree, rel, narrow_to_range(tree, rel->input, value->column, range)) : rel;
}

/* Rows that lose their match on an outer join's other side come out with NULLs there, so that side may be
 * narrowed only where NULL is not wanted. */
bool narrow_suits_side(const Rel *join, bool is_left, bool nulls_wanted)
{
    return !nulls_wanted || !(join->join == JOIN_FULL || (join->join == JOIN_LEFT && !is_left));
}

static Rel *narrow_join(Tree *tree, Rel *rel, const Column *column, Range range)
{
    bool on_left = column_position(rel->input->columns, column) >= 0;
    if (!narrow_suits_side(rel, on_left, range.with_nulls))
        return rel;
    Rel *copy = rel_copy(tree, rel);
    Rel **side = on_left ? &copy->input : &copy->right;
    *side = narrow_to_range(tree, *side, column, range);
    return copy;
}

Rel *narrow_to_range(Tree *tree, Rel *rel, const Column *column, Range range)
{
    int position = column_position(rel->columns, column);
    if (position < 0)
        return rel;
    switch (rel->kind) {
    case REL_TABLE:
        return narrow_scan(tree, rel, position, range);
    case REL_PROJECT:
        return narrow_project(tree, rel, rel->exprs->pdata[position], range);
    case REL_FILTER:
    case REL_GENERATE:
        return rel_with_input(tree, rel, narrow_to_range(tree, rel->input, column, range));
    case REL_JOIN:
        return narrow_join(tree, rel, column, range);
    case REL_UNION_ALL: {
        Rel *copy = rel_copy(tree, rel);
        copy->input = narrow_to_range(tree, rel->input, rel->input->columns->pdata[position], range);
        copy->right = narrow_to_range(tree, rel->right, rel->right->columns->pdata[position], range);
        return copy;
    }
    default:
        return rel;
    }
}
