#pragma once
#include <glib.h>
#include <stdbool.h>

#define WEIR_ERROR weir_error_quark()
GQuark weir_error_quark(void);

/* What went wrong decides what happens next: the HTTP status, and whether a job is tried again. */
typedef enum {
    WEIR_ERROR_INVALID,       /* a bad request, definition or option */
    WEIR_ERROR_NOT_FOUND,     /* no such pipeline, update or table */
    WEIR_ERROR_CONFLICT,      /* the state has moved on, or something else holds it */
    WEIR_ERROR_DENIED,        /* a path outside the allowed roots */
    WEIR_ERROR_DATA,          /* input that cannot be processed; trying again will not help */
    WEIR_ERROR_PASSING,       /* I/O trouble or a lost worker; trying again may help */
    WEIR_ERROR_OUT_OF_MEMORY, /* the job needs a larger slot or a smaller slice */
    WEIR_ERROR_DAMAGED,       /* Weir's own files are missing or disagree */
    WEIR_ERROR_INTERNAL,      /* a bug */
} WeirError;

/* Sets `error` and returns false. */
bool fail(GError **error, WeirError code, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Sets a WEIR_ERROR_PASSING that ends in errno's text, and returns false. */
bool fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Errors of other domains, which GLib's file functions set, count as passing. */
WeirError error_code(const GError *error);

/* The code's name in messages between processes ("OUT_OF_MEMORY"), and back; unknown names are INTERNAL. */
const char *error_code_name(WeirError code);
WeirError error_code_from_name(const char *name);
