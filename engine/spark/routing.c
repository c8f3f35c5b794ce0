/* Which of a job's trees go to Spark. */
#include "engine/scan.h"
#include "engine/spark/parts.h"
#include "plan/append_only.h"
#include "plan/shape.h"
#include "sql/function.h"
#include "sql/print_spark.h"

/* Java's and C's results may differ in the last bit. */
static const char *const inexact_functions[] = {
    "acos", "acosh", "asin",    "asinh", "atan",  "atan2", "atanh", "cbrt", "cos",   "cosh",
    "cot",  "csc",   "degrees", "exp",   "expm1", "hypot", "ln",    "log",  "log10", "log1p",
    "log2", "pow",   "radians", "sec",   "sin",   "sinh",  "tan",   "tanh", NULL};

/* Java has its own time zone database, and its patterns differ on emoji and combining accents. */
static const char *const java_functions[] = {
    "convert_timezone", "from_utc_timestamp", "to_utc_timestamp", "rlike", "split", NULL};

/* Spark reads a time without a date, such as '10:30', as one of today. */
static bool reads_time_from_text(const Expr *cast)
{
    const Expr *text = cast->args->pdata[0];
    return cast->type->kind == TYPE_TIMESTAMP && text->type->kind == TYPE_STRING &&
           text->kind != EXPR_LITERAL;
}

static bool is_inexact(const Expr *expr, G_GNUC_UNUSED void *context)
{
    if (expr->kind != EXPR_CALL)
        return expr->kind == EXPR_CAST && reads_time_from_text(expr);
    const char *name = expr->function->name;
    return g_strv_contains(inexact_functions, name) || g_strv_contains(java_functions, name) ||
           g_str_has_prefix(name, "regexp");
}

/* The check of expectations is replaced before it is printed. */
static bool is_unknown_to_spark(const Expr *expr, G_GNUC_UNUSED void *context)
{
    return expr->kind == EXPR_CALL && !print_spark_knows(expr) && !expr_calls(expr, "weir_expect") &&
           !expr_calls(expr, "weir_reject");
}

static const Expr *find_in_tree(Tree *tree, const Rel *rel, bool (*matches)(const Expr *expr, void *context))
{
    const GPtrArray *nodes = rel_nodes(tree, (Rel *)rel);
    FOR_EACH (Rel, node, nodes) {
        const GPtrArray *exprs = rel_expressions(tree, node);
        FOR_EACH (Expr, expr, exprs) {
            const Expr *found = expr_find(expr, matches, NULL);
            if (found)
                return found;
        }
    }
    return NULL;
}

/* What an update computes again, perhaps on the other engine, to find the row or the group that a deleted row
 * had gone into. NULL if no row is ever deleted. */
static const Rel *computed_again(const Plan *plan, const Stage *stage)
{
    if (stage->kind == STAGE_ROWS)
        return stage->output.append_only ? NULL : stage->query;
    return plan_is_append_only(plan, stage->input) ? NULL : stage->aggregate ?: stage->input;
}

void spark_review_plan(Job *job, const Plan *plan)
{
    if (!job->spark || plan->capture)
        return;
    FOR_EACH (Stage, stage, plan->stages) {
        const Rel *repeated = computed_again(plan, stage);
        if (repeated && find_in_tree(job->tree, repeated, is_inexact))
            job->spark->needs_exact_bits = true;
    }
}

static bool reads_narrower_files(Job *job, const Rel *rel)
{
    const GPtrArray *leaves = rel_leaves(job->tree, (Rel *)rel);
    FOR_EACH (Rel, leaf, leaves) {
        const GPtrArray *files = store_of(input_of(leaf))->table ? scan_choose_files(job, leaf, NULL) : NULL;
        FOR_EACH (DataFile, file, files)
            if (scan_is_narrower(job, leaf, file))
                return true;
    }
    return false;
}

static const char *reason_to_stay(Job *job, const Rel *rel)
{
    if (reads_narrower_files(job, rel))
        return "some files are older than the type of a column";
    const Expr *call = find_in_tree(job->tree, rel, is_unknown_to_spark);
    if (call)
        return arena_printf(job->arena, "Spark has nothing like %s", call->function->name);
    call = job->spark->needs_exact_bits ? find_in_tree(job->tree, rel, is_inexact) : NULL;
    return call
               ? arena_printf(job->arena, "later updates need the very same bits of %s(), and Spark's differ",
                              call->kind == EXPR_CAST ? "timestamp" : call->function->name)
               : NULL;
}

bool spark_is_bare_scan(const Rel *rel)
{
    for (; rel->kind == REL_PROJECT; rel = rel->input)
        FOR_EACH (Expr, expr, rel->exprs)
            if (expr->kind != EXPR_COLUMN)
                return false;
    return rel->kind == REL_TABLE || rel->kind == REL_FILES;
}

static bool has_work_for_spark(Job *job, const Rel *rel)
{
    const GPtrArray *leaves = rel_leaves(job->tree, (Rel *)rel);
    FOR_EACH (Rel, leaf, leaves) {
        const Store *store = store_of(input_of(leaf));
        if (store->table || (store->source && !spark_is_bare_scan(rel)))
            return true;
    }
    return false;
}

bool spark_takes(Job *job, const Rel *rel)
{
    if (!job->spark || !has_work_for_spark(job, rel))
        return false;
    const char *reason = reason_to_stay(job, rel);
    if (reason)
        job->spark->kept_embedded = reason;
    return !reason;
}
