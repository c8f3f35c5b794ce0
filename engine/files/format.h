#pragma once
#include "engine/files/row.h"

/* How one kind of file becomes rows. A decoder belongs to one thread. Its failures give the cause; the caller
 * adds the file and the line. */
typedef struct {
    bool is_text;
    /* The decoder lives in `arena`. */
    void *(*new_decoder)(Arena *arena, Row *row);
    /* Starts a file, and reads what precedes its records. `arena` lasts while it is read. `lines` is NULL
     * unless `is_text`. */
    bool (*begin)(void *decoder, Arena *arena, const SourceFile *file, Lines *lines, GError **error);
    bool (*next)(void *decoder, Record *record, GError **error);
    /* Writes a record that has no flaw at `index`, or clears `*is_row`. WEIR_ERROR_DATA rejects the record
     * alone, and WEIR_ERROR_INVALID the file. */
    bool (*store)(void *decoder, const Record *record, idx_t index, bool *is_row, GError **error);

    /* Whether a file of plain lines can be read from any of them on. NULL is never. */
    bool (*can_split)(const FileSource *source, const SourceFile *file);

    /* If these are set and `has_chunks` is true after `begin`, `take_chunk` stands in for `next` and `store`.
     * It fills an empty chunk, with no rows at the end. */
    bool (*has_chunks)(const void *decoder);
    bool (*take_chunk)(void *decoder, idx_t *count, GError **error);
} Format;

extern const Format json_format, csv_format, parquet_format, text_format;

const Format *format_of(FileFormat format);
