#pragma once
#include "cli/connection.h"

/* Which daemon a command is for: that of a data folder on this machine, or one at a URL. */
typedef struct {
    char *data, *url, *token_file, *ca_file;
} Target;

/* The entries of a GOptionEntry list that fill the Target `target`. */
// clang-format off
#define TARGET_OPTIONS(target) \
    {"data", 0, 0, G_OPTION_ARG_FILENAME, &(target).data, "The data folder; by default $WEIR_DATA", "DIR"}, \
    {"url", 0, 0, G_OPTION_ARG_STRING, &(target).url, \
     "A daemon's address, in place of --data; by default $WEIR_URL", "URL"}, \
    {"token-file", 0, 0, G_OPTION_ARG_FILENAME, &(target).token_file, \
     "Holds the token for --url; by default $WEIR_TOKEN_FILE, or else $WEIR_TOKEN is the token", "FILE"}, \
    {"ca-file", 0, 0, G_OPTION_ARG_FILENAME, &(target).ca_file, \
     "The certificates to trust for --url; by default $WEIR_CA_FILE, or else the system's", "FILE"}
// clang-format on

/* Fills in from the environment, so that exactly one of `data` and `url` is set. Otherwise a G_OPTION_ERROR.
 */
bool target_settle(Target *target, GError **error);
/* Settles the target and connects. A data folder must have been served before. */
Connection *connection_to(Target *target, GError **error);

void target_clear(Target *target);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Target, target_clear)
