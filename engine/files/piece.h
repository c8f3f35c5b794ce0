#pragma once
#include <stdatomic.h>

#include "engine/files/lines.h"

enum { PIECE_BYTES = 4 * 1024 * 1024 };

/* The records of a file whose first bytes lie from `start` up to `end`: one thread's share at a time. */
typedef struct Piece Piece;
struct Piece {
    const SourceFile *file;
    int64_t start, end;
    const Piece *previous;             /* of the same file, or NULL */
    atomic_int_fast64_t breaks_before; /* line breaks before `start`; negative until they are counted */
};

/* Cuts `files` (SourceFile) into a list of Piece, in order. It looks into large files. */
GPtrArray *pieces_cut(Arena *arena, const FileSource *source, const GPtrArray *files);

/* The number, from 1, of the line at a place of `lines`, which are the piece's; 0 if it cannot be told. */
int64_t piece_line_number(Piece *piece, const Lines *lines, FilePlace place);
