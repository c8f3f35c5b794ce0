#include "engine/quarantine_rows.h"

#include "base/error.h"
#include "engine/run.h"
#include "pipeline/quarantine_table.h"
#include "plan/rejected.h"
#include "plan/shape.h"
#include "sql/analyse.h"

/* DuckDB's appender goes by rows, and would hold any number of long ones in memory. */
enum { FLUSH_BYTES = 4 << 20 };

typedef struct {
    duckdb_appender appender;
    size_t unflushed_bytes;
} Loader;

const char *reject_kind_name(RejectKind kind)
{
    static const char *const names[] = {
        [REJECT_MALFORMED] = "malformed", [REJECT_EXPECTATION] = "expectation", [REJECT_INVALID] = "invalid"};
    return names[kind];
}

static bool fail_load(const Loader *loader, GError **error)
{
    const char *cause = duckdb_appender_error(loader->appender) ?: "";
    return fail(error, strstr(cause, "emory") ? WEIR_ERROR_OUT_OF_MEMORY : WEIR_ERROR_PASSING,
                "cannot gather the rejected records: %s", cause);
}

static bool append_text(Loader *loader, RejectText text)
{
    loader->unflushed_bytes += text.length;
    return (text.start ? duckdb_append_varchar_length(loader->appender, text.start, text.length)
                       : duckdb_append_null(loader->appender)) == DuckDBSuccess;
}

static bool flush(Loader *loader, GError **error)
{
    loader->unflushed_bytes = 0;
    return duckdb_appender_flush(loader->appender) == DuckDBSuccess || fail_load(loader, error);
}

static bool append_reject(void *context, const Reject *reject, GError **error)
{
    Loader *loader = context;
    duckdb_appender appender = loader->appender;
    if (!append_text(loader, reject->file) ||
        (reject->line ? duckdb_append_int64(appender, reject->line) : duckdb_append_null(appender)) ||
        duckdb_append_varchar(appender, reject_kind_name(reject->kind)) ||
        !append_text(loader, reject->reason) || !append_text(loader, reject->record) ||
        duckdb_appender_end_row(appender))
        return fail_load(loader, error);
    return loader->unflushed_bytes < FLUSH_BYTES || flush(loader, error);
}

Rel *quarantine_rows_load(Job *job, Rejects *rejects, GError **error)
{
    Tree *tree = job->tree;
    GPtrArray *columns =
        list_slice(tree, columns_from_schema(tree, quarantine_schema(job->arena)), 0, QUARANTINE_FLOW);
    Rel *scan = run_into_scratch(job, rel_values(tree, columns, arena_list(job->arena)), error);
    if (!scan)
        return NULL;
    const char *name = store_of(input_of(scan))->scratch;
    Loader loader = {0};
    bool is_loaded = (duckdb_appender_create_ext(duck_connection(job->session->duck), "temp", "main", name,
                                                 &loader.appender) == DuckDBSuccess ||
                      fail_load(&loader, error)) &&
                     rejects_read(rejects, append_reject, &loader, error) && flush(&loader, error);
    duckdb_appender_destroy(&loader.appender);
    input_of(scan)->rows = rejects_count(rejects);
    return is_loaded ? scan : NULL;
}

static Expr *value_of(Tree *tree, const Rel *rows, QuarantineColumn column)
{
    return expr_column(tree, rows->columns->pdata[column]);
}

static Rel *of_kind(Tree *tree, Rel *stored, RejectKind kind, const char *flow)
{
    return rel_filter(tree, stored,
                      expr_template(tree, "?1 = ?2 AND ?3 = ?4", value_of(tree, stored, QUARANTINE_KIND),
                                    expr_string(tree, reject_kind_name(kind)),
                                    value_of(tree, stored, QUARANTINE_FLOW), expr_string(tree, flow), NULL));
}

Rel *quarantine_rows_not_in(Tree *tree, Rel *rows, Rel *stored, const char *flow)
{
    GPtrArray *matches = arena_list(tree->arena);
    FOR_EACH (Column, column, rows->columns)
        g_ptr_array_add(matches, expr_same(tree, column, stored->columns->pdata[column_index], true));
    return rel_join(tree, JOIN_ANTI, rows, of_kind(tree, stored, REJECT_MALFORMED, flow),
                    expr_all(tree, matches));
}

Rel *quarantine_rows_stamp(Job *job, Rel *rows, const char *flow)
{
    Tree *tree = job->tree;
    rows = rel_extend(tree, rows, "flow", expr_string(tree, flow));
    rows = rel_extend(tree, rows, "update_id", expr_string(tree, json_string(job->request, "update_id")));
    return rel_extend(tree, rows, "quarantined_at", expr_template(tree, "current_timestamp()", NULL));
}

Rel *quarantine_rows_dropped(Tree *tree, Rel *stored, const char *flow, Rel *withdrawn)
{
    Rel *dropped = of_kind(tree, stored, REJECT_EXPECTATION, flow);
    if (!withdrawn)
        return dropped;
    Expr *copies = expr_column(tree, rel_last_column(withdrawn));
    Rel *records = rel_extend(
        tree, withdrawn, "record",
        rejected_record(tree, list_slice(tree, withdrawn->columns, 0, withdrawn->columns->len - 1)));
    Rel *matched =
        rel_join(tree, JOIN_INNER, dropped, records,
                 expr_same(tree, stored->columns->pdata[QUARANTINE_RECORD], rel_last_column(records), false));
    Expr *number = expr_template(tree, "row_number() OVER (PARTITION BY ?1 ORDER BY ?2)",
                                 value_of(tree, stored, QUARANTINE_RECORD),
                                 value_of(tree, stored, QUARANTINE_TIME), NULL);
    Column *copy = column_new(tree, "copy", number->type);
    Rel *numbered = rel_window(tree, matched, arena_list_of(tree->arena, copy, NULL),
                               arena_list_of(tree->arena, number, NULL));
    Expr *is_withdrawn = expr_template(tree, "?1 <= -?2", expr_column(tree, copy), copies, NULL);
    return rel_select(tree, rel_filter(tree, numbered, is_withdrawn), stored->columns);
}
