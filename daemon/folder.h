#pragma once
#include "daemon/tokens.h"

/* A data folder that this process alone serves. */
typedef struct {
    char *path; /* absolute, without links */
    Tokens *tokens;
    int lock_fd;
    int clients_fd;
} Folder;

/* Fails unless a daemon has served `path` before. Changes nothing. */
bool folder_check_exists(const char *path, GError **error);

/* Makes `path` if it is missing. Fails if it is not yet a data folder and holds files that a daemon would
 * delete. */
bool folder_make(const char *path, GError **error);

/* Makes what the folder lacks, takes its lock, and clears away what a killed daemon left.
 * WEIR_ERROR_CONFLICT if another daemon holds it; WEIR_ERROR_DAMAGED if it has tables but no state.db. */
Folder *folder_open(const char *path, GError **error);
/* Accepts NULL. */
void folder_close(Folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folder, folder_close)

/* Tells commands where to find the daemon, until folder_close. `tls_pin`, which may be NULL, lets them know
 * its certificate, whatever names that bears. */
bool folder_set_address(const Folder *folder, const char *url, const char *tls_pin, GError **error);

/* Whether no command is using the daemon. Once that is so, new ones wait until folder_close. */
bool folder_shut_out_clients(const Folder *folder);
