#include "sql/analyser.h"

/* The type that a word of Function.lambda stands for, or NULL if the arguments have no such part. */
static const Type *parameter_type(const char *word, const GPtrArray *before)
{
    if (g_str_has_prefix(word, "index"))
        return type_simple(TYPE_INT);
    guint index = g_str_has_prefix(word, "other") || g_str_equal(word, "start");
    const Type *type = index < before->len ? ((Output *)before->pdata[index])->expr->type : NULL;
    if (!type || g_str_equal(word, "start"))
        return type;
    return g_str_equal(word, "key") ? type->key : type->element;
}

static GPtrArray *make_parameters(Analyser *analyser, const Expr *call, const Expr *lambda,
                                  const GPtrArray *before)
{
    const char *described = function_find(call->text)->lambda;
    g_auto(GStrv) words = g_strsplit(described, " ", 0);
    const GPtrArray *names = lambda->syntax->name;
    bool finishes = before->len && ((Output *)before->pdata[before->len - 1])->expr->kind == EXPR_LAMBDA;
    guint most = finishes ? 1 : g_strv_length(words), fewest = most - g_str_has_suffix(described, "?");
    if (names->len < fewest || names->len > most)
        return refuse(analyser, lambda->position, "this lambda of %s takes %s%u parameter%s, not %u",
                      call->text, fewest < most ? "1 or " : "", most, most == 1 ? "" : "s", names->len);
    GPtrArray *parameters = arena_list(analyser->arena);
    FOR_EACH (const char, name, names) {
        const Type *type = parameter_type(words[name_index], before);
        if (!type)
            return refuse(analyser, call->position, "%s needs %s before its lambda", call->text,
                          strstr(described, "key") ? "a map" : "an array");
        FOR_EACH (Column, earlier, parameters)
            if (name_equal(earlier->name, name))
                return refuse(analyser, lambda->position, "the parameter %s is given twice", name);
        g_ptr_array_add(parameters, column_new(analyser->tree, name, type));
    }
    return parameters;
}

static bool is_subquery(const Expr *expr, void *context G_GNUC_UNUSED)
{
    return expr->query != NULL;
}

static int lambda_depth(const Expr *expr)
{
    int deepest = 0;
    FOR_EACH (Expr, arg, expr->args) {
        int depth = lambda_depth(arg);
        deepest = MAX(deepest, depth);
    }
    return deepest + (expr->kind == EXPR_LAMBDA);
}

Expr *analyse_lambda(Analyser *analyser, const Place *place, const Expr *call, const Expr *lambda,
                     const GPtrArray *before)
{
    GPtrArray *parameters = make_parameters(analyser, call, lambda, before);
    if (!parameters)
        return NULL;
    Place inside = *place;
    inside.parameters = arena_concat(analyser->arena, parameters, place->parameters);
    Expr *body = analyse_expr(analyser, &inside, lambda->args->pdata[0]);
    if (!body)
        return NULL;
    if (!analyser->in_template && expr_find(body, is_subquery, NULL))
        return refuse(analyser, lambda->position, "a lambda cannot hold a subquery");
    if (!analyser->in_template && lambda_depth(body) >= MAX_LAMBDAS)
        return refuse(analyser, lambda->position, "lambdas may be nested at most %d deep", MAX_LAMBDAS);
    return expr_new(analyser->tree,
                    (Expr){EXPR_LAMBDA, lambda->position, body->type,
                           .args = arena_list_of(analyser->arena, body, NULL), .parameters = parameters});
}
