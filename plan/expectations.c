#include "plan/expectations.h"

#include "plan/rejected.h"
#include "plan/shape.h"
#include "sql/analyse.h"

/* NULL is a violation. */
static Expr *is_met(Tree *tree, const Expectation *expectation)
{
    return expr_template(tree, "coalesce(?1, false)", expectation->condition, NULL);
}

Expr *expectations_reason(const Plan *plan)
{
    Tree *tree = plan->tree;
    Expr *reason = expr_copy(tree, expr_template(tree, "concat_ws('; ', '')", NULL));
    reason->args = list_slice(tree, reason->args, 0, 1);
    FOR_EACH (Expectation, expectation, plan->flow->expectations) {
        const char *text =
            arena_printf(tree->arena, "%s: %s", expectation->name, expectation->condition_text);
        if (expectation->action == VIOLATION_DROP_ROW)
            g_ptr_array_add(reason->args, expr_template(tree, "if(?1, NULL, ?2)", expectation->condition,
                                                        expr_string(tree, text), NULL));
    }
    return reason->args->len > 1 ? expr_template(tree, "nullif(?1, '')", reason, NULL) : NULL;
}

Rel *expectations_check(const Plan *plan, Rel *rows)
{
    Tree *tree = plan->tree;
    if (list_length(plan->flow->expectations) == 0)
        return rows;
    Expr *check = expr_copy(tree, expr_template(tree, "weir_expect(true)", NULL));
    check->args = arena_list(tree->arena);
    FOR_EACH (Expectation, expectation, plan->flow->expectations)
        g_ptr_array_add(check->args, expectation->condition);
    Expr *reason = expectations_reason(plan);
    Rel *traced = reason ? rejected_trace_files(tree, rows) : rows;
    /* The second branch is computed only for the rows that are dropped. */
    if (reason)
        check = expr_template(tree, "CASE WHEN ?1 THEN true ELSE weir_reject(?2, ?3, ?4) END", check,
                              expr_column(tree, rel_last_column(traced)), reason,
                              rejected_record(tree, plan->flow->query->columns), NULL);
    /* As a column it is computed once for each row. As a filter it could be pushed below a join. */
    Rel *checked = rel_extend(tree, traced, "kept", check);
    return rel_select(tree, rel_filter(tree, checked, expr_column(tree, rel_last_column(checked))),
                      rows->columns);
}

Expr *expectations_keep(const Plan *plan)
{
    GPtrArray *conditions = arena_list(plan->tree->arena);
    FOR_EACH (Expectation, expectation, plan->flow->expectations)
        if (expectation->action == VIOLATION_DROP_ROW)
            g_ptr_array_add(conditions, is_met(plan->tree, expectation));
    return expr_all(plan->tree, conditions);
}

Rel *expectations_example(const Plan *plan, Rel *rows, const Expectation *expectation)
{
    Tree *tree = plan->tree;
    Rel *violations = rel_filter(tree, rows, expr_template(tree, "NOT ?1", is_met(tree, expectation), NULL));
    Rel *first = rel_copy(tree, violations);
    *first = (Rel){.kind = REL_SORT,
                   .columns = rows->columns,
                   .input = violations,
                   .order = arena_list(tree->arena),
                   .limit = expr_literal(tree, type_simple(TYPE_INT), "1")};
    return rel_as_text(tree, rel_select(tree, first, plan->flow->query->columns));
}
