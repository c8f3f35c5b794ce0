#include "engine/watermark.h"

#include "engine/quarantine.h"
#include "engine/run.h"
#include "plan/closing_windows.h"
#include "plan/shape.h"
#include "sql/analyse.h"
#include "sql/values/calendar.h"

/* Long before any year that a user means, and near enough for differences to fit. */
static const int64_t no_time_us = INT64_MIN / 4;

typedef struct {
    int64_t latest_us, watermark_us;
} Clock;

static Stage *stage_at(const FlowRun *run, guint position)
{
    return run->plan->stages->pdata[position];
}

static Expr *reason_if(Tree *tree, Expr *condition, const char *reason)
{
    return expr_template(tree, "CASE WHEN ?1 THEN ?2 END", condition,
                         expr_literal(tree, type_simple(TYPE_STRING), reason), NULL);
}

static Rel *rows_unless(Tree *tree, Rel *rows, Expr *condition)
{
    return rel_filter(tree, rows, expr_template(tree, "NOT ?1", condition, NULL));
}

static bool quarantine_late(FlowRun *run, Rel *windowed, int64_t watermark_us, GError **error)
{
    Job *job = run->job;
    if (watermark_us == no_time_us)
        return true;
    g_autoptr(GString) reason = g_string_new("late: its window had closed, with the watermark at ");
    timestamp_print(watermark_us, reason);
    return quarantine_add_rows(job, windowed, windowed->columns,
                               reason_if(job->tree, closing_windows_is_closed(run->plan, watermark_us),
                                         arena_strdup(job->arena, reason->str)),
                               error);
}

static bool take_arrivals(FlowRun *run, Clock *clock, GError **error)
{
    Job *job = run->job;
    Tree *tree = job->tree;
    Rel *arrivals = run_into_scratch(job, closing_windows_arrivals(run->plan), error);
    const int64_t *later_us =
        arrivals ? run_numbers(job, closing_windows_latest(run->plan, arrivals, clock->latest_us), error)
                 : NULL;
    if (!later_us)
        return false;
    clock->latest_us += MAX(*later_us, 0);

    Expr *has_no_time = expr_template(tree, "?1 IS NULL", run->flow->gate->window->time, NULL);
    Rel *windowed = closing_windows_assign(run->plan, arrivals);
    Rel *in_time = rows_unless(tree, windowed, closing_windows_is_closed(run->plan, clock->watermark_us));
    return quarantine_add_rows(job, arrivals, arrivals->columns,
                               reason_if(tree, has_no_time, "its time is NULL, so it is in no window"),
                               error) &&
           quarantine_late(run, windowed, clock->watermark_us, error) &&
           flow_run_insert(run, stage_at(run, 0), rel_select(tree, in_time, stage_at(run, 0)->query->columns),
                           error);
}

static bool close_windows(FlowRun *run, int64_t watermark_us, GError **error)
{
    Tree *tree = run->job->tree;
    Part *part = target_part(run->target, stage_at(run, 0)->part);
    Expr *is_closed = closing_windows_is_closed(run->plan, watermark_us);
    Rel *waiting = rel_scan(tree, part->columns, part->input, SCAN_NOW),
        *closed = rel_filter(tree, waiting, is_closed);
    GPtrArray *count = arena_list_of(tree->arena, expr_template(tree, "count(*)", NULL), NULL);
    const int64_t *rows =
        run_numbers(run->job, rel_group(tree, closed, arena_list(tree->arena), count), error);
    if (!rows || !*rows)
        return rows != NULL;
    Rel *open = run_into_scratch(run->job, rows_unless(tree, waiting, is_closed), error);
    if (!open || !flow_run_insert(run, stage_at(run, 1), closing_windows_groups(run->plan, closed), error))
        return false;
    store_set_files(part->input, arena_list(tree->arena));
    return part_insert(part, open, error);
}

bool watermark_run(FlowRun *run, const Checkpoint *from, bool has_rows, bool is_last_slice, GError **error)
{
    Clock clock = {no_time_us, no_time_us};
    if (from)
        clock = (Clock){json_wide_int(from->state, "latest_us"), json_wide_int(from->state, "watermark_us")};
    if (has_rows && !take_arrivals(run, &clock, error))
        return false;
    int64_t reached_us = clock.latest_us - run->flow->gate->delay_us;
    if (is_last_slice && reached_us > clock.watermark_us) {
        clock.watermark_us = reached_us;
        if (!close_windows(run, reached_us, error))
            return false;
    }
    json_add_wide_int(run->next->state, "latest_us", clock.latest_us);
    json_add_wide_int(run->next->state, "watermark_us", clock.watermark_us);
    return true;
}
