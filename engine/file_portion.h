#pragma once
#include "engine/tracking.h"
#include "storage/clock_jumps.h"

/* How much of a file that may still be in the writing a stream can safely read now. */
typedef struct {
    Arrival *arrival;
    const ClockJump *jump;  /* the last one */
    bool repeats_last_line; /* the range starts with the line that was read cut short */
    SourceFile range;       /* for the reader; there is nothing to read unless `has_rows` */
    bool has_rows;
    bool is_packed;
    FileRecord record;   /* once the range is read */
    const char *waiting; /* why the rest of the file is left for later, or NULL */
    GError *error;       /* of file_portion_digest, for its caller to take */
} Portion;

typedef enum {
    GROWTH_FITS,      /* it is new, or goes on where it was left */
    GROWTH_CUTS_LINE, /* the last line that was read has gone on */
    GROWTH_REWRITES,  /* it is of a kind that cannot be appended to */
} Growth;

/* Chooses the range after what `portion->record` covers. It may wait an instant to see whether a last line
 * goes on; a caller that `comes_back` soon by itself is made to wait longer instead. */
bool file_portion_choose(const FileSource *source, Portion *portion, bool comes_back, Growth *growth,
                         GError **error);

/* Extends the record over the range. A packed file that turns out to be cut off waits instead. Any thread may
 * call it. */
void file_portion_digest(const FileSource *source, Portion *portion);

/* Makes the record one of a file whose present rows are never to be read. */
bool file_portion_skip(const FileSource *source, Portion *portion, GError **error);
