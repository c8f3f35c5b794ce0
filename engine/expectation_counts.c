#include "engine/expectation_counts.h"

#include "base/error.h"
#include "engine/functions/scalar.h"
#include "engine/quarantine.h"
#include "engine/run.h"
#include "plan/expectations.h"

#include <stdatomic.h>

struct ExpectationCounts {
    const GPtrArray *expectations;
    atomic_int_fast64_t checked, dropped;
    atomic_int_fast64_t *failed;
    const Expectation *_Atomic fatal;
};

static int64_t count_violations(duckdb_vector results, idx_t count, bool drops, bool *kept)
{
    const uint8_t *met = duckdb_vector_get_data(results);
    const uint64_t *validity = duckdb_vector_get_validity(results);
    int64_t violations = 0;
    for (idx_t row = 0; row < count; row++) {
        bool violated = (validity && !(validity[row / 64] >> row % 64 & 1)) || !met[row];
        violations += violated;
        kept[row] &= !(violated && drops);
    }
    return violations;
}

static void check_rows(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    const Session *session = duckdb_scalar_function_get_extra_info(info);
    ExpectationCounts *counts = session->job->counts;
    idx_t count = duckdb_data_chunk_get_size(input);
    bool *kept = memset(duckdb_vector_get_data(output), true, count);
    FOR_EACH (Expectation, expectation, counts->expectations) {
        int64_t violations = count_violations(duckdb_data_chunk_get_vector(input, expectation_index), count,
                                              expectation->action == VIOLATION_DROP_ROW, kept);
        counts->failed[expectation_index] += violations;
        if (violations && expectation->action == VIOLATION_FAIL_UPDATE) {
            counts->fatal = expectation;
            duckdb_scalar_function_set_error(info, "an expectation is violated");
            return;
        }
    }
    int64_t dropped = 0;
    for (idx_t row = 0; row < count; row++)
        dropped += !kept[row];
    counts->checked += (int64_t)count;
    counts->dropped += dropped;
}

static RejectText text_at(duckdb_data_chunk input, idx_t column, idx_t row)
{
    duckdb_vector vector = duckdb_data_chunk_get_vector(input, column);
    if (!duckdb_validity_row_is_valid(duckdb_vector_get_validity(vector), row))
        return (RejectText){0};
    duckdb_string_t *string = (duckdb_string_t *)duckdb_vector_get_data(vector) + row;
    return (RejectText){duckdb_string_t_data(string), duckdb_string_t_length(*string)};
}

static void reject_rows(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    const Session *session = duckdb_scalar_function_get_extra_info(info);
    idx_t count = duckdb_data_chunk_get_size(input);
    memset(duckdb_vector_get_data(output), false, count);
    g_autoptr(GError) error = NULL;
    for (idx_t row = 0; row < count; row++) {
        const Reject reject = {REJECT_EXPECTATION, text_at(input, 0, row), text_at(input, 1, row),
                               text_at(input, 2, row)};
        if (!rejects_add(quarantine_rejects(session->job), &reject, &error)) {
            duckdb_scalar_function_set_error(info, error->message);
            return;
        }
    }
}

bool expectation_counts_register(Session *session, GError **error)
{
    static const Scalar scalar = {"weir_expect", "*b>b", .compute_all = check_rows, .sees_nulls = true,
                                  .is_volatile = true};
    static const Scalar rejecter = {"weir_reject", "sss>b", .compute_all = reject_rows, .sees_nulls = true,
                                    .is_volatile = true};
    return scalar_register(duck_connection(session->duck), &scalar, session, error) &&
           scalar_register(duck_connection(session->duck), &rejecter, session, error);
}

void expectation_counts_reset(Job *job, const Flow *flow)
{
    job->counts = ARENA_NEW(job->arena, ExpectationCounts);
    job->counts->expectations = flow->expectations;
    job->counts->failed =
        arena_alloc(job->arena, list_length(flow->expectations) * sizeof *job->counts->failed);
}

bool expectation_counts_add(Job *job, int64_t checked, int64_t dropped, const int64_t *failed, GError **error)
{
    ExpectationCounts *counts = job->counts;
    counts->checked += checked;
    counts->dropped += dropped;
    FOR_EACH (Expectation, expectation, counts->expectations) {
        counts->failed[expectation_index] += failed[expectation_index];
        if (failed[expectation_index] && expectation->action == VIOLATION_FAIL_UPDATE) {
            counts->fatal = expectation;
            return fail(error, WEIR_ERROR_DATA, "an expectation is violated");
        }
    }
    return true;
}

bool expectation_counts_drops(const Job *job, guint expectation)
{
    return ((Expectation *)job->counts->expectations->pdata[expectation])->action == VIOLATION_DROP_ROW;
}

void expectation_counts_report(const Job *job)
{
    const ExpectationCounts *counts = job->counts;
    json_add_int(job->reply, "dropped_records", counts->dropped);
    cJSON *list = cJSON_AddArrayToObject(job->reply, "expectations");
    FOR_EACH (Expectation, expectation, counts->expectations) {
        cJSON *item = json_append_object(list);
        json_add_string(item, "name", expectation->name);
        json_add_int(item, "passed_records", counts->checked - counts->failed[expectation_index]);
        json_add_int(item, "failed_records", counts->failed[expectation_index]);
    }
}

bool expectation_counts_failed(const Job *job)
{
    return job->counts->fatal != NULL;
}

static void append_example(Job *job, Rel *example, GString *message)
{
    enum { MAX_VALUE_CHARACTERS = 100 };
    g_autoptr(DuckRows) rows = run_rows(job, example, NULL);
    if (!rows || !duck_rows_next(rows))
        return;
    FOR_EACH (Column, column, example->columns) {
        g_autofree char *value = duck_rows_text(rows, (int)column_index);
        g_autofree char *start =
            value ? g_utf8_substring(value, 0, MIN(g_utf8_strlen(value, -1), MAX_VALUE_CHARACTERS)) : NULL;
        g_string_append_printf(message, "%s%s = %s", column_index ? ", " : ", by the row ", column->name,
                               value ? start : "NULL");
    }
}

void expectation_counts_explain(Job *job, const Plan *plan, Rel *unchecked, GError **error)
{
    const Expectation *expectation = job->counts->fatal;
    if (!expectation)
        return;
    g_autoptr(GString) message = g_string_new(NULL);
    g_string_printf(message, "%s: expectation %s (%s) of %s is violated",
                    position_place(job->arena, expectation->position), expectation->name,
                    expectation->condition_text, plan->flow->name);
    append_example(job, expectations_example(plan, unchecked, expectation), message);
    g_clear_error(error);
    fail(error, WEIR_ERROR_DATA, "%s", message->str);
}
