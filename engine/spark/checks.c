/* Spark cannot call back as rows pass, and may run a task twice. So the counts, the dropped rows and the kept
 * ones are three queries over the same rows. */
#include "engine/expectation_counts.h"
#include "engine/quarantine.h"
#include "engine/run.h"
#include "engine/spark/parts.h"
#include "plan/shape.h"
#include "sql/analyse.h"
#include "sql/function.h"

static bool is_call_of(const Expr *expr, void *name)
{
    return expr_calls(expr, name);
}

/* The calls of weir_expect and weir_reject are in the last column of the check's filter's input. */
static Expr *find_call(const Rel *filter, const char *name)
{
    const Rel *checked = filter->kind == REL_FILTER ? filter->input : NULL;
    return checked && checked->kind == REL_PROJECT && list_length(checked->exprs)
               ? expr_find(checked->exprs->pdata[checked->exprs->len - 1], is_call_of, (char *)name)
               : NULL;
}

static bool may_vary(const Expr *expr, G_GNUC_UNUSED void *context)
{
    return expr->query || (expr->kind == EXPR_CALL && expr->function->is_random);
}

/* Spark would move such a condition below a join or a filter, where it meets other rows. */
static bool may_fail(const Expr *expr, G_GNUC_UNUSED void *context)
{
    return expr->kind == EXPR_CAST ? ((Expr *)expr->args->pdata[0])->type->kind == TYPE_STRING
                                   : expr->kind == EXPR_CALL && expr->function->may_fail;
}

/* Whether each run gives the same rows, and so cheaply that they are not worth storing. */
static bool is_repeatable(Tree *tree, Rel *rows)
{
    const GPtrArray *nodes = rel_nodes(tree, rows);
    FOR_EACH (Rel, node, nodes) {
        if (node->kind == REL_AGGREGATE || node->kind == REL_WINDOW || node->kind == REL_SORT)
            return false;
        const GPtrArray *exprs = rel_expressions(tree, node);
        FOR_EACH (Expr, expr, exprs)
            if (expr_find(expr, may_vary, NULL))
                return false;
    }
    return true;
}

/* Has the counts added to the job's, and returns how many rows `kept` drops, or -1. */
static int64_t count(Job *job, Rel *judged, const GPtrArray *verdicts, Expr *kept, GError **error)
{
    Tree *tree = job->tree;
    GPtrArray *calls = arena_list_of(job->arena, expr_template(tree, "count(*)", NULL),
                                     expr_template(tree, "count_if(NOT ?1)", kept, NULL), NULL);
    FOR_EACH (Expr, verdict, verdicts)
        g_ptr_array_add(calls, expr_template(tree, "count_if(NOT ?1)", verdict, NULL));
    const int64_t *numbers = run_numbers(job, rel_group(tree, judged, NULL, calls), error);
    return numbers && expectation_counts_add(job, numbers[0], numbers[1], numbers + 2, error) ? numbers[1]
                                                                                              : -1;
}

static Rel *replace_check(Job *job, const Rel *filter, Expr *check, GError **error)
{
    Tree *tree = job->tree;
    Rel *judged = filter->input->input;
    GPtrArray *verdicts = arena_list(job->arena), *needed = arena_list(job->arena);
    FOR_EACH (Expr, condition, check->args) {
        judged = rel_extend(tree, judged, "met", expr_template(tree, "coalesce(?1, false)", condition, NULL));
        g_ptr_array_add(verdicts, expr_column(tree, rel_last_column(judged)));
        if (expectation_counts_drops(job, condition_index))
            g_ptr_array_add(needed, verdicts->pdata[condition_index]);
    }
    if ((!is_repeatable(tree, judged) || expr_find(check, may_fail, NULL)) &&
        !(judged = run_into_scratch(job, judged, error)))
        return NULL;
    Expr *kept = expr_all(tree, needed) ?: expr_template(tree, "true", NULL);
    int64_t dropped = count(job, judged, verdicts, kept, error);
    Expr *reject = find_call(filter, "weir_reject");
    Rel *rejected = rel_filter(tree, judged, expr_template(tree, "NOT ?1", kept, NULL));
    if (dropped < 0 || (dropped && reject && !quarantine_add_dropped(job, rejected, reject->args, error)))
        return NULL;
    GPtrArray *values = expr_columns(tree, filter->columns);
    values->pdata[values->len - 1] = kept;
    return rel_project(tree, rel_filter(tree, judged, kept), filter->columns, values);
}

Rel *spark_check_expectations(Job *job, Rel *rel, GError **error)
{
    Expr *check = find_call(rel, "weir_expect");
    if (check)
        return replace_check(job, rel, check, error);
    if (!rel->input)
        return rel;
    Rel *copy = rel_copy(job->tree, rel);
    return (copy->input = spark_check_expectations(job, rel->input, error)) &&
                   (!rel->right || (copy->right = spark_check_expectations(job, rel->right, error)))
               ? copy
               : NULL;
}
