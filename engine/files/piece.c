#include "engine/files/piece.h"

#include "engine/files/format.h"

/* What is wrong with a file is left for its reader to tell. */
static bool can_split(const FileSource *source, const SourceFile *file)
{
    FileFormat format;
    if (file->end - file->start <= PIECE_BYTES || !file_format_find(source, file, &format, NULL) ||
        !format_of(format)->can_split)
        return false;
    g_autoptr(Arena) arena = arena_new();
    const Lines *lines = lines_open(arena, source, file, NULL);
    return lines && lines_are_plain(lines) && format_of(format)->can_split(source, file);
}

GPtrArray *pieces_cut(Arena *arena, const FileSource *source, const GPtrArray *files)
{
    GPtrArray *pieces = arena_list(arena);
    FOR_EACH (SourceFile, file, files) {
        bool splits = can_split(source, file);
        const Piece *previous = NULL;
        /* In a compressed file, `start` may lie beyond `end`. */
        for (int64_t start = file->start, end; file->end && start != INT64_MAX; start = end) {
            end = splits && file->end - start > PIECE_BYTES ? start + PIECE_BYTES : INT64_MAX;
            Piece *piece = ARENA_NEW(arena, Piece);
            *piece = (Piece){file, start, end, previous, start ? -1 : 0};
            g_ptr_array_add(pieces, piece);
            previous = piece;
        }
    }
    return pieces;
}

/* Lines are counted only once a message needs them, from the nearest piece that knows its own. */
int64_t piece_line_number(Piece *piece, const Lines *lines, FilePlace place)
{
    if (!lines_origin(lines))
        return place.line + 1;
    if (piece->breaks_before < 0) {
        const Piece *known = piece->previous;
        while (known && known->breaks_before < 0)
            known = known->previous;
        int64_t breaks = 0, last_end = 0;
        if (!lines_find_breaks(lines, known ? known->start : 0, piece->start, &breaks, &last_end, NULL))
            return 0;
        piece->breaks_before = breaks + (known ? known->breaks_before : 0);
    }
    return piece->breaks_before + place.line + 1;
}
