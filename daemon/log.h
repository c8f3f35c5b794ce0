#pragma once
#include <glib.h>

/* One line each, on standard error. */
void log_info(const char *format, ...) G_GNUC_PRINTF(1, 2);
void log_warning(const char *format, ...) G_GNUC_PRINTF(1, 2);

void log_only_warnings(void);
