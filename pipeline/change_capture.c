#include "pipeline/change_capture.h"

#include "base/spelling.h"
#include "pipeline/sequence_order.h"
#include "sql/analyse.h"
#include "sql/build.h"
#include "sql/coerce.h"

typedef struct {
    Tree *tree;
    const ChangeSpec *spec;
    GPtrArray *given;            /* Column: the source's */
    GPtrArray *columns, *values; /* of the projection that is being made */
    GError **error;
} Events;

static bool is_named(const GPtrArray *names, const char *name)
{
    FOR_EACH (ColumnName, named, names)
        if (name_equal(named->name, name))
            return true;
    return false;
}

bool selection_has(const ColumnSelection *selection, const char *name)
{
    return is_named(selection->names, name) == selection->is_list;
}

bool change_capture_is_key(const ChangeCapture *capture, const char *name)
{
    return is_named(capture->spec->keys, name);
}

static Column *find(const Events *events, const ColumnName *name)
{
    GPtrArray *spellings = arena_list(events->tree->arena);
    FOR_EACH (Column, column, events->given) {
        if (name_equal(column->name, name->name))
            return column;
        g_ptr_array_add(spellings, (char *)column->name);
    }
    fail_at(events->error, name->position, "the source has no column `%s`%s", name->name,
            spelling_hint(events->tree->arena, name->name, spellings));
    return NULL;
}

/* A clause that acts on a column needs it in the table; one that excepts it does not. */
static bool check_names(const Events *events, const GPtrArray *names, const char *needed_by)
{
    FOR_EACH (ColumnName, name, names) {
        if (!find(events, name))
            return false;
        if (needed_by && !selection_has(&events->spec->columns, name->name))
            return fail_at(events->error, name->position, "%s names `%s`, which COLUMNS leaves out",
                           needed_by, name->name);
    }
    return true;
}

static bool check_selection(const Events *events, const ColumnSelection *selection, const char *clause)
{
    return check_names(events, selection->names, selection->is_list ? clause : NULL);
}

static bool check_clauses(const Events *events)
{
    const ChangeSpec *spec = events->spec;
    if (spec->truncate_when && spec->keeps_history)
        return fail_at(events->error, spec->truncate_when->position,
                       "APPLY AS TRUNCATE cannot be used with SCD TYPE 2");
    if (spec->track_position.source && !spec->keeps_history)
        return fail_at(events->error, spec->track_position, "TRACK HISTORY needs STORED AS SCD TYPE 2");
    if (!check_names(events, spec->columns.names, NULL) || !check_names(events, spec->keys, "KEYS") ||
        !check_selection(events, &spec->tracked, "TRACK HISTORY") ||
        !check_selection(events, &spec->ignore_nulls_on, "IGNORE NULL UPDATES"))
        return false;
    FOR_EACH (ColumnName, key, spec->keys)
        if (!type_is_ordered(find(events, key)->type))
            return fail_at(events->error, key->position, "`%s` holds a map, and so cannot be a key",
                           key->name);
    return true;
}

/* The first operator that would revise rows which the stream has already given. */
static const Rel *find_stateful(const Rel *rel, bool *streams)
{
    bool left = false, right = false;
    const Rel *found = rel->input ? find_stateful(rel->input, &left) : NULL;
    if (!found && rel->right)
        found = find_stateful(rel->right, &right);
    *streams = rel->stream || left || right;
    bool is_row_wise = !rel->input || rel->kind == REL_PROJECT || rel->kind == REL_FILTER ||
                       rel->kind == REL_GENERATE || rel->kind == REL_JOIN || rel->kind == REL_UNION_ALL;
    return found ? found : *streams && !is_row_wise ? rel : NULL;
}

static Column *add(Events *events, const char *name, Expr *value)
{
    Column *column = column_new(events->tree, name, value->type);
    g_ptr_array_add(events->columns, column);
    g_ptr_array_add(events->values, value);
    return column;
}

