#include "engine/files/file_end.h"

#include "base/error.h"
#include "engine/files/csv_file.h"
#include "engine/files/json_file.h"

enum { WINDOW_BYTES = 16 * 1024 };

typedef struct {
    Arena *arena;
    const FileSource *source;
    const SourceFile *file;
    Lines *lines;
    FileEnd *end;
    int64_t window_start; /* of the last lines that were looked at */
} Search;

static bool find_parquet_end(const SourceFile *file, FileEnd *end, GError **error)
{
    enum { SMALLEST_BYTES = 12 };
    char magic[4] = "";
    size_t got = 0;
    g_autoptr(Bytes) bytes = bytes_open(file, error);
    if (!bytes ||
        (file->end >= SMALLEST_BYTES && (!bytes_move_to(bytes, file->end - (int64_t)sizeof magic, error) ||
                                         !bytes_read(bytes, magic, sizeof magic, &got, error))))
        return false;
    end->tail = memcmp(magic, "PAR1", sizeof magic) == 0 ? TAIL_WHOLE : TAIL_UNFINISHED;
    return true;
}

static bool find_packed_end(Bytes *bytes, FileEnd *end, GError **error)
{
    bool is_unpacked = bytes_move_to(bytes, INT64_MAX, error);
    end->tail = bytes_are_cut_off(bytes) ? TAIL_UNFINISHED : TAIL_WHOLE;
    return is_unpacked;
}

static bool find_last_break(Search *search, GError **error)
{
    const SourceFile *file = search->file;
    int64_t breaks = 0;
    search->window_start = file->end;
    for (int64_t window = WINDOW_BYTES; !breaks && search->window_start > file->start; window *= 2) {
        search->window_start = MAX(file->end - window, file->start);
        if (!lines_find_breaks(search->lines, search->window_start, file->end, &breaks,
                               &search->end->records_end, error))
            return false;
    }
    search->end->can_resume = true;
    search->end->tail = search->end->records_end < file->end ? TAIL_UNSURE : TAIL_NONE;
    return true;
}

/* The same file, with another start. */
static const SourceFile *from(const Search *search, int64_t start)
{
    SourceFile *part = ARENA_NEW(search->arena, SourceFile);
    *part = *search->file;
    part->start = start;
    return part;
}

static bool find_document_end(const Search *search, JsonFile *json, GError **error)
{
    for (Record record = {text_of("")}; record.raw.at;)
        if (!json_file_next(json, &record, error))
            return false;
    search->end->tail = json->is_cut_off ? TAIL_UNFINISHED : TAIL_WHOLE;
    return true;
}

static bool find_json_end(Search *search, GError **error)
{
    JsonFile *json = json_file_start(search->arena, search->source, search->file, search->lines, error);
    if (!json || json->is_document)
        return json && find_document_end(search, json, error);
    FileEnd *end = search->end;
    Record tail;
    if (!find_last_break(search, error))
        return false;
    if (end->tail == TAIL_NONE)
        return true;
    json = json_file_open(search->arena, search->source, from(search, end->records_end), error);
    if (!json || !json_file_next(json, &tail, error))
        return false;
    end->tail =
        tail.raw.at && json_is_unfinished(&search->source->json, tail.raw) ? TAIL_UNFINISHED : TAIL_WHOLE;
    return true;
}

/* Whether one of the last lines has an odd number of quotes, without which no value there runs on. */
static bool may_end_in_quotes(const Search *search, bool *may, GError **error)
{
    const FileSource *source = search->source;
    *may = source->multi_line == CHOICE_ON || (!source->multi_line && !lines_are_plain(search->lines));
    if (source->multi_line || *may)
        return true;
    if (!lines_narrow(search->lines, search->window_start, INT64_MAX, error))
        return false;
    for (Text line = text_of(""); line.at && !*may;) {
        if (!lines_next(search->lines, &line, error))
            return false;
        *may = csv_has_odd_quotes(&source->csv, line);
    }
    return true;
}

static bool find_csv_end(Search *search, GError **error)
{
    FileEnd *end = search->end;
    bool may_be_open = false;
    if (!find_last_break(search, error) || !may_end_in_quotes(search, &may_be_open, error))
        return false;
    if (!may_be_open && end->tail == TAIL_NONE)
        return true;
    CsvFile *csv = csv_file_open(search->arena, search->source,
                                 may_be_open ? search->file : from(search, end->records_end), error);
    for (Record record; csv && csv_file_next_record(csv, &record, error);) {
        if (!record.raw.at)
            return true;
        Text rest;
        if (!lines_peek(csv->lines, 1, &rest, error))
            return false;
        bool is_tail = !text_length(rest) && end->tail != TAIL_NONE;
        if (!is_tail && !csv->record->is_open)
            continue;
        /* Where a converted record starts in the file is not known. */
        if (csv->record->is_open || lines_place(csv->lines).line > record.place.line + 1)
            end->records_end = lines_are_plain(csv->lines) ? record.place.offset : search->file->start;
        end->tail = csv->record->is_open || (record.flaw && csv->record->count <= csv->record->width)
                        ? TAIL_UNFINISHED
                        : TAIL_UNSURE;
        return true;
    }
    return false;
}

static bool find_end(const FileSource *source, const SourceFile *file, FileEnd *end, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    /* Half a compressed file may have no text yet to tell its format by. */
    g_autoptr(Bytes) bytes = bytes_open(file, error);
    if (!bytes || bytes_are_packed(bytes))
        return bytes && find_packed_end(bytes, end, error);
    FileFormat format;
    if (!file_format_find(source, file, &format, error))
        return false;
    if (format == FORMAT_PARQUET)
        return find_parquet_end(file, end, error);
    Search search = {arena, source, file, lines_open(arena, source, file, error), end};
    if (!search.lines)
        return false;
    if (format == FORMAT_TEXT)
        return source->whole_text || find_last_break(&search, error);
    return format == FORMAT_JSON ? find_json_end(&search, error) : find_csv_end(&search, error);
}

bool file_end_find(const FileSource *source, const SourceFile *file, FileEnd *end, GError **error)
{
    *end = (FileEnd){false, file->start, TAIL_UNSURE};
    g_autoptr(GError) cause = NULL;
    /* What is wrong with the contents is for the scan to tell. */
    if (find_end(source, file, end, &cause) || error_code(cause) == WEIR_ERROR_DATA)
        return true;
    return fail(error, WEIR_ERROR_PASSING, "%s: %s", file->path, cause->message);
}
