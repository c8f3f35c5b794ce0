#include "engine/files/piece_reader.h"

#include <unistd.h>

#include "base/error.h"
#include "engine/files/encoding.h"
#include "engine/files/format.h"

enum { MAX_CHUNK_BYTES = 4 * 1024 * 1024 };

/* The piece at hand. */
typedef struct {
    Piece *piece;
    Arena *arena; /* NULL between pieces */
    const Format *format;
    void *decoder;
    Lines *lines; /* or NULL */
    FilePlace place;
    bool has_place; /* a failure is that record's */
    int64_t rows, rejected;
    const char *first_reason;
    FilePlace first_rejected;
    bool knows_encoding;
} Current;

struct PieceReader {
    Arena *arena;
    PieceQueue *queue;
    const FileSource *source;
    bool fills_metadata;
    Row *row;
    void *decoders[FORMAT_TEXT + 1];
    Current current;
    idx_t count;   /* of the chunk's rows */
    int64_t bytes; /* that went into the chunk */
};

PieceReader *piece_reader_new(PieceQueue *queue, bool fills_metadata)
{
    Arena *arena = arena_new();
    PieceReader *reader = ARENA_NEW(arena, PieceReader);
    *reader = (PieceReader){arena, queue, queue->source, fills_metadata, row_new(arena, queue->source)};
    return reader;
}

static void close_piece(PieceReader *reader)
{
    g_clear_pointer(&reader->current.arena, arena_free);
}

void piece_reader_free(PieceReader *reader)
{
    close_piece(reader);
    arena_free(reader->arena);
}

static bool open_piece(PieceReader *reader, Piece *piece, GError **error)
{
    Current *current = &reader->current;
    *current = (Current){piece, arena_new()};
    FileFormat format;
    row_begin_file(reader->row, current->arena, piece->file);
    if (!file_format_find(reader->source, piece->file, &format, error))
        return false;
    current->format = format_of(format);
    if (!reader->decoders[format])
        reader->decoders[format] = current->format->new_decoder(reader->arena, reader->row);
    current->decoder = reader->decoders[format];
    if (current->format->is_text &&
        !(current->lines = lines_open(current->arena, reader->source, piece->file, error)))
        return false;
    return current->format->begin(current->decoder, current->arena, piece->file, current->lines, error) &&
           (!current->lines || lines_narrow(current->lines, piece->start, piece->end, error));
}

/* For Parquet, the row. */
static int64_t line_number(const Current *current, FilePlace place)
{
    return current->lines ? piece_line_number(current->piece, current->lines, place) : place.line + 1;
}

static bool judges_files(const FileSource *source)
{
    return source->mode == MODE_PERMISSIVE && !source->ignore_corrupt_files;
}

static bool check_understood(PieceReader *reader, int64_t fewest, GError **error)
{
    Current *current = &reader->current;
    if (current->rows || current->rejected < fewest || current->piece->start ||
        current->piece->file->is_pushed || !judges_files(reader->source))
        return true;
    current->place = current->first_rejected;
    current->has_place = true;
    return fail(error, WEIR_ERROR_DATA,
                "%s. None of the file's first %" G_GINT64_FORMAT
                " records can be read: correct the options or the "
                "file, or quarantine them with mode => 'DROPMALFORMED'",
                current->first_reason, current->rejected);
}

/* In a code page only the lines with accents are malformed, but it is the whole file that needs an option. */
static bool is_in_code_page(PieceReader *reader, const Record *record)
{
    Current *current = &reader->current;
    if (!current->lines || current->knows_encoding || reader->source->encoding ||
        !judges_files(reader->source) || text_check_encoding(record->raw, NULL))
        return false;
    current->knows_encoding = true;
    g_autoptr(Arena) arena = arena_new();
    Lines *lines = lines_open(arena, reader->source, current->piece->file, NULL);
    Text start;
    return lines && lines_peek(lines, SURVEY_BYTES, &start, NULL) && encoding_seems_code_page(start);
}

static bool reject(PieceReader *reader, const Record *record, const char *reason, bool is_about_file,
                   GError **error)
{
    Current *current = &reader->current;
    current->has_place = true;
    if (!reader->queue->rejects || reader->source->mode == MODE_FAIL_FAST ||
        (is_about_file && judges_files(reader->source)))
        return fail(error, WEIR_ERROR_DATA, "%s", reason);
    if (is_in_code_page(reader, record))
        return text_check_encoding(record->raw, error);
    if (!current->rejected++) {
        current->first_reason = arena_strdup(current->arena, reason);
        current->first_rejected = record->place;
    }
    RecordOrigin origin = {current->piece->file->path, record->place.offset,
                           line_number(current, record->place)};
    return rejects_add_malformed(reader->queue->rejects, origin, reason,
                                 (RejectText){record->raw.at, text_length(record->raw)}, error) &&
           check_understood(reader, ENOUGH_TO_JUDGE, error);
}

