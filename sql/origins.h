#pragma once
#include <glib.h>

/* Where each stretch of a printed statement came from in a data flow spec. Origins are one string, so that
 * they can be stored with the statement; only an error reads them. */

typedef enum {
    ORIGIN_PRINTED = 'p', /* words that the user never saw */
    ORIGIN_QUOTED = 'q',  /* the user's SQL, all reported at one line */
    ORIGIN_LINES = 'l',   /* the user's SQL, line for line as in the file */
} OriginKind;

typedef struct {
    OriginKind kind;
    int line;
    const char *key; /* the key path; it holds no line break */
    int key_length;
} Origin;

/* Empty origins. */
GString *origins_new(void);
/* Says that the text from `offset`, which is past all earlier ones, has `origin`. */
void origins_add(GString *origins, size_t offset, Origin origin);

/* The origins of the text from `offset` on, for g_free. */
char *origins_from(const char *origins, size_t offset);

/* The origin of a place in `text`, with that place's own line. Its key points into `origins`. */
Origin origins_find(const char *origins, const char *text, size_t offset);