static Expr *kind_of_event(const Events *events)
{
    Tree *tree = events->tree;
    const Expr *conditions[] = {
        [EVENT_DELETE] = events->spec->delete_when, [EVENT_TRUNCATE] = events->spec->truncate_when};
    Expr *kind = change_capture_kind(tree, EVENT_UPSERT);
    for (EventKind tested = EVENT_DELETE; tested <= EVENT_TRUNCATE; tested++) {
        if (!conditions[tested])
            continue;
        Expr *condition = analyse_row_condition(tree, conditions[tested], events->given, events->error);
        if (!condition)
            return NULL;
        kind =
            expr_template(tree, "if(?1, ?2, ?3)", condition, change_capture_kind(tree, tested), kind, NULL);
    }
    return kind;
}

static Expr *sequence_of_event(const Events *events)
{
    const Expr *written = events->spec->sequence;
    Expr *sequence = analyse_row_value(events->tree, written, events->given, "SEQUENCE BY", events->error);
    if (!sequence || (type_is_ordered(sequence->type) && sequence->type->kind != TYPE_NULL))
        return sequence;
    fail_at(events->error, written->position, "SEQUENCE BY cannot sort values of type %s",
            type_name(events->tree->arena, sequence->type));
    return NULL;
}

static Expr *listed_names(const Events *events)
{
    const ColumnName *name = events->spec->columns_to_update;
    Column *list = find(events, name);
    if (!list)
        return NULL;
    if (list->type->kind == TYPE_ARRAY && list->type->element->kind == TYPE_STRING)
        return expr_template(events->tree, "concat('\\n', lower(array_join(?1, '\\n')), '\\n')",
                             expr_column(events->tree, list), NULL);
    fail_at(events->error, name->position, "COLUMNS TO UPDATE needs an ARRAY<STRING>, but `%s` is %s",
            name->name, type_name(events->tree->arena, list->type));
    return NULL;
}

static Expr *lists_unknown_name(const Events *events, Expr *listed)
{
    Tree *tree = events->tree;
    g_autoptr(GString) known = g_string_new("^(?:\\n(?:");
    FOR_EACH (Column, column, events->given) {
        g_autofree char *lower = g_utf8_strdown(column->name, -1);
        g_autofree char *escaped = g_regex_escape_string(lower, -1);
        g_string_append_printf(known, "%s|", escaped);
    }
    g_string_append(known, ")(?=\\n))*+\\n\\z");
    return expr_template(tree, "NOT ?1 RLIKE ?2", listed,
                         expr_string(tree, arena_strdup(tree->arena, known->str)), NULL);
}

static Expr *fault_if(Tree *tree, Expr *condition, const char *reason, Expr *otherwise)
{
    return expr_template(tree, "if(?1, ?2, ?3)", condition, expr_string(tree, reason), otherwise, NULL);
}

static Expr *fault_of_event(const Events *events, Expr *kind, Expr *sequence, Expr *listed)
{
    Tree *tree = events->tree;
    Expr *fault = expr_string(tree, NULL);
    if (listed)
        fault = fault_if(tree, lists_unknown_name(events, listed),
                         "COLUMNS TO UPDATE lists a column that the source lacks", fault);
    FOR_EACH (ColumnName, key, events->spec->keys)
        fault = fault_if(tree,
                         expr_template(tree, "?1 IS NULL AND ?2 <> ?3", expr_column(tree, find(events, key)),
                                       kind, change_capture_kind(tree, EVENT_TRUNCATE), NULL),
                         arena_printf(tree->arena, "the key %s is NULL", key->name), fault);
    return fault_if(tree, expr_template(tree, "?1 IS NULL", sequence, NULL), "the sequence is NULL", fault);
}

