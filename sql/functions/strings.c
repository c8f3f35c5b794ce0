#include "sql/cast_duckdb.h"
#include "sql/functions/families.h"
#include "sql/values/regex.h"

static const char *joined(Arena *arena, const Expr *call, guint first, const char *form,
                          const char *separator)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = first; i < call->args->len; i++)
        g_string_append_printf(out, "%s%s", i > first ? separator : "",
                               form_apply(arena, form, arena_printf(arena, "$%u", i + 1)));
    return arena_strdup(arena, out->str);
}

static const char *concat_form(Tree *tree, const Expr *call)
{
    return arena_printf(tree->arena, "(%s)", joined(tree->arena, call, 0, "$1", " || "));
}

static const char *concat_arrays_form(Tree *tree, const Expr *call)
{
    return arena_printf(tree->arena, "CASE WHEN %s THEN list_concat(%s) END",
                        joined(tree->arena, call, 0, "$1 IS NOT NULL", " AND "),
                        joined(tree->arena, call, 0, "$1", ", "));
}

static bool unify_rule(Tree *tree, Expr *call, GError **error)
{
    return (call->type = unify_arguments(tree, call, 0, 1, error)) != NULL;
}

static bool concat_ws_rule(Tree *tree, Expr *call, GError **error)
{
    FOR_EACH (Expr, arg, call->args) {
        const Type *wanted = arg->type->kind == TYPE_ARRAY ? type_array(tree->arena, call->type) : call->type;
        if (!type_coercible(arg->type, wanted))
            return fail_at(error, arg->position, "concat_ws cannot take %s",
                           type_name(tree->arena, arg->type));
        call->args->pdata[arg_index] = coerce(tree, arg, wanted);
    }
    return true;
}

static const char *concat_ws_form(Tree *tree, const Expr *call)
{
    g_autoptr(GString) lists = g_string_new(NULL);
    bool has_array = false;
    for (guint i = 1; i < call->args->len; i++) {
        bool is_array = argument(call, i)->type->kind == TYPE_ARRAY;
        has_array |= is_array;
        g_string_append_printf(lists, is_array ? ", $%u" : ", [$%u]", i + 1);
    }
    return has_array ? arena_printf(tree->arena, "weir_join(list_concat([]::VARCHAR[]%s), $1)", lists->str)
                     : "concat_ws($*)";
}

static bool like_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error)
{
    const char *escape = literal_argument(call, 2);
    return !escape || strlen(escape) == 1 ||
           fail_at(error, call->position, "ESCAPE takes one ASCII character");
}

static const char *like_form(Tree *tree, const Expr *call)
{
    const char *pattern = literal_argument(call, 1), *escape = call->args->len > 2 ? "$3" : "'\\'";
    bool folds = expr_calls(call, "ilike");
    const char *text = folds ? "weir_lower($1)" : "$1", *like = folds ? "weir_lower($2)" : "$2";
    if (pattern && call->args->len == 2 && !strchr(pattern, '\\'))
        return arena_printf(tree->arena, "(%s LIKE %s)", text, like);
    return arena_printf(tree->arena, "(%s LIKE weir_like_pattern(%s, %s) ESCAPE %s)", text, like, escape,
                        escape);
}

static bool regex_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error)
{
    const char *pattern = literal_argument(call, 1);
    g_autoptr(GError) cause = NULL;
    g_autoptr(Regex) regex = pattern ? regex_new(text_of(pattern), &cause) : NULL;
    return !pattern || regex || fail_at(error, argument(call, 1)->position, "%s", cause->message);
}

static bool sha2_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error)
{
    const char *bits = literal_argument(call, 1);
    return g_strv_contains((const char *const[]){"0", "256", "384", "512", NULL}, bits) ||
           fail_at(error, call->position, "sha2 supports 256, 384 and 512 bits");
}

static const char *sha2_form(Tree *tree G_GNUC_UNUSED, const Expr *call)
{
    return g_ascii_strtoll(literal_argument(call, 1), NULL, 10) <= 256 ? "sha256($1)" : "weir_sha2($1, $2)";
}

