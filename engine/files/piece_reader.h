#pragma once
#include "engine/files/format.h"

/* The records of a file whose first bytes lie from `start` up to `end`: one thread's share at a time. */
typedef struct {
    const SourceFile *file;
    int64_t start, end;
} Piece;

/* Cuts `files` (SourceFile) into a list of Piece, in order. */
GPtrArray *pieces_cut(Arena *arena, const FileSource *source, const GPtrArray *files);

/* Fills chunks with rows, from pieces that it claims one after the other. Use from one thread. */
typedef struct PieceReader PieceReader;

/* `next_piece` is an index into `pieces` that all readers of one scan share. */
PieceReader *piece_reader_new(const FileSource *source, const GPtrArray *pieces, int *next_piece);
void piece_reader_free(PieceReader *reader);

/* Leaves the chunk empty when no piece is left. A failure names the file, and the line if that is the cause.
 */
bool piece_reader_fill(PieceReader *reader, duckdb_data_chunk chunk, GError **error);
