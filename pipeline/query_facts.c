#include "pipeline/query_facts.h"

#include "sql/build.h"
#include "sql/function.h"

#define USE_A_VIEW ": do this in a materialized view that reads a streaming table"

typedef struct {
    Tree *tree;
    GHashTable *streams; /* each node seen, as nodes may be shared, to its first stream or NULL */
    bool is_volatile;
    GError **error;
    const Rel *aggregate;
    int aggregates;
} Survey;

static bool survey_rel(Survey *survey, const Rel *rel, const Rel **stream);

static bool calls_volatile(const Expr *expr, void *context G_GNUC_UNUSED)
{
    return expr->kind == EXPR_CALL && expr->function && expr->function->is_volatile;
}

bool query_facts_is_volatile(Expr *expr)
{
    return expr_find(expr, calls_volatile, NULL) != NULL;
}

static bool is_refused_subquery(const Expr *expr, void *context)
{
    Survey *survey = context;
    const Rel *stream = NULL;
    if (!survey_rel(survey, expr->query, &stream))
        return true;
    if (stream)
        fail_at(survey->error, stream->position,
                "a subquery in an expression cannot read a stream: leave out STREAM, or use a join");
    return stream != NULL;
}

static const char *join_flaw(JoinKind join, const Rel *left, const Rel *right)
{
    if (left && right)
        return "two streams cannot be joined: leave out STREAM on one side, or join them in a materialized "
               "view";
    if (join == JOIN_FULL)
        return "a stream cannot be a side of a FULL JOIN" USE_A_VIEW;
    if (join == JOIN_RIGHT && left)
        return "a stream must be on the right side of a RIGHT JOIN";
    if (join == JOIN_LEFT && right)
        return "a stream must be on the left side of a LEFT JOIN";
    if ((join == JOIN_SEMI || join == JOIN_ANTI) && right)
        return "a stream must be on the left side of a SEMI or ANTI JOIN";
    return NULL;
}

/* Why `rel` cannot take the streams under its inputs, of which at least one is not NULL. */
static const char *flaw(const Rel *rel, const Rel *left, const Rel *right)
{
    switch (rel->kind) {
    case REL_JOIN:
        return join_flaw(rel->join, left, right);
    case REL_UNION_ALL:
        return left && right
                   ? NULL
                   : "a UNION cannot mix a stream with a batch query, whose rows every update would "
                     "add again: read both sides with STREAM";
    case REL_INTERSECT:
    case REL_EXCEPT:
        return "INTERSECT and EXCEPT cannot take a stream" USE_A_VIEW;
    case REL_WINDOW:
        return "a window function cannot run over a stream" USE_A_VIEW;
    case REL_SORT:
        return "ORDER BY, LIMIT and OFFSET cannot take a stream" USE_A_VIEW;
    default:
        return NULL;
    }
}

static bool survey_node(Survey *survey, const Rel *rel, const Rel **stream)
{
    const Rel *left = NULL, *right = NULL;
    if (!survey_rel(survey, rel->input, &left) || !survey_rel(survey, rel->right, &right))
        return false;
    GPtrArray *exprs = rel_expressions(survey->tree, rel);
    FOR_EACH (Expr, expr, exprs) {
        if (expr_find(expr, is_refused_subquery, survey))
            return false;
        survey->is_volatile |= query_facts_is_volatile(expr);
    }
    if (left && rel->kind == REL_AGGREGATE) {
        survey->aggregate = rel;
        survey->aggregates++;
    }
    *stream = rel->stream ? rel : left ? left : right;
    const char *problem = left || right ? flaw(rel, left, right) : NULL;
    return !problem || fail_at(survey->error, (right ? right : left)->position, "%s", problem);
}

static bool survey_rel(Survey *survey, const Rel *rel, const Rel **stream)
{
    if (!rel || g_hash_table_lookup_extended(survey->streams, rel, NULL, (void **)stream))
        return true;
    if (!survey_node(survey, rel, stream))
        return false;
    g_hash_table_insert(survey->streams, (void *)rel, (void *)*stream);
    return true;
}

bool query_facts_find(Tree *tree, const Rel *query, QueryFacts *facts, GError **error)
{
    g_autoptr(GHashTable) streams = g_hash_table_new(NULL, NULL);
    Survey survey = {tree, streams, false, error};
    const Rel *stream = NULL;
    if (!survey_rel(&survey, query, &stream))
        return false;
    *facts = (QueryFacts){stream, survey.aggregate, survey.aggregates, survey.is_volatile};
    return true;
}
