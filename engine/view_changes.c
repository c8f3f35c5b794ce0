#include "engine/view_changes.h"

#include "engine/run.h"
#include "plan/changes.h"
#include "plan/cost.h"
#include "plan/shape.h"
#include "sql/widen.h"

bool view_changes_list_files(FlowRun *run, GError **error)
{
    Job *job = run->job;
    if (!store_list_batch_files(job, error))
        return false;
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    FOR_EACH (Input, input, job->inputs) {
        FOR_EACH (SourceFile, file, store_of(input)->source_files) {
            const int64_t facts[] = {input_index, file->bytes, file->modified_ns, file->arrived_ns};
            g_checksum_update(digest, (const guchar *)file->path, (gssize)strlen(file->path) + 1);
            g_checksum_update(digest, (const guchar *)facts, sizeof facts);
        }
    }
    json_add_string(run->next->state, "files", g_checksum_get_string(digest));
    return true;
}

bool view_changes_files_differ(const FlowRun *run)
{
    return g_strcmp0(json_string(run->live->state, "files"), json_string(run->next->state, "files")) != 0;
}

/* Then its rows may give other results than they did: 1 and 1.0 differ as text. */
static bool was_widened(const Job *job, const Table *table, int64_t version)
{
    const cJSON *then = table_metadata_at(job->arena, job->session->db, table, version);
    const Type *before = type_from_json(job->arena, json_get(then, "schema"), NULL);
    const Type *now = type_from_json(job->arena, json_get(table->metadata, "schema"), NULL);
    return before && now && type_widening(before, now) > WIDENING_FIELDS;
}

/* Returns what is wrong with the input, or NULL. */
static const char *load_changes(FlowRun *run, Input *input)
{
    Arena *arena = run->job->arena;
    Db *db = run->job->session->db;
    Store *store = store_of(input);
    const Table *table = store->table;
    const Pin *pin = checkpoint_pin(run->live, table->id);
    if (!pin || pin->generation != table->live_generation)
        return "was built anew";
    if (pin->version < table_oldest_version(table))
        return "no longer keeps the changes since the last refresh";

    store->inserted = arena_list(arena);
    store->deleted = arena_list(arena);
    const GPtrArray *commits = table_commits(arena, db, table, pin->version, store->version);
    FOR_EACH (Commit, commit, commits) {
        if (!commit->has_changes)
            return "changed before this view was known to read it";
        if (commit->sets_metadata && was_widened(run->job, table, pin->version))
            return "has a column whose type has become wider";
        input->changes_may_cancel |= store->inserted->len && commit->deleted->len;
        g_ptr_array_extend(store->inserted, commit->inserted, NULL, NULL);
        g_ptr_array_extend(store->deleted, commit->deleted, NULL, NULL);
    }
    input->inserted_rows = files_live_rows(store->inserted);
    input->deleted_rows = files_live_rows(store->deleted);
    store->before = files_of_part(arena, table_files(arena, db, table, pin->version), 0);
    return NULL;
}

bool view_changes_load(FlowRun *run, const char **gap, GError **error)
{
    Job *job = run->job;
    *gap = NULL;
    db_begin(job->session->db);
    FOR_EACH (Input, input, job->inputs) {
        const char *trouble = store_of(input)->table ? load_changes(run, input) : NULL;
        if (trouble && !*gap)
            *gap = arena_printf(job->arena, "%s %s", input->name, trouble);
    }
    return db_end(job->session->db, error);
}

bool view_changes_drop_idle(Job *job, const Stage *stage, GError **error)
{
    enum { MOST_CHANGED_ROWS = 200000 };
    const GPtrArray *nodes = rel_nodes(job->tree, stage->query);
    FOR_EACH (Rel, node, nodes) {
        if (node->kind != REL_JOIN || cost_rows_read(job->tree, node) < job->least_indexed_rows)
            continue;
        const GPtrArray *leaves = rel_leaves(job->tree, node);
        FOR_EACH (Rel, leaf, leaves) {
            Scan *scan = leaf->binding;
            bool is_due = !scan->net_changes && cost_rows_changed(job->tree, leaf) <= MOST_CHANGED_ROWS;
            const Rel *changes = is_due ? changes_that_matter(job->tree, leaf) : NULL;
            if (changes && !(scan->net_changes = run_into_scratch(job, changes, error)))
                return false;
        }
    }
    return true;
}

typedef struct {
    Job *job;
    GError *failure;
} Keeping;

static Rel *keep(void *context, Rel *rows)
{
    Keeping *keeping = context;
    return (keeping->failure ? NULL : run_into_scratch(keeping->job, rows, &keeping->failure)) ?: rows;
}

bool view_changes_plan_refresh(FlowRun *run, Stage *stage, Refresh *refresh, GError **error)
{
    Keeping keeping = {run->job};
    *refresh =
        refresh_from_changes(run->plan, stage, &(Keeper){keep, &keeping, run->job->least_indexed_rows});
    if (keeping.failure)
        g_propagate_error(error, keeping.failure);
    return !keeping.failure;
}
