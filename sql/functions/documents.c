/* JSON, CSV and URLs held in a STRING. */
#include "sql/cast_duckdb.h"
#include "sql/functions/families.h"
#include "sql/parse.h"
#include "sql/syntax.h"
#include "sql/values/time_pattern.h"

static const char *json_form(Tree *tree, const Expr *call)
{
    return json_duckdb(tree->arena, argument(call, 0)->type);
}

/* Spark takes a list of columns, a type, or a type's JSON form. */
static const Type *read_schema(Tree *tree, const Expr *literal, GError **error)
{
    g_autoptr(cJSON) json = json_parse(literal->text, NULL);
    const Type *type = json ? type_from_json(tree->arena, json, NULL) : NULL;
    const Type *wrapped =
        parse_schema(tree, arena_printf(tree->arena, "value %s", literal->text), literal->position, NULL);
    if (type)
        return type;
    if (wrapped && wrapped->fields->len == 1)
        return ((Field *)wrapped->fields->pdata[0])->type;
    return parse_schema(tree, literal->text, literal->position, error);
}

/* Why text cannot be read into `type`, or NULL. */
static const char *schema_problem(const Type *type)
{
    if (type_is_interval(type) || type->kind == TYPE_NULL)
        return "cannot read intervals or VOID";
    if (type->kind == TYPE_BINARY)
        return "cannot read a BINARY; read a STRING and call unbase64";
    if (type->key && type->key->kind != TYPE_STRING)
        return "reads only maps whose keys are STRINGs";
    FOR_EACH (Field, field, type->fields) {
        const char *problem = g_str_equal(field->name, "_corrupt_record") ? "does not fill _corrupt_record"
                                                                          : schema_problem(field->type);
        if (problem)
            return problem;
    }
    return type->element ? schema_problem(type->element) : NULL;
}

static bool is_flat_struct(const Type *type)
{
    FOR_EACH (Field, field, type->fields)
        if (type_is_nested(field->type) || type_is_interval(field->type) || field->type->kind == TYPE_BINARY)
            return false;
    return type->kind == TYPE_STRUCT;
}

static bool is_known_option(const Expr *call, const char *name, const char *value)
{
    if (g_strv_contains((const char *const[]){"dateformat", "timestampformat", "timestampntzformat", NULL},
                        name)) {
        g_autoptr(TimePattern) pattern = time_pattern_new(text_of(value), true, NULL);
        return pattern != NULL;
    }
    if (g_str_equal(name, "mode"))
        return name_equal(value, "PERMISSIVE") || name_equal(value, "FAILFAST");
    if (!expr_calls(call, "from_csv"))
        return false;
    if (g_str_equal(name, "sep") || g_str_equal(name, "delimiter"))
        return *value && !strchr(value, '\\');
    return g_str_equal(name, "quote") || g_str_equal(name, "escape") ? strlen(value) == 1
                                                                     : g_str_equal(name, "nullvalue");
}

/* The plan that engine/functions/typed_text.h describes. */
static const char *make_plan(Tree *tree, const Expr *call, GError **error)
{
    g_autoptr(cJSON) plan = cJSON_CreateObject();
    const Expr *options = call->args->len > 2 ? argument(call, 2) : NULL;
    for (guint i = 0; options && (!expr_calls(options, "map") || i < options->args->len); i += 2) {
        if (!expr_calls(options, "map") || !literal_argument(options, i) ||
            !literal_argument(options, i + 1) || options->type->element->kind != TYPE_STRING) {
            fail_at(error, call->position, "the options of %s must be a map(...) of literal strings",
                    call->text);
            return NULL;
        }
        const char *written = literal_argument(options, i), *value = literal_argument(options, i + 1);
        g_autofree char *name = g_ascii_strdown(written, -1);
        if (!is_known_option(call, name, value) || json_get(plan, name)) {
            fail_at(error, call->position,
                    "%s does not support the option %s = '%s'; it takes mode, dateFormat, timestampFormat "
                    "and timestampNTZFormat%s",
                    call->text, written, value,
                    expr_calls(call, "from_csv") ? ", and sep, quote, escape and nullValue" : "");
            return NULL;
        }
        json_add_string(plan, name, value);
    }
    cJSON_AddItemToObject(plan, "type", type_to_json(call->type));
    return arena_own(tree->arena, json_print(plan), g_free);
}

