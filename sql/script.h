#pragma once
#include <stdbool.h>
#include <stddef.h>

/* A pipeline's file before its parameters are filled in, when it cannot be cut into tokens yet. */

typedef enum {
    PIECE_BLANK, /* white space or a comment */
    PIECE_BREAK, /* a semicolon, or the line between two cells of a notebook */
    PIECE_SQL,
} PieceKind;

/* The length of the piece that `text`, which is not empty, starts with. A quoted text is one piece. */
size_t script_piece(const char *text, PieceKind *kind);

/* How much of the start of `text` could be a parameter's key. */
size_t script_key_length(const char *text);

/* SET key = value. Offsets count from its first word; `end` is 0 if it is malformed. */
typedef struct {
    size_t key, key_end, value, value_end, end;
} Assignment;

/* False if `text` does not start with the word SET. */
bool script_assignment(const char *text, Assignment *assignment);

/* The first line of a notebook's magic cells that would define a dataset, or NULL. */
const char *script_magic_definition(const char *text);
