#pragma once
#include "engine/files/lines.h"
#include "engine/files/slot.h"

/* How the lines of one kind of file become rows. A reader belongs to one thread. Its failures give the cause;
 * the caller adds the file and the line. */
typedef struct {
    /* Whether a file can be read from any line on, after `begin`. */
    bool (*can_split)(const FileSource *source);
    /* The reader lives in `arena`. */
    void *(*new_reader)(Arena *arena, const FileSource *source, Slot *row);
    /* Starts a file, and reads what precedes its records. Keeps `*offset` at the line it is on. May be NULL.
     */
    bool (*begin)(void *reader, Lines *lines, int64_t *offset, GError **error);
    /* Writes the record that starts with `line` at `index`, or clears `*is_row` if the line holds none. */
    bool (*read)(void *reader, Text line, idx_t index, bool *is_row, GError **error);
} Format;

extern const Format json_format, csv_format;
