#pragma once
#include "engine/files/bytes.h"
#include "engine/files/text.h"

/* How a file's bytes stand for text. */
typedef struct {
    const char *name;  /* iconv's; NULL is UTF-8 */
    size_t mark_bytes; /* of the byte order mark */
    size_t unit_bytes; /* of a line break */
} Encoding;

enum { MAX_UNIT_BYTES = 4 };

/* The encoding that a byte order mark in the file's first bytes names, or else `stated`. Fails if they show
 * that it is no text. */
bool encoding_find(Text start, const char *stated, Encoding *encoding, GError **error);

/* Writes the `unit_bytes` that stand for an ASCII character. */
void encoding_spell(const Encoding *encoding, char c, char unit[MAX_UNIT_BYTES]);

/* Whether `sample` is, on several lines, a code page's text and not damaged UTF-8. */
bool encoding_seems_code_page(Text sample);

/* Turns bytes into UTF-8. It lives in its arena. */
typedef struct Converter Converter;

Converter *converter_new(Arena *arena, const Encoding *encoding);
void converter_reset(Converter *converter);
/* Gives nothing only at the end. What the encoding does not have comes out as bytes that are not UTF-8. */
bool converter_read(Converter *converter, Bytes *bytes, char *buffer, size_t room, size_t *got,
                    GError **error);