const Function string_functions[] = {
    {"concat", "string string...", "string", .duckdb_for = concat_form},
    {"concat", "bytes bytes...", "binary", .duckdb_for = concat_form},
    {"concat", "array array...", .rule = unify_rule, .duckdb_for = concat_arrays_form},
    {"concat_ws", "string any any...", "string", .rule = concat_ws_rule, .duckdb_for = concat_ws_form},
    {"lower", "string", "string", "weir_lower($1)", .also = "lcase"},
    {"upper", "string", "string", "weir_upper($1)", .also = "ucase"},
    {"initcap", "string", "string", "weir_initcap($1)"},
    {"trim", "string", "string", "weir_trim($1)"},
    {"trim", "string string", "string", "trim($2, $1)", .shown = "TRIM(BOTH $1 FROM $2)"},
    {"ltrim", "string", "string", "ltrim($1, ' ')"},
    {"ltrim", "string string", "string", "ltrim($2, $1)", .shown = "TRIM(LEADING $1 FROM $2)"},
    {"rtrim", "string", "string", "rtrim($1, ' ')"},
    {"rtrim", "string string", "string", "rtrim($2, $1)", .shown = "TRIM(TRAILING $1 FROM $2)"},
    {"btrim", "string", .means = "trim(?1)"},
    {"btrim", "string string", .means = "trim(?2, ?1)"},
    {"length", "string", "int", "CAST(length($1) AS INTEGER)", .also = "len char_length character_length"},
    {"length", "binary", "int", "CAST(octet_length($1) AS INTEGER)"},
    {"octet_length", "string", "int", "CAST(strlen($1) AS INTEGER)"},
    {"octet_length", "binary", "int", "CAST(octet_length($1) AS INTEGER)"},
    {"substring", "string int int=2147483647", "string", "weir_substring($*)", .also = "substr"},
    {"left", "string int", "string", "weir_substring($1, 1, $2)"},
    {"right", "string int", "string", "right($1, CASE WHEN $2 < 0 THEN 0 ELSE $2 END)"},
    {"lpad", "string int", .means = "lpad(?1, ?2, ' ')", .shown = "lpad($*,  )"},
    {"lpad", "string int string", "string", "weir_pad($*, true)"},
    {"rpad", "string int", .means = "rpad(?1, ?2, ' ')", .shown = "rpad($*,  )"},
    {"rpad", "string int string", "string", "weir_pad($*, false)"},
    {"repeat", "string int", "string", "repeat($1, $2)"},
    {"reverse", "string", "string", "weir_reverse($1)"},
    {"reverse", "array", "same", "list_reverse($1)"},
    {"replace", "string string string=''", "string", "replace($*)"},
    {"translate", "string string string", "string", "translate($*)"},
    {"instr", "string string", "int", "CAST(instr($1, $2) AS INTEGER)"},
    {"locate", "string string int=1", "int", "CASE WHEN $3 IS NULL THEN 0 ELSE weir_locate($1, $2, $3) END",
     .also = "position"},
    {"contains", "string string", "boolean", "contains($1, $2)"},
    {"startswith", "string string", "boolean", "starts_with($1, $2)"},
    {"endswith", "string string", "boolean", "ends_with($1, $2)"},
    {"split_part", "string string int", "string", "weir_split_part($*)", .may_fail = true},
    {"substring_index", "string string int", "string", "weir_substring_index($*)"},
    {"ascii", "string", "int", "ascii($1)"},
    {"like", "string string string!?", "boolean", .rule = like_rule, .duckdb_for = like_form,
     .shown = "$1 LIKE $2"},
    {"ilike", "string string string!?", "boolean", .rule = like_rule, .duckdb_for = like_form,
     .shown = "ilike($1, $2)"},
    {"rlike", "string string", "boolean", "weir_regex_test($*)", .rule = regex_rule, .also = "regexp",
     .shown = "RLIKE($*)"},
    {"regexp_like", "string string", "boolean", "weir_regex_test($*)", .rule = regex_rule,
     .shown = "REGEXP_LIKE($*)"},
    {"regexp_extract", "string string int=1", "string", "weir_regex_extract($*)", .rule = regex_rule},
    {"regexp_extract_all", "string string int=1", "string[]", "weir_regex_extract_all($*)",
     .rule = regex_rule},
    {"regexp_replace", "string string string", "string", "weir_regex_replace($*)", .rule = regex_rule,
     .shown = "regexp_replace($*, 1)"},
    {"split", "string string int=-1", "string[]", "weir_regex_split($*)", .rule = regex_rule},
    {"md5", "binary", "string", "md5($1)"},
    {"sha1", "binary", "string", "sha1($1)", .also = "sha"},
    {"sha2", "binary int!", "string", .rule = sha2_rule, .duckdb_for = sha2_form},
    {"weir_base64", "bytes", "string", "base64($1)", .is_internal = true},
    {"hex", "text", "string", "hex($1)"},
    {"hex", "bytes", "string", "hex($1)"},
    {"hex", "integer", "string", "hex(CAST($1 AS BIGINT))"},
    {"uuid", "", "string", "CAST(uuid() AS VARCHAR)", .is_volatile = true, .is_random = true},
    {NULL},
};
