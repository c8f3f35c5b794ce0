/* Matching a call with the rows of the function table. */
#include "sql/analyser.h"
#include "sql/functions/families.h"

typedef struct {
    const char *word, *fallback;
    bool literal, optional, repeats;
} Parameter;

enum { MAX_PARAMETERS = 8 };

typedef struct {
    char text[96];
    Parameter parameters[MAX_PARAMETERS];
    guint count, required;
} Signature;

static void signature_read(const Function *function, Signature *signature)
{
    *signature = (Signature){0};
    g_strlcpy(signature->text, function->takes, sizeof signature->text);
    char *rest = NULL;
    for (char *word = strtok_r(signature->text, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        char *marks = word + strcspn(word, "!?=."), *fallback = strchr(marks, '=');
        char mark = marks[*marks == '!'];
        signature->parameters[signature->count++] =
            (Parameter){word, fallback ? fallback + 1 : NULL, *marks == '!', mark != 0, mark == '.'};
        signature->required += !mark;
        *marks = 0;
    }
}

static bool signature_admits(const Signature *signature, guint count)
{
    bool repeats = signature->count && signature->parameters[signature->count - 1].repeats;
    return count >= signature->required && (count <= signature->count || repeats);
}

static const Parameter *parameter_at(const Signature *signature, guint index)
{
    return &signature->parameters[MIN(index, signature->count - 1)];
}

const char *function_default(Arena *arena, const Function *function, guint index)
{
    Signature signature;
    signature_read(function, &signature);
    return index < signature.count ? arena_strdup(arena, signature.parameters[index].fallback) : NULL;
}

static const Type *type_named(const char *word)
{
    static const char *const words[] = {
        [TYPE_BOOLEAN] = "boolean",
        [TYPE_TINYINT] = "tinyint",
        [TYPE_SMALLINT] = "smallint",
        [TYPE_INT] = "int",
        [TYPE_BIGINT] = "bigint",
        [TYPE_FLOAT] = "float",
        [TYPE_DOUBLE] = "double",
        [TYPE_STRING] = "string",
        [TYPE_BINARY] = "binary",
        [TYPE_DATE] = "date",
        [TYPE_TIMESTAMP] = "timestamp",
        [TYPE_TIMESTAMP_NTZ] = "ntz",
        [TYPE_YEAR_MONTH_INTERVAL] = "months",
        [TYPE_DAY_TIME_INTERVAL] = "micros",
    };
    for (size_t kind = 0; kind < G_N_ELEMENTS(words); kind++)
        if (g_strcmp0(word, words[kind]) == 0)
            return type_simple(kind);
    return NULL;
}

typedef struct {
    Tree *tree;
    const GPtrArray *args;
    bool may_cast;
    Signature signature;
    const Type *shared; /* what T and its kin stand for */
} Match;

static bool is_shared(const Parameter *parameter)
{
    return g_ascii_isupper(*parameter->word);
}

static const Type *decimal_among(const GPtrArray *args)
{
    FOR_EACH (Expr, arg, args)
        if (arg->type->kind == TYPE_DECIMAL)
            return arg->type;
    return NULL;
}

static bool find_shared_type(Match *match)
{
    Arena *arena = match->tree->arena;
    char letter = 'T';
    bool has_decimal = decimal_among(match->args);
    match->shared = type_simple(TYPE_NULL);
    FOR_EACH (Expr, arg, match->args) {
        const Parameter *parameter = parameter_at(&match->signature, arg_index);
        if (!is_shared(parameter))
            continue;
        letter = *parameter->word;
        const Type *so_far = match->shared;
        if (letter == 'G' && so_far->kind != TYPE_NULL && arg->type->kind != TYPE_NULL &&
            (so_far->kind == TYPE_STRING) != (arg->type->kind == TYPE_STRING))
            return false;
        bool narrows = has_decimal && strchr("EC", letter);
        if (!(match->shared =
                  type_wider(arena, match->shared, narrows ? operand_as_decimal(arena, arg) : arg->type)))
            return false;
    }
    if (match->shared->kind == TYPE_NULL && strchr("NI", letter))
        match->shared = type_simple(letter == 'N' ? TYPE_DOUBLE : TYPE_INT);
    return letter == 'T' || (letter == 'N'   ? type_is_numeric(match->shared)
                             : letter == 'I' ? type_is_integer(match->shared)
                                             : type_is_ordered(match->shared));
}

static bool is_in_class(const Type *type, const char *word)
{
    const struct {
        const char *word;
        bool holds;
    } classes[] = {
        {"any", true},
        {"ordered", type_is_ordered(type)},
        {"integer", type_is_integer(type)},
        {"text", type->kind == TYPE_STRING},
        {"bytes", type->kind == TYPE_BINARY},
        {"day", type->kind == TYPE_DATE},
        {"moment", type_is_datetime(type)},
        {"instant", type_is_datetime(type) && type->kind != TYPE_DATE},
        {"days", type_is_interval(type) && interval_last_unit(type) == UNIT_DAY},
        {"array", type->kind == TYPE_ARRAY},
        {"map", type->kind == TYPE_MAP},
        {"struct", type->kind == TYPE_STRUCT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
        if (g_str_equal(word, classes[i].word))
            return classes[i].holds;
    g_assert_not_reached();
}

static const Type *fit_class(const Match *match, const char *word, const Expr *arg)
{
    const Type *type = arg->type;
    bool converts = match->may_cast && (type->kind == TYPE_NULL || type->kind == TYPE_STRING);
    if (g_str_equal(word, "decimal")) {
        const Type *beside = decimal_among(match->args);
        if (!beside || type->kind == TYPE_NULL)
            return beside;
        return type_is_integer(type) || type->kind == TYPE_DECIMAL
                   ? operand_as_decimal(match->tree->arena, arg)
                   : NULL;
    }
    if (g_str_equal(word, "numeric"))
        return type_is_numeric(type) ? type : converts ? type_simple(TYPE_DOUBLE) : NULL;
    if (g_str_equal(word, "datetime"))
        return type_is_datetime(type) ? type : converts ? type_simple(TYPE_TIMESTAMP) : NULL;
    if (g_str_equal(word, "text") && type->kind == TYPE_NULL)
        return type_simple(TYPE_STRING);
    return is_in_class(type, word) ? type : NULL;
}

/* The type that the argument at `index` must have, or NULL if it cannot get it. */
static const Type *fit(const Match *match, guint index)
{
    const Parameter *parameter = parameter_at(&match->signature, index);
    const Expr *arg = match->args->pdata[index];
    if (arg->kind == EXPR_LAMBDA || g_str_equal(parameter->word, "lambda"))
        return arg->kind == EXPR_LAMBDA && g_str_equal(parameter->word, "lambda") ? arg->type : NULL;
    if (is_shared(parameter))
        return match->shared;
    const Type *wanted = type_named(parameter->word);
    if (!wanted)
        return fit_class(match, parameter->word, arg);
    if (arg->type->kind == wanted->kind)
        return arg->type;
    /* Many of Spark's string functions work on the bytes of a BINARY, so it must not pass for a STRING. */
    return match->may_cast && arg->type->kind != TYPE_BINARY && type_coercible(arg->type, wanted) ? wanted
                                                                                                  : NULL;
}

static bool matches(Match *match, const Function *row)
{
    signature_read(row, &match->signature);
    if (!signature_admits(&match->signature, match->args->len) || !find_shared_type(match))
        return false;
    for (guint i = 0; i < match->args->len; i++)
        if (!fit(match, i))
            return false;
    return true;
}

static const Type *result_type(const Match *match, const Expr *call, const char *gives)
{
    if (g_str_has_suffix(gives, "[]")) {
        g_autofree char *element = g_strndup(gives, strlen(gives) - 2);
        return type_array(match->tree->arena, result_type(match, call, element));
    }
    if (type_named(gives) || g_str_equal(gives, "T"))
        return *gives == 'T' ? match->shared : type_named(gives);
    const Type *first = argument(call, 0)->type;
    return g_str_equal(gives, "same") ? first : g_str_equal(gives, "key") ? first->key : first->element;
}

static bool complete(const Match *match, Expr *call, GError **error)
{
    Tree *tree = match->tree;
    const Function *row = call->function;
    call->args = arena_list(tree->arena);
    FOR_EACH (Expr, arg, match->args) {
        Expr *fitted = coerce(tree, arg, fit(match, arg_index));
        if (parameter_at(&match->signature, arg_index)->literal &&
            (fitted->kind != EXPR_LITERAL || !fitted->text))
            return fail_at(error, arg->position.source ? arg->position : call->position,
                           "argument %u of %s must be a literal other than NULL", arg_index + 1, call->text);
        g_ptr_array_add(call->args, fitted);
    }
    for (guint i = call->args->len; i < match->signature.count && match->signature.parameters[i].fallback;
         i++)
        g_ptr_array_add(call->args,
                        analyse_template(tree, match->signature.parameters[i].fallback, call->args));
    call->type = row->gives ? result_type(match, call, row->gives) : NULL;
    if (row->rule && !row->rule(tree, call, error))
        return false;
    if (row->means) {
        Position position = call->position;
        *call = *analyse_template(tree, row->means, call->args);
        call->position = position;
    }
    return true;
}

void function_describe(const Function *row, GString *out)
{
    static const char *const plain_words[][2] = {
        {"ntz", "timestamp_ntz"},
        {"months", "year-month interval"},
        {"micros", "day-time interval"},
        {"T", "value"},
        {"O", "value"},
        {"E", "value"},
        {"C", "value"},
        {"N", "numeric"},
        {"I", "integer"},
        {"ordered", "value"},
        {"G", "value"},
        {"text", "string"},
        {"bytes", "binary"},
        {"day", "date"},
        {"days", "interval of days"},
        {"moment", "datetime"},
        {"instant", "timestamp"},
    };
    Signature signature;
    signature_read(row, &signature);
    g_string_append_c(out, '(');
    for (guint i = 0; i < signature.count; i++) {
        const Parameter *parameter = &signature.parameters[i];
        const char *word = parameter->word;
        for (size_t j = 0; j < G_N_ELEMENTS(plain_words); j++)
            word = g_str_equal(word, plain_words[j][0]) ? plain_words[j][1] : word;
        g_string_append_printf(out,
                               parameter->repeats    ? "%s%s..."
                               : parameter->optional ? "%s[%s]"
                                                     : "%s%s",
                               i ? ", " : "", word);
    }
    g_string_append_c(out, ')');
}

static bool refuse_call(Tree *tree, const Expr *call, const GPtrArray *rows, GError **error)
{
    enum { MOST_TYPES_SHOWN = 8 };
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH (Expr, arg, call->args)
        if (arg_index <= MOST_TYPES_SHOWN)
            g_string_append_printf(text, "%s%s", arg_index ? ", " : "",
                                   arg_index == MOST_TYPES_SHOWN ? "..."
                                   : arg->kind == EXPR_LAMBDA    ? "lambda"
                                                                 : type_name(tree->arena, arg->type));
    g_string_append_c(text, ')');
    FOR_EACH (Function, row, rows)
        if (!row->is_syntax) {
            g_string_append(text, row_index ? " or " : "; it takes ");
            function_describe(row, text);
        }
    return fail_at(error, call->position, "%s cannot take (%s", call->text, text->str);
}

bool function_bind(Tree *tree, Expr *call, const GPtrArray *rows, GError **error)
{
    for (int may_cast = 0; may_cast <= 1; may_cast++)
        FOR_EACH (Function, row, rows) {
            Match match = {tree, call->args, may_cast};
            if (!matches(&match, row))
                continue;
            call->function = row;
            if (call->syntax)
                call->syntax->row = row;
            return complete(&match, call, error);
        }
    return refuse_call(tree, call, rows, error);
}

const Type *unify_arguments(Tree *tree, Expr *call, guint first, guint step, GError **error)
{
    const Type *type = type_simple(TYPE_NULL);
    for (guint i = first; i < call->args->len; i += step) {
        const Type *own = argument(call, i)->type, *wider = type_wider(tree->arena, type, own);
        if (!wider) {
            fail_at(error, call->position, "%s cannot mix %s and %s", call->text,
                    type_name(tree->arena, type), type_name(tree->arena, own));
            return NULL;
        }
        type = wider;
    }
    for (guint i = first; i < call->args->len; i += step)
        call->args->pdata[i] = coerce(tree, argument(call, i), type);
    return type;
}

Expr *call_instead(Tree *tree, const Expr *call, const char *name, GPtrArray *args, GError **error)
{
    Expr *other = expr_new(tree, (Expr){EXPR_CALL, call->position, .text = call->text, .args = args});
    return function_bind(tree, other, function_rows(name), error) ? other : NULL;
}
