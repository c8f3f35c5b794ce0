#include "engine/file_portion.h"

#include "engine/file_probe.h"
#include "engine/files/bytes.h"
#include "engine/files/file_end.h"

/* How long a file must have been left alone before a last line without a line break counts as finished. */
enum {
    CLOSED_QUIET_MS = 200,
    UNKNOWN_QUIET_MS = 2000, /* if the kernel cannot say whether it is open */
    PATIENT_QUIET_MS = 3000,
    ABANDONED_MS = 10 * 60 * 1000, /* for a line that is plainly not whole, which is then a malformed one */
};

static const char *const UNFINISHED = "it is not written to its end";
static const char *const OPEN_LINE = "its last line has no line break, and it is still being written";

static const char *why_unsure_line_waits(const SourceFile *file, int64_t quiet_ms, bool comes_back)
{
    Writer writer = file_probe_writer(file->path);
    if (writer == WRITER_PRESENT || (comes_back && quiet_ms >= 0 && quiet_ms < PATIENT_QUIET_MS))
        return OPEN_LINE;
    int64_t needed_ms = comes_back              ? PATIENT_QUIET_MS
                        : writer == WRITER_NONE ? CLOSED_QUIET_MS
                                                : UNKNOWN_QUIET_MS;
    if (quiet_ms < needed_ms)
        g_usleep((needed_ms - MAX(quiet_ms, 0)) * 1000);
    return file_probe_writer(file->path) != WRITER_PRESENT && file_probe_is_as_listed(file) ? NULL
                                                                                            : OPEN_LINE;
}

static const char *why_tail_waits(const Portion *portion, const FileEnd *end, bool comes_back)
{
    const SourceFile *file = &portion->range;
    int64_t quiet_ms = file_probe_quiet_ms(file, portion->jump);
    if (end->tail == TAIL_UNSURE)
        return why_unsure_line_waits(file, quiet_ms, comes_back);
    if (!end->can_resume && file_probe_writer(file->path) == WRITER_PRESENT)
        return UNFINISHED;
    if (end->tail != TAIL_UNFINISHED)
        return NULL;
    if (!end->can_resume)
        return UNFINISHED;
    bool is_abandoned = quiet_ms >= ABANDONED_MS && file_probe_writer(file->path) != WRITER_PRESENT;
    return is_abandoned ? NULL : "its last line is not written to its end";
}

/* Whether its few bytes may be the start of the mark by which gzip and zstd are known. */
static bool may_become_packed(Bytes *bytes, const SourceFile *file)
{
    char start[3];
    size_t got = 0;
    return file->end <= (int64_t)sizeof start && bytes_read(bytes, start, sizeof start, &got, NULL) &&
           got > 0 && (start[0] == '\x1F' || memcmp(start, "\x28\xB5\x2F", got) == 0);
}

static bool find_packing(Portion *portion, GError **error)
{
    g_autoptr(Bytes) bytes = bytes_open(&portion->range, error);
    if (!bytes) {
        g_prefix_error(error, "%s: ", portion->range.path);
        return false;
    }
    portion->is_packed = bytes_are_packed(bytes);
    if (!portion->is_packed && may_become_packed(bytes, &portion->range))
        portion->waiting = UNFINISHED;
    return true;
}

static void begin(Portion *portion)
{
    portion->range = *portion->arrival->file;
    portion->range.start =
        portion->repeats_last_line ? portion->record.last_line : portion->record.digest.bytes;
    portion->range.may_grow = true;
}

static bool choose_plain(const FileSource *source, Portion *portion, bool comes_back, Growth *growth,
                         GError **error)
{
    SourceFile *range = &portion->range;
    FileEnd end;
    if (!file_end_find(source, range, &end, error))
        return false;
    if (!end.can_resume && range->start > 0) {
        *growth = portion->arrival->likeness.more_is_blank ? GROWTH_FITS : GROWTH_REWRITES;
        return true;
    }
    portion->waiting = why_tail_waits(portion, &end, comes_back);
    if (portion->waiting)
        range->end = end.can_resume ? end.records_end : range->start;
    portion->has_rows = range->end > range->start;
    if (!portion->has_rows)
        return true;
    portion->record.knows_last_line = true;
    portion->record.last_line = end.records_end;
    /* The two halves of a line of JSON are each malformed, and so neither passes for a row. */
    portion->record.may_be_cut = !portion->waiting && end.can_resume && source->format != FORMAT_JSON &&
                                 (end.tail == TAIL_UNSURE || end.tail == TAIL_UNFINISHED);
    return true;
}

bool file_portion_choose(const FileSource *source, Portion *portion, bool comes_back, Growth *growth,
                         GError **error)
{
    begin(portion);
    bool is_cut =
        portion->record.may_be_cut && !portion->arrival->likeness.breaks_line && !portion->repeats_last_line;
    *growth = is_cut ? GROWTH_CUTS_LINE : GROWTH_FITS;
    if (is_cut)
        return true;
    portion->has_rows = portion->range.is_pushed;
    if (portion->has_rows)
        return true;
    if (!find_packing(portion, error))
        return false;
    if (!portion->is_packed)
        return portion->waiting || choose_plain(source, portion, comes_back, growth, error);
    portion->has_rows = file_probe_writer(portion->range.path) != WRITER_PRESENT;
    portion->waiting = portion->has_rows ? NULL : "it is compressed, and still being written";
    return true;
}

void file_portion_digest(const FileSource *source, Portion *portion)
{
    Digest digest = portion->record.digest;
    Extent extent;
    if (!file_digest_extend(&portion->range, &digest, &extent, &portion->error))
        return;
    if (extent == EXTENT_CUT_OFF) {
        portion->has_rows = false;
        portion->waiting = UNFINISHED;
        return;
    }
    portion->record.digest = digest;
    if (portion->is_packed) {
        portion->record.may_be_cut = extent == EXTENT_OPEN_LINE && source->format != FORMAT_JSON;
        portion->record.knows_last_line = false;
    }
}

bool file_portion_skip(const FileSource *source, Portion *portion, GError **error)
{
    begin(portion);
    const SourceFile *file = &portion->range;
    FileEnd end = {0};
    if (!find_packing(portion, error) || (!portion->is_packed && !file_end_find(source, file, &end, error)))
        return false;
    portion->waiting = end.can_resume ? why_tail_waits(portion, &end, false) : NULL;
    portion->record.is_ignored = !end.can_resume;
    portion->record.may_be_cut = end.can_resume && end.tail == TAIL_UNSURE && !portion->waiting;
    return file_digest_skip(file, portion->waiting ? end.records_end : file->bytes, &portion->record.digest,
                            error);
}
