#pragma once
#include "base/json.h"

/* What commands print on standard output. All text is escaped as in cli/terminal.h. */

void print_json(const cJSON *value);
/* On one line, as one of many. */
void print_json_line(const cJSON *value);

/* Aligned columns under headings. */
typedef struct Grid Grid;

/* `headings` is NULL-terminated. One that starts with ">" has its column aligned to the right. */
Grid *grid_new(const char *const *headings);
#define GRID(...) grid_new((const char *const[]){__VA_ARGS__, NULL})
void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

/* Each fills the next cell. NULL, and a member that is missing, show as "-". */
void grid_text(Grid *grid, const char *text);
void grid_count(Grid *grid, const cJSON *object, const char *key);
void grid_size(Grid *grid, const cJSON *object, const char *key);
void grid_time(Grid *grid, const cJSON *object, const char *key);

void grid_print(const Grid *grid);

/* Epoch milliseconds in ISO 8601, as the API and the options take a time. For g_free. */
char *time_text(int64_t time_ms);
/* Reads such a time, in UTC unless it says otherwise; a date; or an age such as 90s, 15m, 2h or 7d. A failure
 * is a G_OPTION_ERROR that names `option`. */
bool time_parse(const char *option, const char *text, int64_t *time_ms, GError **error);
