#pragma once
#include "engine/files/text.h"

/* JSON's syntax, read in place: a number keeps all its digits, and a value its spelling. Failures are
 * WEIR_ERROR_DATA. */
typedef struct {
    Text line; /* one record, followed by a NUL */
    const char *at;
    GString *unescaped;
    GError **error;
} JsonCursor;

/* Moves past white space, and returns the character after it: NUL at the end of the line. */
static inline char json_peek(JsonCursor *cursor)
{
    const char *at = cursor->at;
    while (G_UNLIKELY((unsigned char)*at <= ' ') && (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n'))
        at++;
    cursor->at = at;
    return *at;
}

static inline bool json_take(JsonCursor *cursor, char c)
{
    bool found = json_peek(cursor) == c;
    cursor->at += found;
    return found;
}

/* Fails, saying that `expected` should come next. */
bool json_fail_expecting(JsonCursor *cursor, const char *expected);

/* Takes the bracket that closes an array or object after its last item. */
bool json_close(JsonCursor *cursor, char bracket);

/* These start at the value's first character. A string's text is valid until the next one is read. */
bool json_read_string(JsonCursor *cursor, Text *text);
/* A number, true, false, null, NaN or an infinity. */
bool json_read_bare(JsonCursor *cursor, Text *text);

/* A member's name, and the colon. */
bool json_read_key(JsonCursor *cursor, Text *key);

/* Checks any value, and gives it as written. */
bool json_skip_value(JsonCursor *cursor, Text *written);
