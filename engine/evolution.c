#include "engine/evolution.h"

#include "plan/retype.h"
#include "plan/shape.h"
#include "sql/widen.h"

/* The columns of a part's files. */
typedef struct {
    const Type *columns;
    guint visible;
} Layout;

typedef enum { PART_FITS, PART_NEEDS_REWRITE, PART_IS_UNFIT } Fitness;

static const cJSON *part_json(const Checkpoint *checkpoint, int number)
{
    return cJSON_GetArrayItem(json_get(checkpoint->state, "parts"), number);
}

static Layout layout_of(const FlowRun *run, const Checkpoint *checkpoint, int number)
{
    const cJSON *json = part_json(checkpoint, number);
    return (Layout){type_from_json(run->job->arena, json_get(json, "columns"), NULL),
                    json_int(json, "visible")};
}

static const Type *stored_schema(const FlowRun *run)
{
    if (!run->replaces)
        return type_from_json(run->job->arena, json_get(run->table->metadata, "schema"), NULL);
    Layout layout = layout_of(run, run->newest, 0);
    return type_struct(run->job->arena,
                       list_slice(run->job->tree, layout.columns->fields, 0, layout.visible));
}

/* `last` is the type that the query gave the column last time, or NULL. An edit must lose nothing by its very
 * types; a change that came with the data is one that its values allow. */
static const Type *choose_type(Arena *arena, const Type *stored, const Type *last, const Type *own,
                               bool is_edit)
{
    bool has_changed = !last || !type_equal(last, own);
    if (is_edit && has_changed && type_widening(last ?: stored, own) > WIDENING_EXACT)
        return NULL;
    const Type *both = type_widen(arena, stored, own);
    if (both)
        return both;
    if (has_changed && type_widening(stored, own) != WIDENING_IMPOSSIBLE)
        return own;
    return type_widening(own, stored) != WIDENING_IMPOSSIBLE ? stored : NULL;
}

static bool fail_column(const FlowRun *run, const Field *stored, const Field *own, GError **error)
{
    Arena *arena = run->job->arena;
    const char *fate =
        own ? arena_printf(arena, "retyped as %s", type_name(arena, own->type)) : "dropped or renamed";
    return flow_run_needs_full_refresh(run,
                                       arena_printf(arena, "the stored column %s %s is %s", stored->name,
                                                    type_name(arena, stored->type), fate),
                                       error);
}

bool evolution_fit_columns(FlowRun *run, const Checkpoint *from, GError **error)
{
    Arena *arena = run->job->arena;
    Flow *flow = run->flow;
    cJSON_AddItemToObject(run->next->state, "query_schema", type_to_json(flow->own_schema));
    if (!run->newest)
        return true;
    const Type *stored = stored_schema(run);
    const Type *last =
        from ? type_from_json(arena, json_get(from->state, "query_schema"), NULL) : flow->own_schema;
    bool is_edit = from && !g_str_equal(from->fingerprint, run->next->fingerprint);
    const int *in_query = retype_match(arena, flow->schema, stored),
              *in_last = retype_match(arena, last, stored);
    GPtrArray *fields = arena_list(arena);
    FOR_EACH (Field, old, stored->fields) {
        const Field *own = in_query[old_index] < 0 ? NULL : flow->schema->fields->pdata[in_query[old_index]];
        const Field *before = in_last[old_index] < 0 ? NULL : last->fields->pdata[in_last[old_index]];
        if (!own && !before) {
            g_ptr_array_add(fields, old);
            continue;
        }
        if (!own || (is_edit && before && !g_str_equal(own->name, before->name)))
            return fail_column(run, old, NULL, error);
        Field *field =
            field_new(arena, old->name,
                      choose_type(arena, old->type, before ? before->type : NULL, own->type, is_edit));
        if (!field->type)
            return fail_column(run, old, own, error);
        field->comment = own->comment;
        g_ptr_array_add(fields, field);
    }
    const int *in_stored = retype_match(arena, stored, flow->schema);
    FOR_EACH (Field, field, flow->schema->fields)
        if (in_stored[field_index] < 0)
            g_ptr_array_add(fields, field);
    retype_flow(run->job->tree, flow, type_struct(arena, fields));
    return true;
}

/* A column that came with the data was NULL in all earlier rows, but a new state has no value to start from.
 */
static Fitness judge(Arena *arena, Layout stored, Layout wanted)
{
    const int *positions = retype_match(arena, stored.columns, wanted.columns);
    guint stored_count = stored.columns->fields->len;
    bool is_in_place = wanted.columns->fields->len >= stored_count;
    Widening most = WIDENING_NONE;
    FOR_EACH (Field, field, wanted.columns->fields) {
        int position = positions[field_index];
        if (position < 0 && field_index >= wanted.visible)
            return PART_IS_UNFIT;
        Widening widening =
            position < 0
                ? WIDENING_NONE
                : type_widening(((Field *)stored.columns->fields->pdata[position])->type, field->type);
        most = MAX(most, widening);
        is_in_place &= field_index >= stored_count || position == (int)field_index;
    }
    if (most == WIDENING_IMPOSSIBLE)
        return PART_IS_UNFIT;
    bool has_hidden = stored.visible < stored_count;
    return is_in_place && most <= (has_hidden ? WIDENING_NONE : WIDENING_FIELDS) ? PART_FITS
                                                                                 : PART_NEEDS_REWRITE;
}

static bool has_same_parts(const FlowRun *run, const Checkpoint *checkpoint)
{
    return cJSON_Compare(json_get(checkpoint->state, "parts"), json_get(run->next->state, "parts"), true);
}

/* The files are as the last of the table's flows to commit left them. */
static Fitness judge_part(const FlowRun *run, int number)
{
    if (!cJSON_IsObject(part_json(run->newest, number)))
        return PART_IS_UNFIT;
    return judge(run->job->arena, layout_of(run, run->newest, number), layout_of(run, run->next, number));
}

bool evolution_can_convert(const FlowRun *run, const Checkpoint *from)
{
    if (has_same_parts(run, from) || cJSON_GetArraySize(json_get(run->newest->state, "parts")) !=
                                         cJSON_GetArraySize(json_get(run->next->state, "parts")))
        return false;
    FOR_EACH (Stage, stage, run->plan->stages)
        if (judge_part(run, stage->part) == PART_IS_UNFIT)
            return false;
    return true;
}

static bool convert_part(const FlowRun *run, Part *part, GError **error)
{
    Tree *tree = run->job->tree;
    if (judge_part(run, part->number) == PART_IS_UNFIT)
        return flow_run_needs_full_refresh(run, "the table's stored state does not fit its new columns",
                                           error);
    Layout stored = layout_of(run, run->newest, part->number);
    Rel *rows = part_scan_as(part, columns_from_schema(tree, stored.columns), stored.visible);
    return part_convert(part, retype_rows(tree, rows, columns_like(tree, part->columns)), error);
}

bool evolution_convert(FlowRun *run, GError **error)
{
    if (!run->newest || has_same_parts(run, run->newest))
        return true;
    GPtrArray *outdated = arena_list(run->job->arena);
    int64_t rows = 0;
    FOR_EACH (Part, part, run->target->parts)
        if (part->input->rows && judge_part(run, part->number) != PART_FITS) {
            g_ptr_array_add(outdated, part);
            rows += part->input->rows;
        }
    if (job_promote(run->job, rows, "a widening"))
        return true;
    FOR_EACH (Part, part, outdated)
        if (!convert_part(run, part, error))
            return false;
    return true;
}
