#include "sql/cast_duckdb.h"
#include "sql/functions/families.h"
#include "sql/values/regex.h"

const char *form_for_each(Arena *arena, const Expr *call, const char *form, const char *separator)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; i < call->args->len; i++)
        g_string_append_printf(out, "%s%s", i ? separator : "",
                               form_apply(arena, form, arena_printf(arena, "$%u", i + 1)));
    return arena_strdup(arena, out->str);
}

static const char *concat_form(Tree *tree, const Expr *call)
{
    return arena_printf(tree->arena, "(%s)", form_for_each(tree->arena, call, "$1", " || "));
}

static const char *concat_arrays_form(Tree *tree, const Expr *call)
{
    return arena_printf(tree->arena, "CASE WHEN %s THEN list_concat(%s) END",
                        form_for_each(tree->arena, call, "$1 IS NOT NULL", " AND "),
                        form_for_each(tree->arena, call, "$1", ", "));
}

bool unify_rule(Tree *tree, Expr *call, GError **error)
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

static bool replace_rule(Tree *tree, Expr *call, GError **error)
{
    if (g_ascii_strtoll(literal_argument(call, 3), NULL, 10) < 1)
        return fail_at(error, call->position, "regexp_replace counts positions from 1");
    return regex_rule(tree, call, error);
}

static const char *choice_form(Tree *tree, const Expr *call)
{
    g_autoptr(GString) branches = g_string_new(NULL);
    for (guint i = 1; i < call->args->len; i++)
        g_string_append_printf(branches, " WHEN $1 = %u THEN $%u", i, i + 1);
    return arena_printf(tree->arena,
                        "CASE%s WHEN $1 IS NOT NULL THEN error('the index of elt must be from 1 to %u') END",
                        branches->str, call->args->len - 1);
}

static bool mask_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error)
{
    for (guint i = 1; i < call->args->len; i++) {
        const char *text = literal_argument(call, i);
        if (argument(call, i)->kind != EXPR_LITERAL ||
            (text && (g_utf8_strlen(text, -1) != 1 || g_utf8_get_char(text) > 0xFFFF)))
            return fail_at(error, call->position,
                           "argument %u of mask must be a literal of one character, or NULL", i + 1);
    }
    return true;
}

static bool pairs_rule(Tree *tree, Expr *call, GError **error)
{
    call->type = type_map(tree->arena, call->type, call->type);
    return regex_rule(tree, call, error);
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
    {"bit_length", "string", "int", "CAST(strlen($1) * 8 AS INTEGER)"},
    {"bit_length", "binary", "int", "CAST(octet_length($1) * 8 AS INTEGER)"},
    {"substring", "string int int=2147483647", "string", "weir_substring($*)", .also = "substr"},
    {"substring", "bytes int int=2147483647", "binary", "weir_byte_substring($*)"},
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
    {"rlike", "string string", "boolean", "weir_regex_test($*)", .rule = regex_rule, .shown = "RLIKE($*)"},
    {"regexp", "string string", "boolean", "weir_regex_test($*)", .rule = regex_rule, .shown = "REGEXP($*)"},
    {"regexp_like", "string string", "boolean", "weir_regex_test($*)", .rule = regex_rule,
     .shown = "REGEXP_LIKE($*)"},
    {"regexp_extract", "string string int=1", "string", "weir_regex_extract($*)", .rule = regex_rule},
    {"regexp_extract_all", "string string int=1", "string[]", "weir_regex_extract_all($*)",
     .rule = regex_rule},
    {"regexp_replace", "string string string int!=1", "string", "weir_regex_replace($*)",
     .rule = replace_rule},
    {"regexp_count", "string string", "int", "weir_regex_count($*)", .rule = regex_rule},
    {"regexp_substr", "string string", .means = "nullif(regexp_extract(?1, ?2, 0), '')", .rule = regex_rule},
    {"regexp_instr", "string string int!=0", "int", "weir_regex_position($1, $2)", .rule = regex_rule},
    {"split", "string string int=-1", "string[]", "weir_regex_split($*)", .rule = regex_rule},
    {"str_to_map", "string string=',' string=':'", "string",
     "CASE WHEN $3 IS NOT NULL THEN map_from_entries(list_transform(list_transform(weir_regex_split($1, $2, "
     "-1), "
     "lambda e: weir_regex_split(e, $3, 2)), lambda e: row(e[1], e[2]))) END",
     .rule = pairs_rule, .may_fail = true},
    {"chr", "bigint", "string", "CASE WHEN $1 < 0 THEN '' ELSE chr(CAST($1 & 255 AS INTEGER)) END",
     .also = "char"},
    {"space", "int", "string", "repeat(' ', $1)"},
    {"overlay", "string string int int=-1", "string",
     "(weir_substring($1, 1, $3 - 1) || $2 || weir_substring($1, $3 + CASE WHEN $4 < 0 THEN CAST(length($2) "
     "AS INTEGER) ELSE $4 END, 2147483647))"},
    {"elt", "int string string...", "string", .duckdb_for = choice_form, .may_fail = true},
    {"find_in_set", "string string", "int",
     "CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN coalesce(list_position(string_split($2, ','), $1), 0) "
     "END"},
    {"quote", "string", "string", "(chr(39) || replace($1, chr(39), chr(92) || chr(39)) || chr(39))"},
    {"levenshtein", "string string", "int", "weir_levenshtein($*)"},
    {"levenshtein", "string string int!", "int",
     "invoke(lambda e: CASE WHEN e > $3 THEN -1 ELSE e END, weir_levenshtein($1, $2))"},
    {"soundex", "string", "string", "weir_soundex($1)"},
    {"luhn_check", "string", "boolean", "weir_luhn_check($1)"},
    {"mask", "text text='X' text='x' text='n' text=NULL", "string",
     "weir_mask($1, $2, $3, $4, CAST($5 AS VARCHAR))", .rule = mask_rule},
    {"uuid", "", "string", "CAST(uuid() AS VARCHAR)", .is_volatile = true, .is_random = true},
    {NULL},
};