static bool reading_rule(Tree *tree, Expr *call, GError **error)
{
    if (!(call->type = read_schema(tree, argument(call, 1), error)))
        return false;
    const char *problem = schema_problem(call->type);
    if (!type_is_nested(call->type))
        problem = "needs the schema of a STRUCT, an ARRAY or a MAP";
    if (expr_calls(call, "from_csv") && !is_flat_struct(call->type))
        problem = "reads only columns that are numbers, BOOLEANs, STRINGs, dates or times";
    if (problem)
        return fail_at(error, call->position, "%s %s", call->text, problem);
    /* This row differs only in the column's name. */
    if (call->type->kind == TYPE_MAP && call->syntax)
        call->syntax->row = call->function + 1;
    return make_plan(tree, call, error) != NULL;
}

static const char *reading_form(Tree *tree, const Expr *call)
{
    const char *plan = form_string(tree->arena, make_plan(tree, call, NULL));
    guint count = is_flat_struct(call->type) ? list_length(call->type->fields) : 0;
    if (expr_calls(call, "from_json") && count && count <= MAX_DIRECT_JSON_FIELDS)
        return arena_printf(tree->arena, "CAST(weir_json_fields_%u($1, %s$Z) AS $T)", count, plan);
    g_autoptr(cJSON) type = cJSON_CreateString(form_type(tree->arena, call->type));
    g_autofree char *structure = json_print(type);
    return arena_printf(tree->arena, "json_transform(weir_%s($1, %s$Z), %s)", call->function->name, plan,
                        form_string(tree->arena, structure));
}

static bool csv_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error)
{
    return is_flat_struct(argument(call, 0)->type) ||
           fail_at(error, call->position,
                   "to_csv writes only fields that are numbers, BOOLEANs, STRINGs, dates or times");
}

static const char *csv_form(Tree *tree, const Expr *call)
{
    Arena *arena = tree->arena;
    g_autoptr(GString) fields = g_string_new(NULL);
    FOR_EACH (Field, field, argument(call, 0)->type->fields) {
        const char *text = cast_duckdb(arena, field->type, call->type, false);
        if (type_is_datetime(field->type))
            text = arena_printf(arena, "trim(%s, '\"')", json_duckdb(arena, field->type));
        else if (field->type->kind == TYPE_DECIMAL)
            text = json_duckdb(arena, field->type);
        g_string_append_printf(
            fields, ", coalesce(weir_csv_field(%s), '')",
            form_apply(arena, text, arena_printf(arena, "struct_extract_at($1, %u)", field_index + 1)));
    }
    return arena_printf(arena, "CASE WHEN $1 IS NOT NULL THEN concat_ws(','%s) END", fields->str);
}

#define READING "text text! map?", .rule = reading_rule, .duckdb_for = reading_form, .may_fail = true
#define QUERY_VALUE(lenient)                                                                                 \
    "list_extract(weir_regex_extract_all(CASE WHEN $2 = 'QUERY' THEN weir_url_part($1, $2, " lenient         \
    ") END, '(&|^)' || $3 || '=([^&]*)', 2), 1)"

const Function document_functions[] = {
    {"get_json_object", "text text", "string", "weir_json_path($*, false)"},
    {"json_array_length", "text", "int", "weir_json_length($1)"},
    {"json_object_keys", "text", "string[]", "weir_json_keys($1)"},
    {"from_json", READING, .shown = "from_json($1)",
     .note = "Options: `mode`, `dateFormat`, `timestampFormat`, `timestampNTZFormat`. An object that repeats "
             "a key fails as a MAP."},
    {"from_json", READING, .shown = "entries"},
    {"to_json", "struct", "string", .duckdb_for = json_form},
    {"to_json", "array", "string", .duckdb_for = json_form},
    {"to_json", "map", "string", .duckdb_for = json_form},
    {"from_csv", READING, .shown = "from_csv($1)",
     .note = "Options: those of `from_json`, `sep`, `quote`, `escape`, `nullValue`. An unescaped quote in a "
             "quoted field fails."},
    {"to_csv", "struct", "string", .rule = csv_rule, .duckdb_for = csv_form},
    {"parse_url", "string string", "string", "weir_url_part($*, false)", .may_fail = true},
    {"parse_url", "string string string", "string", QUERY_VALUE("false"), .may_fail = true},
    {"try_parse_url", "string string", "string", "weir_url_part($*, true)"},
    {"try_parse_url", "string string string", "string", QUERY_VALUE("true")},
    {"url_encode", "string", "string", "weir_url_encode($1)"},
    {"url_decode", "string", "string", "weir_url_decode($1, false)", .may_fail = true},
    {"try_url_decode", "string", "string", "weir_url_decode($1, true)"},
    {NULL},
};
