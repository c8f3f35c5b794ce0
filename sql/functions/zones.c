/* Time zones, and the arithmetic that follows the session's. */
#include "sql/functions/families.h"

static bool current_zone_rule(Tree *tree, Expr *call, GError **error G_GNUC_UNUSED)
{
    *call = *expr_literal(tree, call->type, tree->time_zone_name ? tree->time_zone_name : "UTC");
    return true;
}

const char *zoned_shift_form(Tree *tree, const Expr *call, const char *start, const char *months,
                             const char *micros)
{
    if (!tree->time_zone || call->type->kind != TYPE_TIMESTAMP)
        return NULL;
    return arena_printf(tree->arena, "weir_zone_add(%s, CAST(%s AS INTEGER), %s$Z)", start, months, micros);
}

const Function zone_functions[] = {
    {"current_timezone", "", "string", .rule = current_zone_rule},
    {"localtimestamp", "", "ntz", LOCAL_TIME("$N"), .is_volatile = true},
    {"from_utc_timestamp", "timestamp string", "timestamp", "weir_from_utc($*)", .may_fail = true},
    {"to_utc_timestamp", "timestamp string", "timestamp", "weir_to_utc($*)", .may_fail = true},
    {"convert_timezone", "string ntz", .means = "convert_timezone(current_timezone(), ?1, ?2)",
     .shown = "convert_timezone(current_timezone(), $*)"},
    {"convert_timezone", "string string ntz", "ntz", "weir_from_utc(weir_to_utc($3, $1), $2)",
     .may_fail = true},
    {NULL},
};
