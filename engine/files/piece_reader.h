#pragma once
#include <duckdb.h>

#include "engine/files/piece.h"
#include "engine/rejects.h"

/* What all readers of one run of a scan share. */
typedef struct {
    const FileSource *source;
    const GPtrArray *pieces; /* Piece */
    Rejects *rejects;        /* without it, a malformed record is a failure */
    int next_piece;
} PieceQueue;

/* Fills chunks with rows, from pieces that it claims one after the other. Use from one thread. */
typedef struct PieceReader PieceReader;

PieceReader *piece_reader_new(PieceQueue *queue, bool fills_metadata);
void piece_reader_free(PieceReader *reader);

/* The chunk has the columns of file_source_columns. It is left empty when no piece is left. A failure names
 * the file, and the line if that is the cause. */
bool piece_reader_fill(PieceReader *reader, duckdb_data_chunk chunk, GError **error);
