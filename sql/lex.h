#pragma once
#include "sql/source.h"

typedef enum {
    TOKEN_END,
    TOKEN_ERROR, /* text says what is wrong; no token follows but the end */
    TOKEN_WORD,
    TOKEN_QUOTED_NAME,
    TOKEN_STRING,
    TOKEN_NUMBER, /* with its suffix */
    TOKEN_SYMBOL,
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *text; /* without quotes and escapes */
    size_t start, end;
} Token;

/* An array of Token that closes with a TOKEN_END. Comments and hints are left out, and the line between a
 * notebook's cells is a semicolon. The caller owns the array; the texts are in `arena`. */
GArray *lex(Arena *arena, const char *text);
