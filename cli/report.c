#include "cli/report.h"

#include "base/arena.h"
#include "base/clock.h"
#include "cli/terminal.h"

struct Grid {
    const char *const *headings;
    guint columns;
    GPtrArray *cells; /* escaped, row by row, the headings first */
};

void print_json(const cJSON *value)
{
    g_autofree char *text = cJSON_Print(value);
    terminal_print(stdout, "%s\n", text);
}

void print_json_line(const cJSON *value)
{
    g_autofree char *text = json_print(value);
    terminal_print(stdout, "%s\n", text);
}

Grid *grid_new(const char *const *headings)
{
    Grid *grid = g_new(Grid, 1);
    *grid = (Grid){headings, .cells = g_ptr_array_new_with_free_func(g_free)};
    for (; headings[grid->columns]; grid->columns++)
        grid_text(grid, headings[grid->columns] + (*headings[grid->columns] == '>'));
    return grid;
}

void grid_free(Grid *grid)
{
    g_ptr_array_unref(grid->cells);
    g_free(grid);
}

void grid_text(Grid *grid, const char *text)
{
    GString *cell = g_string_new(NULL);
    terminal_escape(cell, text ?: "-", "");
    g_ptr_array_add(grid->cells, g_string_free(cell, false));
}

void grid_count(Grid *grid, const cJSON *object, const char *key)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_count(text, json_int(object, key));
    grid_text(grid, json_get(object, key) ? text->str : NULL);
}

void grid_size(Grid *grid, const cJSON *object, const char *key)
{
    g_autofree char *text = g_format_size(json_int(object, key));
    g_autoptr(GString) plain = g_string_new(text);
    /* GLib puts a no-break space before the unit. */
    g_string_replace(plain, "\u00a0", " ", 0);
    grid_text(grid, json_get(object, key) ? plain->str : NULL);
}

void grid_time(Grid *grid, const cJSON *object, const char *key)
{
    g_autofree char *text = json_get(object, key) ? time_text(json_int(object, key)) : NULL;
    grid_text(grid, text);
}

void grid_print(const Grid *grid)
{
    g_autofree size_t *widths = g_new0(size_t, grid->columns);
    FOR_EACH (char, cell, grid->cells)
        widths[cell_index % grid->columns] = MAX(widths[cell_index % grid->columns], terminal_width(cell));
    g_autoptr(GString) line = g_string_new(NULL);
    FOR_EACH (char, cell, grid->cells) {
        guint column = cell_index % grid->columns;
        int padding = (int)(widths[column] - terminal_width(cell));
        bool is_right = *grid->headings[column] == '>';
        g_string_append_printf(line, "%*s%s%*s  ", is_right ? padding : 0, "", cell, is_right ? 0 : padding,
                               "");
        if (column + 1 < grid->columns)
            continue;
        terminal_print(stdout, "%s\n", g_strchomp(line->str));
        g_string_truncate(line, 0);
    }
}

char *time_text(int64_t time_ms)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(time_ms / 1000);
    g_autofree char *seconds = g_date_time_format(time, "%Y-%m-%dT%H:%M:%S");
    return g_strdup_printf("%s.%03dZ", seconds, (int)(time_ms % 1000));
}

static bool span_parse(const char *text, int64_t *seconds)
{
    static const char units[] = "smhd";
    static const int unit_seconds[] = {1, 60, 3600, 86400};
    size_t digits = strspn(text, "0123456789");
    const char *unit =
        digits && digits < 10 && strlen(text) == digits + 1 ? strchr(units, text[digits]) : NULL;
    if (unit)
        *seconds = g_ascii_strtoll(text, NULL, 10) * unit_seconds[unit - units];
    return unit != NULL;
}

bool time_parse(const char *option, const char *text, int64_t *time_ms, GError **error)
{
    int64_t age_seconds = 0;
    if (span_parse(text, &age_seconds)) {
        *time_ms = MAX(clock_now_ms() - age_seconds * 1000, 0);
        return true;
    }
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autofree char *midnight = g_strconcat(text, "T00:00:00", NULL);
    g_autoptr(GDateTime) time =
        g_date_time_new_from_iso8601(text, utc) ?: g_date_time_new_from_iso8601(midnight, utc);
    if (!time) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "%s takes a time such as 2025-01-02T03:04:05Z, a date, or an age such as 2h, not '%s'",
                    option, text);
        return false;
    }
    /* GLib reads the fraction as a double, which may fall a microsecond short. */
    *time_ms = MAX(g_date_time_to_unix(time) * 1000 + (g_date_time_get_microsecond(time) + 1) / 1000, 0);
    return true;
}
