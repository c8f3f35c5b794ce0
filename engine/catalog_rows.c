#include "engine/catalog_rows.h"

#include "sql/build.h"
#include "sql/values/calendar.h"
#include "storage/table_status.h"
#include "storage/views.h"

static Rel *no_rows(Tree *tree, const char *schema)
{
    const Type *type = parse_schema(tree, schema, (Position){0}, NULL);
    return rel_values(tree, columns_from_schema(tree, type), arena_list(tree->arena));
}

/* Takes a text for each column, as Expr.text has it. */
static void add_row(Tree *tree, Rel *values, const char *const *cells)
{
    GPtrArray *row = arena_list(tree->arena);
    FOR_EACH (Column, column, values->columns)
        g_ptr_array_add(row,
                        expr_literal(tree, column->type, arena_strdup(tree->arena, cells[column_index])));
    g_ptr_array_add(values->rows, row);
}

/* Spark's patterns here have * for any text and | between alternatives, and ignore letter case. */
static bool matches(const char *pattern, const char *name)
{
    g_autofree char *lower = g_utf8_strdown(pattern ?: "*", -1);
    g_auto(GStrv) alternatives = g_strsplit(lower, "|", -1);
    for (char **alternative = alternatives; *alternative; alternative++)
        if (g_pattern_match_simple(g_strstrip(*alternative), name))
            return true;
    return false;
}

/* What the full names begin with that the listing is about. */
static const char *prefix_of(Job *job, const Defaults *defaults, const Inquiry *inquiry, GError **error)
{
    if (inquiry->kind == INQUIRY_SHOW_CATALOGS)
        return "";
    const GPtrArray *within = inquiry->within;
    bool of_schemas = inquiry->kind == INQUIRY_SHOW_SCHEMAS;
    const char *catalog =
        list_length(within) == (of_schemas ? 1U : 2U) ? within->pdata[0] : defaults->catalog;
    const char *schema = within && !of_schemas ? within->pdata[within->len - 1] : defaults->schema;
    Defaults place;
    if (!defaults_init(job->arena, catalog, schema, &place, error))
        return NULL;
    return of_schemas ? arena_printf(job->arena, "%s.", place.catalog)
                      : arena_printf(job->arena, "%s.%s.", place.catalog, place.schema);
}

static Rel *show(Job *job, const Defaults *defaults, const Inquiry *inquiry, GError **error)
{
    static const char *const schemas[] = {
        [INQUIRY_SHOW_CATALOGS] = "catalog STRING",
        [INQUIRY_SHOW_SCHEMAS] = "databaseName STRING",
        [INQUIRY_SHOW_TABLES] = "database STRING, tableName STRING, isTemporary BOOLEAN",
        [INQUIRY_SHOW_VIEWS] = "namespace STRING, viewName STRING, isTemporary BOOLEAN",
    };
    const char *prefix = prefix_of(job, defaults, inquiry, error);
    if (!prefix)
        return NULL;
    db_begin(job->session->db);
    g_autoptr(cJSON) names = views_and_tables(job->session->db, inquiry->kind == INQUIRY_SHOW_VIEWS);
    if (!db_end(job->session->db, error))
        return NULL;
    Rel *rows = no_rows(job->tree, schemas[inquiry->kind]);
    const char *last = NULL;
    const cJSON *name;
    cJSON_ArrayForEach (name, names) {
        if (!g_str_has_prefix(name->valuestring, prefix))
            continue;
        char *rest = arena_strdup(job->arena, name->valuestring + strlen(prefix));
        const char *part = strsep(&rest, ".");
        g_auto(GStrv) parts = g_strsplit(name->valuestring, ".", 3);
        if (g_strcmp0(part, last) != 0 && matches(inquiry->pattern, part))
            add_row(job->tree, rows, (const char *[]){rest ? part : parts[1], part, "false"});
        last = part;
    }
    if (!last && inquiry->within && inquiry->kind != INQUIRY_SHOW_VIEWS) {
        fail_at(error, inquiry->position, "there are no tables in `%.*s`", (int)strlen(prefix) - 1, prefix);
        return NULL;
    }
    return rows;
}

/* As DESCRIBE spells it: "struct<Id:bigint>". */
static void print_type(Arena *arena, const Type *type, GString *out)
{
    if (!type_is_nested(type)) {
        g_autofree char *name = g_ascii_strdown(type_name(arena, type), -1);
        g_string_append(out, name);
        return;
    }
    g_string_append(out, type->kind == TYPE_ARRAY ? "array<" : type->kind == TYPE_MAP ? "map<" : "struct<");
    if (type->kind == TYPE_MAP) {
        print_type(arena, type->key, out);
        g_string_append_c(out, ',');
    }
    if (type->kind != TYPE_STRUCT)
        print_type(arena, type->element, out);
    FOR_EACH (Field, field, type->fields) {
        g_string_append_printf(out, "%s%s:", field_index ? "," : "", field->name);
        print_type(arena, field->type, out);
    }
    g_string_append_c(out, '>');
}

static Rel *describe(Tree *tree, const char *schema, const Rel *subject, const cJSON *details)
{
    Rel *rows = no_rows(tree, schema);
    const cJSON *stored = cJSON_GetArrayItem(json_get(details, "columns"), 0);
    FOR_EACH (Column, column, subject->columns) {
        g_autoptr(GString) type = g_string_new(NULL);
        print_type(tree->arena, column->type, type);
        add_row(tree, rows, (const char *[]){column->name, type->str, json_string(stored, "comment")});
        stored = stored ? stored->next : NULL;
    }
    return rows;
}

static Rel *describe_history(Tree *tree, const cJSON *details)
{
    Rel *rows = no_rows(tree, "version BIGINT, timestamp TIMESTAMP, operation STRING");
    const cJSON *commit;
    cJSON_ArrayForEach (commit, json_get(details, "history")) {
        g_autofree char *version = g_strdup_printf("%" G_GINT64_FORMAT, json_int(commit, "version"));
        g_autofree char *kind = g_ascii_strup(json_string(commit, "kind"), -1);
        g_autoptr(GString) time = g_string_new(NULL);
        timestamp_print(json_int(commit, "time") * 1000, time);
        add_row(tree, rows, (const char *[]){version, time->str, kind});
    }
    return rows;
}

static Rel *examine(Job *job, Lookup *lookup, const Inquiry *inquiry, GError **error)
{
    const Rel *subject = lookup_query(lookup, inquiry->query, error);
    if (!subject)
        return NULL;
    bool is_table = inquiry->query->kind == REL_TABLE && lookup->views->len == 0;
    db_begin(job->session->db);
    g_autoptr(cJSON) details =
        is_table ? table_status_details(job->session->db, lookup->inputs->pdata[0]) : NULL;
    if (!db_end(job->session->db, error))
        return NULL;
    if (inquiry->kind == INQUIRY_SHOW_COLUMNS)
        return describe(job->tree, "col_name STRING", subject, details);
    if (inquiry->kind == INQUIRY_DESCRIBE)
        return describe(job->tree, "col_name STRING, data_type STRING, comment STRING", subject, details);
    if (!details)
        fail_at(error, inquiry->query->position, "a view has no history");
    return details ? describe_history(job->tree, details) : NULL;
}

Rel *catalog_rows_for(Job *job, Lookup *lookup, const Defaults *defaults, const Inquiry *inquiry,
                      GError **error)
{
    if (inquiry->kind == INQUIRY_QUERY)
        return lookup_query(lookup, inquiry->query, error);
    return inquiry->query ? examine(job, lookup, inquiry, error) : show(job, defaults, inquiry, error);
}
