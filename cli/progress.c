#include "cli/progress.h"

#include "base/clock.h"
#include "cli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { PLAIN_LINE_EVERY_MS = 10000, BAR_WIDTH = 10, WIDEST_NAME = 40 };

/* What a flow's jobs add up to, and what has been shown of it. */
typedef struct {
    const cJSON *last_job; /* valid during one progress_show */
    const char *warning;   /* likewise */
    int64_t busy_ms, quarantined;
    int64_t noted_ms; /* when it last got a plain line */
    bool end_shown;
} FlowView;

struct Progress {
    bool live;
    int live_lines;
    size_t name_width;
    GHashTable *flows; /* name to FlowView */
};

Progress *progress_new(void)
{
    Progress *progress = g_new0(Progress, 1);
    progress->live = isatty(STDOUT_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    progress->flows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return progress;
}

static void wipe_live_lines(Progress *progress, GString *out)
{
    /* Each line ends in a newline; "\r" is for the "^C" that a terminal echoes. */
    if (progress->live_lines)
        g_string_append_printf(out, "\r\033[%dA\033[J", progress->live_lines);
    progress->live_lines = 0;
}

static void write_out(const GString *out)
{
    (void)fputs(out->str, stdout);
    (void)fflush(stdout);
}

void progress_free(Progress *progress)
{
    g_autoptr(GString) out = g_string_new(NULL);
    wipe_live_lines(progress, out);
    write_out(out);
    g_hash_table_unref(progress->flows);
    g_free(progress);
}

static FlowView *view_of(const Progress *progress, const cJSON *flow)
{
    return g_hash_table_lookup(progress->flows, json_string(flow, "name"));
}

static void add_up_jobs(Progress *progress, const cJSON *update)
{
    const cJSON *flow = NULL, *job = NULL;
    cJSON_ArrayForEach (flow, json_get(update, "flows")) {
        const char *name = json_string(flow, "name");
        if (!view_of(progress, flow))
            g_hash_table_insert(progress->flows, g_strdup(name), g_new0(FlowView, 1));
        FlowView *view = view_of(progress, flow);
        view->last_job = NULL;
        view->warning = NULL;
        view->busy_ms = view->quarantined = 0;
        size_t width = terminal_width(name);
        progress->name_width = CLAMP(width, progress->name_width, WIDEST_NAME);
    }
    cJSON_ArrayForEach (job, json_get(update, "jobs")) {
        FlowView *view = g_hash_table_lookup(progress->flows, json_string(job, "flow") ?: "");
        int64_t start_ms = json_int(job, "start_time"), end_ms = json_int(job, "end_time") ?: clock_now_ms();
        if (!view || !start_ms)
            continue;
        view->last_job = job;
        view->warning = view->warning ?: json_string(job, "warning");
        view->quarantined += json_int(job, "rows_quarantined");
        view->busy_ms += MAX(end_ms - start_ms, 0);
    }
}

static bool is_in_state(const cJSON *flow, const char *state)
{
    return g_strcmp0(json_string(flow, "state"), state) == 0;
}

static bool has_ended(const cJSON *flow)
{
    static const char *const ends[] = {"IDLE", "COMPLETED", "FAILED", "SKIPPED", "STOPPED", "EXCLUDED", NULL};
    return g_strv_contains(ends, json_string(flow, "state"));
}

static const char *place_of(const cJSON *job)
{
    return g_strcmp0(json_string(job, "engine"), "spark") == 0 ? "spark" : json_string(job, "lane");
}

static void append_work(GString *line, const cJSON *flow, const FlowView *view)
{
    g_autoptr(GString) rows = g_string_new(NULL), time = g_string_new(NULL);
    int64_t row_count = json_int(flow, "rows_out");
    append_count(rows, row_count);
    append_duration(time, view->busy_ms);
    g_string_append_printf(line, "  %-5s  %-13s %11s %-4s %8s", place_of(view->last_job),
                           json_string(view->last_job, "strategy") ?: "", rows->str,
                           row_count == 1 ? "row" : "rows", time->str);
    if (view->quarantined) {
        g_string_append(line, "  ");
        append_count(line, view->quarantined);
        g_string_append(line, " quarantined");
    }
}

static void append_outlook(GString *line, const cJSON *flow)
{
    const cJSON *fraction = json_get(flow, "progress");
    double done = cJSON_IsNumber(fraction) ? CLAMP(fraction->valuedouble, 0, 1) : 0;
    g_string_append(line, "  [");
    for (int i = 0; i < BAR_WIDTH; i++)
        g_string_append_c(line, i < (int)(done * BAR_WIDTH) ? '#' : '.');
    g_string_append_printf(line, "] %3d%%", (int)(done * 100));
    if (json_get(flow, "eta_ms")) {
        g_string_append(line, ", ");
        append_duration(line, json_int(flow, "eta_ms"));
        g_string_append(line, " left");
    }
}

static void append_flow(GString *out, const Progress *progress, const cJSON *flow, size_t columns)
{
    g_autoptr(GString) line = g_string_new("  ");
    terminal_escape(line, json_string(flow, "name"), "");
    for (size_t width = terminal_width(line->str); width < progress->name_width + 2; width++)
        g_string_append_c(line, ' ');
    g_autofree char *state = g_ascii_strdown(json_string(flow, "state"), -1);
    const FlowView *view = view_of(progress, flow);
    g_string_append_printf(line, "  %-*s", view->last_job ? (int)strlen("completed") : 0, state);
    /* The outlook comes first where a narrow terminal may cut the line short. */
    if (is_in_state(flow, "RUNNING"))
        append_outlook(line, flow);
    if (view->last_job)
        append_work(line, flow, view);
    terminal_clip(line, columns);
    g_string_append_printf(out, "%s\n", line->str);
}

/* The cursor cannot climb back over lines that wrapped or scrolled off, so they must fit the window. */
static void append_live_lines(GString *out, Progress *progress, const cJSON *flows)
{
    struct winsize window = {0};
    (void)ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    int room = (window.ws_row ?: 24) - 1;
    for (int running = 1; running >= 0; running--) {
        const cJSON *flow = NULL;
        cJSON_ArrayForEach (flow, flows) {
            if (has_ended(flow) || is_in_state(flow, "RUNNING") != running || progress->live_lines >= room)
                continue;
            append_flow(out, progress, flow, (window.ws_col ?: 80) - 1);
            progress->live_lines++;
        }
    }
}

static bool plain_line_is_due(FlowView *view)
{
    int64_t now_ms = clock_now_ms();
    if (view->noted_ms && now_ms - view->noted_ms < PLAIN_LINE_EVERY_MS)
        return false;
    bool just_started = !view->noted_ms;
    view->noted_ms = now_ms;
    return !just_started;
}

void progress_show(Progress *progress, const cJSON *update)
{
    add_up_jobs(progress, update);
    g_autoptr(GString) out = g_string_new(NULL);
    wipe_live_lines(progress, out);
    const cJSON *flows = json_get(update, "flows"), *flow = NULL;
    cJSON_ArrayForEach (flow, flows) {
        FlowView *view = view_of(progress, flow);
        bool ended = has_ended(flow);
        if (ended ? !view->end_shown
                  : !progress->live && is_in_state(flow, "RUNNING") && plain_line_is_due(view))
            append_flow(out, progress, flow, SIZE_MAX);
        if (ended && !view->end_shown && view->warning) {
            g_string_append(out, "    ");
            terminal_escape(out, view->warning, "");
            g_string_append_c(out, '\n');
        }
        view->end_shown = ended;
    }
    if (progress->live)
        append_live_lines(out, progress, flows);
    write_out(out);
}
