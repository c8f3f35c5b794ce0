#pragma once
#include "engine/listing.h"

/* How a file that may still be growing ends, at the size at which it was listed. */
typedef struct {
    /* Whether what is appended later can be read by itself. Not so for compressed files, Parquet, wholeText
     * and JSON that is an array or spreads its objects over lines: these are read from 0 to their size. */
    bool can_resume;
    /* Where the last record that has its line break ends: from the file's `start` to its size. */
    int64_t records_end;
    /* Whether the bytes after that, if any, read as a record. A line of CSV or text may yet grow longer. For
     * a file that cannot be resumed, `records_end` is its `start`, and this is false if it is plainly cut
     * off. */
    bool tail_is_whole;
} FileEnd;

/* Reads little more than the file's two ends. Fails only with WEIR_ERROR_PASSING, if it cannot. */
bool file_end_find(const FileSource *source, const SourceFile *file, FileEnd *end, GError **error);
