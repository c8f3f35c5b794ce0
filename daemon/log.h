#pragma once
#include <glib.h>
#include <stdbool.h>

/* One line each, on standard error. */
void log_info(const char *format, ...) G_GNUC_PRINTF(1, 2);
void log_warning(const char *format, ...) G_GNUC_PRINTF(1, 2);
void log_error(const char *format, ...) G_GNUC_PRINTF(1, 2);

void log_only_warnings(void);

/* Call once. `name` is "text", "journal" or "json"; NULL chooses by whether journald reads standard error. */
bool log_set_format(const char *name, GError **error);
const char *log_format_name(void);