static bool add_table_columns(Events *events, Expr *sequence)
{
    const ChangeSpec *spec = events->spec;
    FOR_EACH (Column, column, events->given) {
        if (!selection_has(&spec->columns, column->name))
            continue;
        if (spec->keeps_history &&
            (name_equal(column->name, CAPTURE_START) || name_equal(column->name, CAPTURE_END)))
            return fail_at(events->error, spec->position,
                           "the source has a column %s, which SCD TYPE 2 adds: leave it out with COLUMNS",
                           column->name);
        add(events, column->name, expr_column(events->tree, column));
    }
    if (spec->keeps_history) {
        add(events, CAPTURE_START, sequence);
        add(events, CAPTURE_END, expr_literal(events->tree, sequence->type, NULL));
    }
    return true;
}

Expr *change_capture_kind(Tree *tree, EventKind kind)
{
    return expr_literal(tree, type_simple(TYPE_INT), arena_printf(tree->arena, "%d", kind));
}

Rel *change_capture_analyse(Tree *tree, const ChangeSpec *spec, Rel *source, const ChangeCapture **capture,
                            GError **error)
{
    bool streams = false;
    if (find_stateful(source, &streams)) {
        fail_at(error, spec->position,
                "the source of a change flow cannot aggregate, deduplicate, sort or use windows. Give it the "
                "events as they are: repeated and late ones do no harm");
        return NULL;
    }
    Events events = {tree, spec, source->columns, arena_list(tree->arena), arena_list(tree->arena), error};
    Expr *kind = check_clauses(&events) ? kind_of_event(&events) : NULL;
    Expr *sequence = kind ? sequence_of_event(&events) : NULL;
    Expr *listed = sequence && spec->columns_to_update ? listed_names(&events) : NULL;
    if (!sequence || (spec->columns_to_update && !listed) || !add_table_columns(&events, sequence))
        return NULL;

    GPtrArray *table = arena_concat(tree->arena, events.columns, NULL);
    ChangeCapture *made = ARENA_NEW(tree->arena, ChangeCapture);
    made->spec = spec;
    Expr *fault = fault_of_event(&events, kind, sequence, listed);
    made->kind = add(&events, "__KIND", kind);
    /* So that flows with integers of different widths can share a table. */
    Expr *order = type_is_integer(sequence->type) ? expr_cast(tree, sequence, type_simple(TYPE_BIGINT))
                                                  : sequence_order(tree, sequence);
    made->sequence = add(&events, "__ORDER", order);
    made->given_sequence =
        add(&events, "__SEQUENCE", expr_template(tree, "if(?1 IS NULL, NULL, ?2)", fault, sequence, NULL));
    made->listed = listed ? add(&events, "__LISTED", listed) : NULL;
    made->fault = add(&events, "fault", fault);
    *capture = made;
    return rel_project(tree, rel_project(tree, source, events.columns, events.values), table,
                       expr_columns(tree, table));
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static const char *spell_names(Arena *arena, const GPtrArray *names)
{
    GPtrArray *words = arena_list(arena);
    FOR_EACH (ColumnName, name, names)
        g_ptr_array_add(words, arena_own(arena, g_utf8_strdown(name->name, -1), g_free));
    g_ptr_array_sort(words, by_text);
    g_ptr_array_add(words, NULL);
    return arena_own(arena, g_strjoinv(", ", (char **)words->pdata), g_free);
}

static const char *spell_selection(Arena *arena, const ColumnSelection *selection)
{
    return list_length(selection->names)
               ? arena_printf(arena, " ON %s(%s)", selection->is_list ? "" : "* EXCEPT ",
                              spell_names(arena, selection->names))
               : "";
}

const char *change_capture_rules(Arena *arena, const ChangeCapture *capture)
{
    const ChangeSpec *spec = capture->spec;
    return arena_printf(arena, "KEYS (%s)%s%s SEQUENCE BY %s SCD TYPE %d%s%s%s",
                        spell_names(arena, spec->keys), spec->ignores_nulls ? " IGNORE NULL UPDATES" : "",
                        spell_selection(arena, &spec->ignore_nulls_on),
                        type_name(arena, capture->sequence->type), spec->keeps_history ? 2 : 1,
                        list_length(spec->tracked.names) ? " TRACK HISTORY" : "",
                        spell_selection(arena, &spec->tracked), capture->listed ? " COLUMNS TO UPDATE" : "");
}
