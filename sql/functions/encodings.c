/* Hashes, and text that stands for bytes. */
#include "sql/cast_duckdb.h"
#include "sql/functions/families.h"

static bool hashable_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error)
{
    FOR_EACH (Expr, arg, call->args)
        if (type_contains(arg->type, TYPE_MAP))
            return fail_at(error, call->position, "%s cannot take a MAP; map_entries gives its entries",
                           call->text);
    return true;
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

static const char *binary_form(Tree *tree, const Expr *call)
{
    const char *format = literal_argument(call, 1) ?: "hex",
               *lenient = expr_calls(call, "try_to_binary") ? "true" : "false";
    if (name_equal(format, "utf-8") || name_equal(format, "utf8"))
        return "encode($1)";
    if (name_equal(format, "base64"))
        return arena_printf(tree->arena, "weir_from_base64($1, true, %s)", lenient);
    return name_equal(format, "hex") ? arena_printf(tree->arena, "weir_from_hex($1, %s)", lenient) : NULL;
}

static bool binary_rule(Tree *tree, Expr *call, GError **error)
{
    return binary_form(tree, call) ||
           fail_at(error, call->position, "%s takes 'hex', 'base64' or 'utf-8'", call->text);
}

/* Java's UTF-16 is written with a mark and the high byte first, and read so unless a mark says otherwise. */
static const char *charset_form(Tree *tree, const Expr *call)
{
    const char *name = arena_own(tree->arena, g_ascii_strup(literal_argument(call, 1), -1), g_free);
    bool encodes = expr_calls(call, "encode");
    if (g_str_equal(name, "UTF-8"))
        return encodes ? "encode($1)" : "decode($1)";
    if (g_str_equal(name, "UTF-16"))
        return encodes ? "weir_convert(encode(CASE WHEN $1 = '' THEN '' ELSE chr(65279) || $1 END), 'UTF-8', "
                         "'UTF-16BE')"
                       : "decode(weir_convert($1, CASE WHEN hex($1[:2]) IN ('FEFF', 'FFFE') THEN 'UTF-16' "
                         "ELSE 'UTF-16BE' END, 'UTF-8'))";
    if (!g_strv_contains((const char *const[]){"US-ASCII", "ISO-8859-1", "UTF-16BE", "UTF-16LE", NULL}, name))
        return NULL;
    return arena_printf(tree->arena,
                        encodes ? "weir_convert(encode($1), 'UTF-8', '%s')"
                                : "decode(weir_convert($1, '%s', 'UTF-8'))",
                        name);
}

static bool charset_rule(Tree *tree, Expr *call, GError **error)
{
    return charset_form(tree, call) ||
           fail_at(error, call->position,
                   "%s takes UTF-8, UTF-16, UTF-16BE, UTF-16LE, ISO-8859-1 or US-ASCII", call->text);
}

/* decode(value, search, result, ... [, default]) is a CASE in which NULL equals NULL. Each search is cast to
 * the type in which it is compared with the value, which keeps its own. */
static bool choice_rule(Tree *tree, Expr *call, GError **error)
{
    /* The NULL that Spark puts for a missing default is a STRING, and takes part in the result's type. */
    if (call->args->len % 2)
        g_ptr_array_add(call->args, expr_literal(tree, type_simple(TYPE_STRING), NULL));
    guint last = call->args->len - 1;
    for (guint i = 1; i < last; i += 2) {
        const Expr *equal = call_instead(
            tree, call, "<=>", arena_list_of(tree->arena, argument(call, 0), argument(call, i), NULL), error);
        if (!equal)
            return false;
        call->args->pdata[i] = argument(equal, 1);
    }
    return unify_results(tree, call, 2, error);
}

static const char *choice_form(Tree *tree, const Expr *call)
{
    g_autoptr(GString) branches = g_string_new(NULL);
    for (guint i = 1; i + 1 < call->args->len; i += 2)
        g_string_append_printf(
            branches, " WHEN %s IS NOT DISTINCT FROM $%u THEN $%u",
            cast_duckdb(tree->arena, argument(call, 0)->type, argument(call, i)->type, false), i + 1, i + 2);
    return arena_printf(tree->arena, "CASE%s ELSE $%u END", branches->str, call->args->len);
}

const Function encoding_functions[] = {
    {"hash", "any any...", "int", "weir_murmur($*)", .rule = hashable_rule},
    {"xxhash64", "any any...", "bigint", "weir_xxhash($*)", .rule = hashable_rule},
    {"crc32", "binary", "bigint", "weir_crc32($1)"},
    {"md5", "binary", "string", "md5($1)"},
    {"sha1", "binary", "string", "sha1($1)", .also = "sha"},
    {"sha2", "binary int!", "string", .rule = sha2_rule, .duckdb_for = sha2_form,
     .note = "256, 384 or 512 bits."},
    {"hex", "text", "string", "hex($1)"},
    {"hex", "bytes", "string", "hex($1)"},
    {"hex", "integer", "string", "hex(CAST($1 AS BIGINT))"},
    {"unhex", "string", "binary", "weir_from_hex($1, true)"},
    {"bin", "bigint", "string", "bin($1)"},
    {"conv", "string int int", "string", "weir_change_base($*)", .may_fail = true},
    {"base64", "binary", "string", "weir_to_base64($1)"},
    {"weir_base64", "bytes", "string", "base64($1)", .is_internal = true},
    {"unbase64", "string", "binary", "weir_from_base64($1, false, false)", .may_fail = true},
    {"to_binary", "string string!?", "binary", .rule = binary_rule, .duckdb_for = binary_form,
     .may_fail = true},
    {"try_to_binary", "string string!?", "binary", .rule = binary_rule, .duckdb_for = binary_form},
    {"encode", "string string!", "binary", .rule = charset_rule, .duckdb_for = charset_form,
     .may_fail = true},
    {"decode", "binary string!", "string", .rule = charset_rule, .duckdb_for = charset_form,
     .may_fail = true},
    {"decode", "any any any any...", .rule = choice_rule, .duckdb_for = choice_form, .may_fail = true},
    {NULL},
};
