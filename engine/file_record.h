#pragma once
#include "engine/file_digest.h"
#include "storage/checkpoint.h"

/* What a stream remembers of one file: the engine's reading of a ReadFile. */
typedef struct {
    Digest digest;        /* of the bytes that have been read, or passed over up to its `from` */
    int64_t bytes;        /* on disk, when the digest was last found to fit */
    int64_t stamp;        /* the listing's, likewise */
    int64_t birth_ns;     /* or 0 */
    bool is_ignored;      /* it was there before the stream, and cannot be read in part */
    bool may_be_cut;      /* its last line was read without a line break, and would be wrong if it went on */
    bool knows_last_line; /* the next is set, as it cannot be for a packed file */
    int64_t last_line;    /* where that line starts */
    bool is_outside;      /* rotation gave it a name that the source does not list */
    const char *lost;     /* a file that was read, and whose place this one has taken; or NULL */
} FileRecord;

FileRecord file_record_load(Arena *arena, const ReadFile *stored);
/* `is_settled`: nothing is left to do until the file changes. */
ReadFile *file_record_store(Arena *arena, int source, const SourceFile *file, FileRecord record,
                            bool is_settled);

static inline bool file_record_has_rows(const FileRecord *record)
{
    return record->digest.bytes > record->digest.from;
}

/* Compares a file with the record, reading as little as is safe. */
bool file_record_compare(const FileRecord *record, const ReadFile *stored, const SourceFile *file,
                         Likeness *likeness, GError **error);
