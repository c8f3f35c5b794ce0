#pragma once
#include <glib.h>
#include <stdbool.h>

/* What a command takes, and what its --help says. */
typedef struct {
    const char *operand; /* the name of the one argument beside the options, or NULL when it takes none */
    const char *summary;
    const char *example;
    const GOptionEntry *options;
} Usage;

/* Parses a command's arguments; --help prints and exits. On success the operand, if `usage` names one, is in
 * *operand, for g_free. Otherwise it has reported the misuse. */
bool options_parse(const Usage *usage, int argc, char **argv, char **operand);
/* The same for several operands, which `usage` names together. The list is for g_strfreev. */
bool options_parse_list(const Usage *usage, int argc, char **argv, guint least, guint most, char ***operands);

/* Say what went wrong on standard error, and return the exit status. A G_OPTION_ERROR is a misuse too. */
int report_misuse(const char *format, ...) G_GNUC_PRINTF(1, 2);
int report_failure(const GError *error);