static inline bool take_record(PieceReader *reader, const Record *record, GError **error)
{
    Current *current = &reader->current;
    if (record->flaw)
        return reject(reader, record, record->flaw, false, error);
    bool is_row = true;
    g_autoptr(GError) cause = NULL;
    if (!current->format->store(current->decoder, record, reader->count, &is_row, &cause)) {
        row_discard(reader->row, reader->count);
        return reject(reader, record, cause->message, error_code(cause) != WEIR_ERROR_DATA, error);
    }
    if (is_row && row_finish(reader->row, reader->count) && reader->queue->rejects)
        rejects_count_rescued(reader->queue->rejects, current->piece->file->path, record->place.offset);
    reader->count += is_row;
    current->rows += is_row;
    return true;
}

static bool has_room(const PieceReader *reader, idx_t capacity)
{
    return reader->count < capacity && reader->bytes < MAX_CHUNK_BYTES;
}

static bool read_records(PieceReader *reader, bool *is_done, GError **error)
{
    Current *current = &reader->current;
    for (const idx_t capacity = duckdb_vector_size(); has_room(reader, capacity);) {
        Record record = {0};
        bool is_read = current->format->next(current->decoder, &record, error);
        current->place = record.place;
        current->has_place = !is_read && current->lines;
        if (!is_read)
            return false;
        if ((*is_done = !record.raw.at))
            return check_understood(reader, FEWEST_TO_JUDGE, error) &&
                   (!current->lines || bytes_check(lines_bytes(current->lines), error));
        reader->bytes += (int64_t)text_length(record.raw);
        if (!take_record(reader, &record, error))
            return false;
    }
    return true;
}

static bool read_chunk(PieceReader *reader, bool *is_done, GError **error)
{
    Current *current = &reader->current;
    if (!reader->count && !current->format->take_chunk(current->decoder, &reader->count, error))
        return false;
    *is_done = !reader->count;
    reader->bytes = *is_done ? 0 : MAX_CHUNK_BYTES;
    return true;
}

/* Passes over the rest of a file if the options say so; otherwise names it in the error. */
static bool give_up_piece(PieceReader *reader, const GError *cause, GError **error)
{
    const Current *current = &reader->current;
    const SourceFile *file = current->piece->file;
    if (reader->source->ignore_missing_files && !current->rows && access(file->path, F_OK) != 0)
        return true;
    /* What looks malformed may only be half written. */
    g_autoptr(GError) change = NULL;
    if (error_code(cause) == WEIR_ERROR_DATA)
        bytes_close(bytes_open(file, &change));
    cause = change ? change : cause;
    if (error_code(cause) != WEIR_ERROR_DATA)
        return fail(error, error_code(cause), "%s: %s", file->path, cause->message);
    int64_t line = current->has_place ? line_number(current, current->place) : 0;
    if (reader->source->ignore_corrupt_files && reader->queue->rejects &&
        reader->source->mode != MODE_FAIL_FAST) {
        g_autofree char *reason = g_strconcat("the rest of the file is passed over: ", cause->message, NULL);
        return rejects_add_malformed(reader->queue->rejects, (RecordOrigin){file->path, INT64_MAX - 1, line},
                                     reason, (RejectText){"", 0}, error);
    }
    if (!line)
        return fail(error, WEIR_ERROR_DATA, "%s: %s", file->path, cause->message);
    return fail(error, WEIR_ERROR_DATA, "%s:%" G_GINT64_FORMAT ": %s", file->path, line, cause->message);
}

/* Reads from the piece at hand, or from `fresh`, until it ends or the chunk is full. */
static bool read_piece(PieceReader *reader, Piece *fresh, GError **error)
{
    const Current *current = &reader->current;
    idx_t first = reader->count;
    bool is_done = false;
    g_autoptr(GError) cause = NULL;
    if (!fresh || open_piece(reader, fresh, &cause)) {
        bool has_chunks = current->format->has_chunks && current->format->has_chunks(current->decoder);
        (has_chunks ? read_chunk : read_records)(reader, &is_done, &cause);
    }
    if (cause && !give_up_piece(reader, cause, error))
        return false;
    if (reader->fills_metadata)
        row_set_metadata(reader->row, first, reader->count);
    if (is_done || cause)
        close_piece(reader);
    return true;
}

bool piece_reader_fill(PieceReader *reader, duckdb_data_chunk chunk, GError **error)
{
    PieceQueue *queue = reader->queue;
    bool has_pieces = true;
    /* An empty chunk would end the scan, so one that rejected records have filled is begun again. */
    for (reader->count = 0; has_pieces && !reader->count;) {
        duckdb_data_chunk_reset(chunk);
        row_begin_chunk(reader->row, chunk);
        for (reader->bytes = 0; has_room(reader, duckdb_vector_size());) {
            guint next = reader->current.arena ? 0 : g_atomic_int_add(&queue->next_piece, 1);
            if (!(has_pieces = next < queue->pieces->len))
                break;
            if (!read_piece(reader, reader->current.arena ? NULL : queue->pieces->pdata[next], error))
                return false;
        }
        row_end_chunk(reader->row);
    }
    duckdb_data_chunk_set_size(chunk, reader->count);
    return true;
}
