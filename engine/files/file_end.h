#pragma once
#include "engine/listing.h"

typedef enum {
    TAIL_NONE,       /* no bytes */
    TAIL_WHOLE,      /* more bytes would not belong to it */
    TAIL_UNFINISHED, /* open JSON, an open quote, half a compressed file or half a Parquet file */
    TAIL_UNSURE,     /* CSV or text that may yet grow longer */
} Tail;

/* How a file that may still be growing ends, at the size at which it was listed. */
typedef struct {
    /* Whether what is appended later can be read by itself. Not so for compressed files, Parquet, wholeText
     * and JSON that is an array or spreads its objects over lines: all of such a file is its tail. */
    bool can_resume;
    /* Where the last record that has its line break ends: from the file's `start` to its size. */
    int64_t records_end;
    Tail tail; /* the bytes after that */
} FileEnd;

/* Reads little more than the two ends of a file that can be resumed. Fails only with
 * WEIR_ERROR_PASSING, if it cannot. */
bool file_end_find(const FileSource *source, const SourceFile *file, FileEnd *end, GError **error);
