#pragma once
#include "engine/listing.h"
#include "storage/clock_jumps.h"

/* What the kernel knows of a file beyond its listing. */

/* When its inode was made, which tells a renamed file from a new one with a used number; or 0. */
int64_t file_probe_birth_ns(const char *path);

typedef enum {
    WRITER_NONE,
    WRITER_PRESENT,
    WRITER_UNKNOWN, /* the file is another user's, or on another machine */
} Writer;

/* Whether a process has it open for writing. */
Writer file_probe_writer(const char *path);

/* How long ago, at least, its bytes were last written. Negative if its time lies in the future. */
int64_t file_probe_quiet_ms(const SourceFile *file, const ClockJump *jump);

/* Whether it is still as it was listed. */
bool file_probe_is_as_listed(const SourceFile *file);
