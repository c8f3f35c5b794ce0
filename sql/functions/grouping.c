#include "sql/functions/families.h"

static bool plain_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error)
{
    return !(call->window || call->distinct || call->filter) ||
           fail_at(error, call->position, "%s takes no DISTINCT, FILTER or OVER", call->text);
}

/* They stand where aggregates may, and analysis turns them into the keys that tell the sets apart. */
const Function grouping_functions[] = {
    {"grouping", "any", "tinyint", NULL, FUNCTION_AGGREGATE, MERGE_SELF, .rule = plain_rule},
    {"grouping_id", "any...", "bigint", NULL, FUNCTION_AGGREGATE, MERGE_SELF, .rule = plain_rule},
    {NULL},
};
