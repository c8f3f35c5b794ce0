#pragma once
#include <glib.h>

/* Where each stretch of lines of a printed statement came from in a data flow spec. Origins are one string,
 * so that they can be stored with the statement; only an error reads them. */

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
/* Says that the text from line `index`, counted from 0 and past all earlier ones, has `origin`. */
void origins_add(GString *origins, int index, Origin origin);

/* The origins of the text from line `index` on, for g_free. */
char *origins_from(const char *origins, int index);

/* The origin of one line, with its own line in the spec. Its key points into `origins`. */
Origin origins_find(const char *origins, int index);
